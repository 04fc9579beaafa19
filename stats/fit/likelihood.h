/* The likelihood of any distribution: its value, its maximum, and its curvature there. */
#ifndef MEDEA_STATS_FIT_LIKELIHOOD_H
#define MEDEA_STATS_FIT_LIKELIHOOD_H
#include "stats/fit/distribution.h"

/** A censored point counts with the probability of exceeding it. */
double medea_log_likelihood(const medea_distribution *distribution,
                            const medea_weighted_points *points);

/** Climbs to the nearest maximum, holding whole parameters and edges. False if there is none. */
bool medea_likelihood_climb(medea_distribution *distribution, const medea_weighted_points *points);

/** A 95% interval for each parameter of a distribution at its maximum; NaN where there is none. */
void medea_likelihood_intervals(const medea_distribution *distribution,
                                const medea_weighted_points *points, medea_bounds *out);

#endif
