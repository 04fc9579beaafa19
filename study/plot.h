/* Drawing a SOURCE. */
#ifndef MEDEA_STUDY_PLOT_H
#define MEDEA_STUDY_PLOT_H
#include "plots/chart.h"
#include "study/study.h"

/** Adds a chart of `source` to `result`, and draws it into `path` unless that is NULL. */
MEDEA_MUST_USE medea_status medea_study_plot(medea_study *study, medea_source source,
                                             const medea_chart_options *options, const char *path,
                                             medea_result *result, medea_error *err);

#endif
