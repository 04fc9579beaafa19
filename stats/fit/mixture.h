/* Finding the likeliest mixture among the likelihood's many local maxima. */
#ifndef MEDEA_STATS_FIT_MIXTURE_H
#define MEDEA_STATS_FIT_MIXTURE_H
#include "stats/fit/fit.h"

/** Sets the distribution and remark of `out`, or its failure. Uses no random numbers. */
void medea_mixture_search(medea_candidate candidate, const medea_sample *sample, bool quick,
                          medea_fitted *out);

/** Moves a mixture to the maximum nearest to it for other points. False if a component vanished. */
bool medea_mixture_refit(medea_distribution *distribution, const medea_weighted_points *points);

#endif
