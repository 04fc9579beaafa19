/* Moments and quantiles of values that each stand for more or less, such as a longer interval. */
#ifndef MEDEA_STATS_WEIGHTED_H
#define MEDEA_STATS_WEIGHTED_H
#include "stats/summary.h"
#include <stdbool.h>

/**
 * Replaces the mean, sd, skewness and kurtosis of `moments` by those under the positive `weights`,
 * and fills quantiles[i] with the value below which shares[i] of the weight lies; `shares` ascend.
 * `count` is at least 2. False if memory runs out.
 */
bool medea_weigh(const double *values, const double *weights, size_t count, const double *shares,
                 size_t share_count, medea_moments *moments, double *quantiles);

#endif
