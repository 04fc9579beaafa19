/* Values far from their neighbours: taming them, and telling peaks from a heavy tail. */
#ifndef MEDEA_STATS_DYNAMICS_OUTLIERS_H
#define MEDEA_STATS_DYNAMICS_OUTLIERS_H
#include "base/memory.h"

/** The most values in a row that count as a peak, not as a level, in a series this long. */
size_t medea_widest_peak(size_t count);

/** Copies finite values to `out`, another array, pulling each to within 2.5 times the `jitter` of
 * the median of its `reach` neighbours on either side. Steps and trends pass unchanged. Returns
 * `out`. */
double *medea_tame_outliers(const double *values, size_t count, size_t reach, double jitter,
                            double *out);

/** The quantiles at `shares` of an even sample of at most a few thousand of the finite `values`,
 * or of their sizes. */
void medea_rough_quantiles(const double *values, size_t count, bool of_sizes, const double *shares,
                           size_t share_count, double *out);

double medea_rough_median(const double *values, size_t count);

/** The standard deviation that a normal sample with the same eighth decile of sizes has. */
double medea_rough_spread(const double *values, size_t count);

/** That of white noise with the same differences, which changes hardly touch. */
double medea_jitter(const double *values, size_t count, double *scratch);

/** A skewed, heavy-tailed distribution: Tukey's g-and-h, fitted to quantiles. */
typedef struct {
    double median, scale, skew, tail;
} medea_g_and_h;

medea_g_and_h medea_tails_fit(const double *values, size_t count);

/** The value that is as rare as `z` is in a standard normal distribution. */
double medea_tails_value(const medea_g_and_h *tails, double z);

/** The chance of a value at least as far out as `value`, on its side. */
double medea_tails_chance(const medea_g_and_h *tails, double value);

#endif
