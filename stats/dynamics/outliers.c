#include "stats/dynamics/outliers.h"
#include "base/map.h"
#include "stats/summary.h"
#include <math.h>

enum { WIDEST_PEAK = 10, MOST_SAMPLED = 4096, FEWEST_FOR_TAILS = 30 };

size_t medea_widest_peak(size_t count)
{
    const size_t width = (size_t)log((double)count);
    return count < 40 ? 2 : MEDEA_MIN(width, WIDEST_PEAK);
}

void medea_rough_quantiles(const double *values, size_t count, bool of_sizes, const double *shares,
                           size_t share_count, double *out)
{
    double sample[MOST_SAMPLED];
    const size_t stride = (count + MOST_SAMPLED - 1) / MOST_SAMPLED;
    size_t taken = 0;
    for (size_t t = 0; t + stride <= count && stride > 0; t += stride) {
        const double value = values[t + medea_mix(t) % stride]; /* in step with no period */
        if (isfinite(value))
            sample[taken++] = of_sizes ? fabs(value) : value;
    }
    for (size_t i = 0; i < share_count; i++)
        out[i] = 0;
    if (taken > 0)
        medea_select_quantiles(sample, taken, shares, share_count, out);
}

/* Puts `value` in the place of `gone` in a sorted window. */
static void replace_sorted(double *window, size_t width, double gone, double value)
{
    size_t at = 0;
    for (size_t i = 0; i < width; i++)
        at += window[i] < gone;
    for (; at + 1 < width && window[at + 1] < value; at++)
        window[at] = window[at + 1];
    for (; at > 0 && window[at - 1] > value; at--)
        window[at] = window[at - 1];
    window[at] = value;
}

/* The ends repeat the nearest whole window's median. */
static void running_median(const double *values, size_t count, size_t reach, double *out)
{
    double window[2 * WIDEST_PEAK + 1];
    const size_t width = 2 * reach + 1;
    for (size_t i = 0; i < MEDEA_COUNT(window); i++)
        window[i] = INFINITY;
    for (size_t t = 0; t < count; t++) {
        replace_sorted(window, width, t < width ? INFINITY : values[t - width], values[t]);
        if (t + 1 >= width)
            out[t - reach] = window[reach];
    }
    for (size_t i = 0; i < reach; i++) {
        out[i] = out[reach];
        out[count - 1 - i] = out[count - 1 - reach];
    }
}

double medea_rough_median(const double *values, size_t count)
{
    double median;
    medea_rough_quantiles(values, count, false, &(double){0.5}, 1, &median);
    return median;
}

double medea_rough_spread(const double *values, size_t count)
{
    double decile;
    medea_rough_quantiles(values, count, true, &(double){0.8}, 1, &decile);
    return decile / 1.2816;
}

double medea_jitter(const double *values, size_t count, double *scratch)
{
    for (size_t t = 1; t < count; t++)
        scratch[t] = values[t] - values[t - 1];
    return medea_rough_spread(scratch + 1, count - 1) / M_SQRT2;
}

double *medea_tame_outliers(const double *values, size_t count, size_t reach, double jitter,
                            double *out)
{
    const size_t last = count - 1 - reach;
    const double margin = 2.5 * jitter;
    running_median(values, count, reach, out);
    /* A trend goes on to the ends, where the medians stand still. */
    const double first_slope = (out[2 * reach] - out[reach]) / (double)reach;
    const double last_slope = (out[last] - out[last - reach]) / (double)reach;
    for (size_t t = 0; t < count; t++) {
        const double ahead = t < reach  ? -first_slope * (double)(reach - t)
                             : t > last ? last_slope * (double)(t - last)
                                        : 0;
        const double low = out[t] + MEDEA_MIN(ahead, 0) - margin;
        const double high = out[t] + MEDEA_MAX(ahead, 0) + margin;
        out[t] = values[t] < low ? low : values[t] > high ? high : values[t];
    }
    return out;
}

static double skewed(double skew, double z)
{
    return fabs(skew) > 1e-6 ? expm1(skew * z) / skew : z;
}

medea_g_and_h medea_tails_fit(const double *values, size_t count)
{
    static const double shares[] = {0.04, 0.25, 0.5, 0.75, 0.96}, inner = 0.6745, outer = 1.7507;
    double q[5];
    medea_rough_quantiles(values, count, false, shares, 5, q);
    if (count < FEWEST_FOR_TAILS) { /* the outer quantiles would be the peaks: be wary instead */
        medea_rough_quantiles(values, count, false, (const double[]){0.12, 0.5, 0.88}, 3, q);
        return (medea_g_and_h){q[1], 2 * (q[2] - q[0]), 0, 0};
    }
    if (!(q[1] < q[2] && q[2] < q[3])) /* mostly ties: the outer spread, as an exponential tail */
        return (medea_g_and_h){q[2], (q[4] - q[0]) / outer, 0, 0.1};
    const double skew = log((q[4] - q[2]) / (q[2] - q[0])) / outer;
    const double wide = (q[4] - q[0]) / (skewed(skew, outer) - skewed(skew, -outer));
    const double narrow = (q[3] - q[1]) / (skewed(skew, inner) - skewed(skew, -inner));
    const double tail = fmax(2 * log(wide / narrow) / (outer * outer - inner * inner), 0);
    return (medea_g_and_h){q[2], wide * exp(-tail * outer * outer / 2), skew, tail};
}

double medea_tails_value(const medea_g_and_h *tails, double z)
{
    /* The short side of a skewed sample is given a normal tail, not an end. */
    const double stretched = tails->skew * z > 0 ? skewed(tails->skew, z) : z;
    return tails->median + tails->scale * stretched * exp(tails->tail * z * z / 2);
}

double medea_tails_chance(const medea_g_and_h *tails, double value)
{
    const double side = value > tails->median ? 1 : -1;
    double low = 0, high = 10;
    for (int i = 0; i < 20; i++) {
        const double middle = (low + high) / 2;
        *(side * medea_tails_value(tails, side * middle) < side * value ? &low : &high) = middle;
    }
    return erfc(low / M_SQRT2) / 2;
}
