/* Benchmark results, for people. */
#ifndef MEDEA_ANALYSIS_BENCHMARKS_REPORT_H
#define MEDEA_ANALYSIS_BENCHMARKS_REPORT_H
#include "analysis/benchmarks/suite.h"
#include "base/result.h"

/**
 * Compares each side with the first. Adds findings, the table `benchmarks` and a figure, and trips
 * the result's gate if a benchmark is over `gate_percent` slower, which is NaN for no gate.
 *
 * @retval MEDEA_ERR_DATA no benchmark has a time in both the baseline and another side
 */
MEDEA_MUST_USE medea_status medea_suite_compare(const medea_suite *suite, double gate_percent,
                                                medea_result *result, medea_error *err);

/** Lists the benchmarks of one harness's table, each with its mean and that mean's interval. */
MEDEA_MUST_USE medea_status medea_suite_describe(const medea_table *table, medea_result *result,
                                                 medea_error *err);

#endif
