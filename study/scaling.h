#ifndef MEDEA_STUDY_SCALING_H
#define MEDEA_STUDY_SCALING_H
#include "analysis/predict/predict.h"
#include "analysis/scaling/scaling.h"
#include "study/study.h"

/** Models the runs that `texts` stand for. `where` is as for medea_study_select. */
MEDEA_MUST_USE medea_status medea_study_scaling(medea_study *study, const char *const *texts,
                                                size_t count, const char *where,
                                                const medea_read_options *read,
                                                const medea_scaling_options *options,
                                                medea_result *result, medea_error *err);

/** The same for the layered model. A lone text may name an application model's file. */
MEDEA_MUST_USE medea_status medea_study_predict(medea_study *study, const char *const *texts,
                                                size_t count, const char *where,
                                                const medea_read_options *read,
                                                const medea_predict_options *options,
                                                medea_result *result, medea_error *err);

/** The sections of a series' report that look beyond its runs, as far as the runs allow. With
 * `is_main` the scaling model is among the report's main findings. */
MEDEA_MUST_USE medea_status medea_report_predictions(const medea_stored_run *runs, size_t count,
                                                     bool is_main, medea_result *result,
                                                     medea_error *err);

#endif
