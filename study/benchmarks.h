/* The result files of benchmark harnesses: side by side, over time, and over their parameters. */
#ifndef MEDEA_STUDY_BENCHMARKS_H
#define MEDEA_STUDY_BENCHMARKS_H
#include "study/compare.h"

bool medea_are_benchmark_runs(const medea_stored_run *runs, size_t count);

/** Compares the sides benchmark by benchmark. They may also be plain tables of timings. */
MEDEA_MUST_USE medea_status medea_compare_benchmarks(const medea_selection *selection,
                                                     const medea_compare_options *options,
                                                     medea_result *result, medea_error *err);

/** A row for each result, oldest first: its name as `result`, and each benchmark's mean time. They
 * go by date if each has one, and else by name. */
MEDEA_MUST_USE medea_status medea_benchmark_history(const medea_stored_run *runs, size_t count,
                                                    medea_table **out, medea_error *err);

/** Names the results in what `dynamics` found in such a table. */
void medea_benchmark_history_explain(const medea_table *history, medea_result *result);

/** For a report of many results: when each benchmark changed, and the last against the first. */
MEDEA_MUST_USE medea_status medea_report_benchmark_history(const medea_stored_run *runs,
                                                           size_t count, medea_result *result,
                                                           medea_error *err);

/**
 * Replaces `*runs` by profiles in the temporary store, one for each value of the benchmarks'
 * parameters and repetition. `where` chooses among the results' rows, and may be NULL.
 */
MEDEA_MUST_USE medea_status medea_benchmark_points(medea_study *study, medea_benchmark_use use,
                                                   const char *where, medea_result *result,
                                                   const medea_stored_run **runs, size_t *count,
                                                   medea_error *err);

#endif
