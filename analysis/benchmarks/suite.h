/* Timings by benchmark and side, gathered from the tables of one result or more a side. */
#ifndef MEDEA_ANALYSIS_BENCHMARKS_SUITE_H
#define MEDEA_ANALYSIS_BENCHMARKS_SUITE_H
#include "base/dataset.h"
#include "base/groups.h"
#include "stats/repetitions.h"

/** Whether a run is the result file of a benchmark harness. */
bool medea_is_benchmark_run(const medea_run *run);

/** Where a table has what. Only `time` is needed; without `name`, all rows are one benchmark. */
typedef struct {
    const medea_column *name, *time, *unit, *sd, *samples, *error;
    double per_second; /* how many of the time's unit make a second; NaN if it is no time */
} medea_timing_columns;

/**
 * Finds them in a harness's table, or in any other by their usual names. `time` names the column of
 * times, or is NULL. `by`, which may be NULL, is no candidate.
 *
 * @retval MEDEA_ERR_DATA no column, or more than one, could hold the times
 */
MEDEA_MUST_USE medea_status medea_timing_columns_find(const medea_table *table, const char *time,
                                                      const medea_column *by,
                                                      medea_timing_columns *out, medea_error *err);

typedef struct {
    medea_repeated pooled;  /* the measurements of all results */
    medea_repeated results; /* the mean of each result */
    size_t failures;
    const char *error; /* of the first failure */
} medea_timings;

/** Starts with `side_count`, and 0 for the rest. */
typedef struct {
    size_t side_count;
    const char *const *sides; /* their names; borrowed, and only for reports */
    medea_names names;        /* of the benchmarks, in order of appearance */
    medea_timings *timings;   /* by benchmark, then side */
    size_t capacity;
    bool is_unitless; /* the values are no times */
    medea_pool pool;  /* `failed` once anything could not be added */
} medea_suite;

/** Adds one result to a side: the rows of `group`, or all if that is NULL. */
void medea_suite_add(medea_suite *suite, size_t side, const medea_table *table,
                     const medea_timing_columns *columns, const medea_group *group);

/** If each side has one benchmark and their names differ, as with ./old and ./new, makes them one,
 * under the baseline's name. Returns whether it did. */
bool medea_suite_pair_lone(medea_suite *suite);

void medea_suite_release(medea_suite *suite);

static inline const medea_timings *medea_suite_at(const medea_suite *suite, size_t benchmark,
                                                  size_t side)
{
    return &suite->timings[benchmark * suite->side_count + side];
}

/** What a side's mean rests on. Measurements of one process share its luck, so from three results
 * on, each result counts as one measurement. */
medea_repeated medea_timings_repeated(const medea_timings *timings);

#endif
