/* What changed between runs of one program, and how much of the difference each change explains. */
#ifndef MEDEA_ANALYSIS_COMPARE_COMPARE_H
#define MEDEA_ANALYSIS_COMPARE_COMPARE_H
#include "analysis/compare/lineup.h"

/** Adds a section each on the total, regions, activities and locations, waits and efficiency,
 * distributions, and classes, as far as the runs tell. `lineup` has two or more sides. As an
 * aside to a series, only its first finding is a headline. */
MEDEA_MUST_USE medea_status medea_compare_runs(const medea_lineup *lineup, uint64_t seed,
                                               bool is_aside, medea_result *result,
                                               medea_error *err);

/**
 * Trips the result's gate if a side takes over `percent` longer than the baseline, unless
 * repetitions show that this could be noise.
 *
 * @retval MEDEA_ERR_DATA a run is cut off, so that its time says nothing
 */
MEDEA_MUST_USE medea_status medea_compare_gate(const medea_lineup *lineup, double percent,
                                               medea_result *result, medea_error *err);

#endif
