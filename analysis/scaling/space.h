/* The parameters that a series of runs varies, and the point at which to predict. */
#ifndef MEDEA_ANALYSIS_SCALING_SPACE_H
#define MEDEA_ANALYSIS_SCALING_SPACE_H
#include "analysis/series/grid.h"
#include "stats/scaling/model.h"

typedef struct {
    medea_grid grid; /* its factors, all numbers, are the parameters */
    const char *names[MEDEA_SCALING_PARAMETERS];
    double target[MEDEA_SCALING_PARAMETERS];
    size_t nearest; /* the configuration closest to the target */
} medea_space;

/**
 * A parameter that `at` does not set has its largest value; with no `at` the last, which counts
 * processors if any does, has twice that. Warns of what makes predictions doubtful.
 * Release the grid even after a failure.
 */
MEDEA_MUST_USE medea_status medea_space_open(medea_space *space, const medea_stored_run *runs,
                                             size_t count, const char *const *at, size_t at_count,
                                             medea_result *result, medea_error *err);

/** Fills at[0..MEDEA_SCALING_PARAMETERS) with a configuration's values. */
void medea_space_point(const medea_space *space, size_t side, double *at);

/** "n=100 p=256" */
const char *medea_space_label(const medea_space *space, const double *at, medea_pool *pool);

/** The run that would narrow the model's interval at the target most, by a rule of thumb: one step
 * towards it, along the parameter whose distance costs most. False if the target is measured. */
bool medea_space_next_run(const medea_space *space, const medea_scaling_model *model, double *at);

#endif
