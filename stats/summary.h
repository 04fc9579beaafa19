/* Moments and quantiles of one sample. */
#ifndef MEDEA_STATS_SUMMARY_H
#define MEDEA_STATS_SUMMARY_H
#include <stddef.h>

/** What the sample is too small or too uniform to define is NaN. */
typedef struct {
    double sum, mean, min, max;
    double sd;              /* with n - 1 */
    double skewness;        /* m3 / m2^1.5, of the central moments with n */
    double kurtosis;        /* m4 / m2^2 - 3 */
    double autocorrelation; /* at lag 1 */
} medea_moments;

/** The moments of finite values, to the precision of a double whatever their offset and size. */
medea_moments medea_moments_of(const double *values, size_t count);

/** Copies the finite ones of `values` to `out`, which may be the same, and returns how many. */
size_t medea_copy_finite(const double *values, size_t count, double *out);

/** Moves the values below `limit` to the front, and counts them. */
size_t medea_move_below(double *values, size_t count, double limit);

/** Fills out[i] with the quantile at shares[i], as medea_quantile would, by selection: it reorders
 * `values` in linear time. */
void medea_select_quantiles(double *values, size_t count, const double *shares, size_t share_count,
                            double *out);

/** The same for one share. */
double medea_select_quantile(double *values, size_t count, double share);

#endif
