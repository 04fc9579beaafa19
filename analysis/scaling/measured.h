/* What each run measured, as one series of values per call path and metric. */
#ifndef MEDEA_ANALYSIS_SCALING_MEASURED_H
#define MEDEA_ANALYSIS_SCALING_MEASURED_H
#include "analysis/scaling/scaling.h"
#include "analysis/scaling/space.h"

typedef struct {
    uint32_t callpath; /* MEDEA_NONE: the whole program */
    uint32_t metric;
    double *values; /* by run; NaN where a run has no cell */
    bool is_beside; /* a time of other threads than the longest, and so no part of the whole */

    /* Its model, in short. */
    char *formula; /* malloc'd; NULL if there are too few points */
    double error, nearest;
    medea_scaling_estimate own, estimate; /* at the target: its formula's, and reconciled */
    bool changes_regime;
} medea_measured_series;

/** Starts as {0}. */
typedef struct {
    const medea_space *space;
    medea_run *merged; /* the runs' call paths, aligned by name, and the chosen metrics */
    const char **callpath_texts;
    medea_measured_series *series;
    size_t count, capacity;
    bool **implies_zero; /* by run and metric: a call path without a cell did not occur */
    medea_map places;
    medea_pool pool;
} medea_measured;

/**
 * A value is a mean over processes. A process's time is that of its longest thread, and its peak
 * the highest; its counts are those of all its threads. Release even after a failure.
 */
MEDEA_MUST_USE medea_status medea_measured_load(medea_measured *measured, const medea_space *space,
                                                const medea_scaling_options *options,
                                                medea_result *result, medea_error *err);
void medea_measured_release(medea_measured *measured);

/** Makes the predictions of exclusive values add up to those of the whole. */
void medea_measured_reconcile(medea_measured *measured);

/** Makes each inclusive prediction the sum of the exclusive ones within it. Both are of the same
 * runs and metrics, and not yet sorted. False without memory. */
bool medea_measured_adopt_sums(medea_measured *inclusive, const medea_measured *exclusive);

/** What the series' `model` predicts anywhere, moved as it was at the target. It moves less where
 * the model is surer. */
medea_scaling_estimate medea_measured_predict(const medea_measured_series *series,
                                              const medea_scaling_model *model, const double *at);

/** NaN if it is unknown. */
double medea_measured_value(const medea_measured *measured, const medea_measured_series *series,
                            size_t run);

/** @retval MEDEA_ERR_DATA the series has too few points */
MEDEA_MUST_USE medea_status medea_measured_fit(const medea_measured *measured,
                                               const medea_measured_series *series,
                                               medea_scaling_model *out, medea_error *err);

const char *medea_measured_region(const medea_measured *measured,
                                  const medea_measured_series *series);
medea_unit medea_measured_unit(const medea_measured *measured, const medea_measured_series *series);

#endif
