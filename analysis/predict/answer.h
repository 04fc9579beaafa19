/* A model evaluated at its target, and what people are told and shown of it. */
#ifndef MEDEA_ANALYSIS_PREDICT_ANSWER_H
#define MEDEA_ANALYSIS_PREDICT_ANSWER_H
#include "analysis/predict/application.h"

typedef struct {
    const medea_application *model;
    const medea_space *space;
    const medea_machine *machine; /* NULL for the measured one */
    const char *machine_name, *target;
    medea_forecast forecast;
    medea_scaling_estimate *spare_counts; /* for evaluating elsewhere */
    medea_result *result;
} medea_predicted;

extern const char *const medea_share_names[MEDEA_SHARE_COUNT];

/** The forecast at the target, but for one parameter. Its counts last until the next call. */
medea_forecast medea_answer_along(const medea_predicted *answer, size_t parameter, double value);

/** Findings, warnings, the summary and the tables. */
void medea_answer_tell(const medea_predicted *answer);
void medea_answer_draw(const medea_predicted *answer);

#endif
