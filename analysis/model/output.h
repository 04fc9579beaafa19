/* Drawn rows as CSV or in the Standard Workload Format. Errors stay in the stream. */
#ifndef MEDEA_ANALYSIS_MODEL_OUTPUT_H
#define MEDEA_ANALYSIS_MODEL_OUTPUT_H
#include "analysis/model/model.h"

enum { MEDEA_SWF_MEASURES = 7 };

typedef struct {
    FILE *stream;
    const medea_model *model;
    bool swf;
    size_t places[MEDEA_SWF_MEASURES]; /* of SWF's fields 4 to 10 among the model's columns */
    size_t row_count;
} medea_synth_output;

/** Writes the header to the output's stream. */
void medea_synth_output_start(medea_synth_output *output, const medea_model *model,
                              const medea_synth_options *options);

/** Writes a row: when it arrives, if the model has arrivals, a value for each column, and its user,
 * from 1, or 0 if the model has none. */
void medea_synth_output_add(medea_synth_output *output, double time, const double *values,
                            size_t user);

#endif
