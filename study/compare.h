/* Several runs side by side: compared as given, or arranged by their parameters. */
#ifndef MEDEA_STUDY_COMPARE_H
#define MEDEA_STUDY_COMPARE_H
#include "analysis/compare/breakdown.h"
#include "study/study.h"

/** What a benchmark harness's results stand for. */
typedef enum {
    MEDEA_BENCHMARKS_AS_THEY_ARE,
    MEDEA_BENCHMARKS_AS_REGIONS, /* a run for each value of the parameters, with a region for each
                                    benchmark */
    MEDEA_BENCHMARKS_AS_CONFIGURATIONS /* the same, but the benchmark is one more parameter */
} medea_benchmark_use;

/** The runs that some RUNs stand for, with a side for each RUN. Starts as {0}, or with
 * `benchmarks`. */
typedef struct {
    medea_stored_run *runs;
    medea_side *sides;
    size_t run_count, run_capacity, side_count;
    medea_benchmark_use benchmarks;
    medea_pool pool;
} medea_selection;

/** `where` is an SQL condition on the runs' parameters and `run`, their name; or NULL. */
MEDEA_MUST_USE medea_status medea_study_select(medea_study *study, const char *const *texts,
                                               size_t count, const char *where,
                                               const medea_read_options *read, medea_result *result,
                                               medea_selection *out, medea_error *err);
void medea_selection_release(medea_selection *selection);

/** The selection without the repetitions that lack values which others of their side have, with a
 * warning. It lives in the result's pool, and is not released. */
medea_selection medea_selection_of_complete(const medea_selection *all, medea_result *result);

/** All zero is the default. */
typedef struct {
    const char *rules; /* a file of activity rules */
    uint64_t seed;
    bool has_gate;
    double gate_percent;
    const char *columns; /* to compare, of runs that are rows; of timings, the one with the times */
    const char *over, *choose; /* see analysis/series/ */
    bool weak;
} medea_compare_options;

/** Compares each side with the first: by call path, or by their rows if they are of one other kind.
 */
MEDEA_MUST_USE medea_status medea_compare_sides(const medea_selection *selection,
                                                const medea_compare_options *options,
                                                medea_result *result, medea_error *err);

/** Scaling, the best configurations and the factors' shares. @retval MEDEA_ERR_DATA no parameter
 * varies */
MEDEA_MUST_USE medea_status medea_compare_series(const medea_selection *selection,
                                                 const medea_compare_options *options,
                                                 medea_result *result, medea_error *err);

/** Whichever of the two the runs call for, or both. */
MEDEA_MUST_USE medea_status medea_compare_all(const medea_selection *selection,
                                              const medea_compare_options *options,
                                              medea_result *result, medea_error *err);

#endif
