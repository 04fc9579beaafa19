/* The data of a report's flame graph and call tree. */
#ifndef MEDEA_ANALYSIS_CALLS_CALLS_H
#define MEDEA_ANALYSIS_CALLS_CALLS_H
#include "analysis/calls/merged_tree.h"
#include "base/result.h"

/**
 * Adds the view "calls" of one side, or of later sides against the first, if figures are wanted.
 * It shows `metric`; for NULL time, or else the first metric that is not the visits.
 *
 * @retval MEDEA_ERR_DATA a run has no such metric, or nothing of it
 */
MEDEA_MUST_USE medea_status medea_call_view(const medea_call_side *sides, size_t side_count,
                                            const char *metric, medea_result *result,
                                            medea_error *err);

#endif
