/* The granularities, and the parameters that their components share. */
#ifndef MEDEA_ANALYSIS_COMPONENTS_INTERNAL_H
#define MEDEA_ANALYSIS_COMPONENTS_INTERNAL_H
#include "analysis/components/components.h"

typedef medea_status medea_components_opener(const medea_component_source *source, medea_rows **out,
                                             medea_error *err);
medea_components_opener medea_open_sums, medea_open_visits, medea_open_bursts, medea_open_sends,
    medea_open_kernels, medea_open_intervals, medea_open_iterations, medea_open_series;

/* A component's parameters are a tally: seconds by activity, then a value per metric of the run. */

static inline size_t medea_tally_size(const medea_run *run)
{
    return MEDEA_ACTIVITY_COUNT + run->metric_count;
}

/** Zeroes what adds up; a level is unknown until it has a sample. */
void medea_tally_clear(const medea_run *run, double *tally);
void medea_tally_add(const medea_run *run, double *tally, uint32_t metric, double value);

/** Adds the columns of a tally: `execution`, its parts if `by_activity`, and the other metrics. */
void medea_tally_add_columns(const medea_run *run, bool by_activity, medea_table *table);

/** Writes the values of those columns, and returns where the next value goes. */
medea_value *medea_tally_values(const medea_run *run, bool by_activity, const double *tally,
                                medea_value *values);

#endif
