/* Models of each call path and metric over the parameters of a series of runs, and what they
 * predict for a run that was not made. */
#ifndef MEDEA_ANALYSIS_SCALING_SCALING_H
#define MEDEA_ANALYSIS_SCALING_SCALING_H
#include "base/result.h"
#include "store/stored_run.h"

/** All zero is the default. */
typedef struct {
    const char *const *at; /* each "p=256" or "p=256,n=1e6" */
    size_t at_count;
    const char *metrics; /* comma-separated, the first being ranked; NULL for all that add up */
    bool inclusive;
} medea_scaling_options;

/**
 * Adds the tables `models`, `predictions`, `totals` and `ranking`.
 *
 * @retval MEDEA_ERR_DATA  the runs have no profiles, or too few points, or the target is outside
 *                         what they can tell
 * @retval MEDEA_ERR_USAGE `at` is malformed
 */
MEDEA_MUST_USE medea_status medea_scaling(const medea_stored_run *runs, size_t count,
                                          const medea_scaling_options *options,
                                          medea_result *result, medea_error *err);

#endif
