/* The error of the formula itself: how far a cost may stray from it beyond the measured values. */
#ifndef MEDEA_STATS_SCALING_DRIFT_H
#define MEDEA_STATS_SCALING_DRIFT_H
#include "stats/scaling/search.h"

/** Sets a drift for each parameter of `regression`, whose likeliest shapes are in `list`. Takes
 * time linear in the places. False without memory. */
bool medea_scaling_find_drifts(const medea_regression *regression, const medea_shortlist *list,
                               medea_scaling_drift *out);

#endif
