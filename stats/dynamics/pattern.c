/* Fitting a pattern of a known period, and finding where it holds. */
#include "base/sort.h"
#include "stats/dynamics/outliers.h"
#include "stats/dynamics/period.h"
#include "stats/summary.h"
#include <complex.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The amplitude and phase of a wave. Welch's window keeps a level or a trend from leaking in. */
static double complex wave_at(const double *values, size_t count, double frequency)
{
    const double complex turn = cexp(-2 * M_PI * I * frequency);
    double complex sum = 0, phase = 1;
    double weights = 0;
    for (size_t t = 0; t < count; t++, phase *= turn) {
        const double weight = (double)(t + 1) * (double)(count - t);
        sum += isnan(values[t]) ? 0 : weight * values[t] * phase;
        weights += isnan(values[t]) ? 0 : weight;
    }
    return weights > 0 ? 2 * sum / weights : 0;
}

/* Climbs to the top of the spectral peak by parabolas, over ever more of the series. */
double medea_wave_refine(const double *values, size_t count, size_t seen, double period)
{
    double frequency = 1 / period;
    for (size_t length = seen, last_rounds = 0; last_rounds < 2;
         length = MEDEA_MIN(2 * length, count)) {
        last_rounds += length == count;
        const double step = (last_rounds == 2 ? 0.05 : 0.25) / (double)length;
        const double below = cabs(wave_at(values, length, frequency - step));
        const double above = cabs(wave_at(values, length, frequency + step));
        const double bend = 2 * cabs(wave_at(values, length, frequency)) - below - above;
        if (bend > 0)
            frequency += step * fmax(fmin((above - below) / (2 * bend), 2), -2);
    }
    return 1 / fmin(frequency, 0.5);
}

static bool fit_pattern(const double *values, size_t count, const medea_cycle_period *period,
                        double *pattern)
{
    if (period->is_wave) {
        const double complex turn = cexp(2 * M_PI * I / period->period);
        double complex wave = wave_at(values, count, 1 / period->period);
        for (size_t t = 0; t < count; t++, wave *= turn)
            pattern[t] = creal(wave);
        return true;
    }
    const size_t length = (size_t)period->period;
    double *alike = calloc(count / length + 1, sizeof *alike);
    if (!alike)
        return false;
    for (size_t phase = 0; phase < length; phase++) {
        size_t taken = 0;
        for (size_t t = phase; t < count; t += length)
            if (!isnan(values[t]))
                alike[taken++] = values[t];
        medea_sort(alike, taken); /* a stray value does not move the mean of the middle half */
        pattern[phase] = taken > 0 ? gsl_stats_trmean_from_sorted_data(0.25, alike, 1, taken) : 0;
    }
    free(alike);
    const double usual = medea_rough_median(pattern, length); /* the level of an ordinary value */
    for (size_t t = 0; t < count; t++)
        pattern[t] = t < length ? pattern[t] - usual : pattern[t - length];
    return true;
}

/* Narrows the period to the run of values that most clearly holds a quarter of the pattern or more
 * (Kadane's method). An end is cut off if it lacks that for several cycles, and not by chance. */
static void find_range(const double *values, size_t count, const double *pattern,
                       medea_cycle_period *period)
{
    const double mean = medea_moments_of(pattern, count).mean;
    const double least_length = MEDEA_LEAST_CYCLES * period->period;
    double sum = 0, low = 0, before = 0, after = 0, variance = 0;
    size_t start = 0, from = 0, to = 0;
    for (size_t t = 0; t < count; t++) {
        if (isnan(values[t]))
            continue;
        const double expected = pattern[t] - mean;
        variance += (values[t] - expected) * (values[t] - expected) / (double)count;
        sum += expected * (4 * values[t] - expected);
        start = sum < low ? t + 1 : start;
        low = MEDEA_MIN(sum, low);
        if (sum - low > after - before) {
            from = start;
            to = t + 1;
            before = low;
            after = sum;
        }
    }
    /* Where the pattern holds, the sum falls this far with a chance of exp(-3 / 8 * 16). */
    const double least_fall = 16 * variance;
    if ((double)(to - from) < least_length - period->period)
        return;
    period->from = -before > least_fall && (double)from >= least_length ? from : 0;
    period->to = after - sum > least_fall && (double)(count - to) >= least_length ? to : count;
}

bool medea_period_fit(const double *values, size_t count, medea_cycle_period *period,
                      double *pattern)
{
    period->from = 0;
    period->to = count;
    if (!fit_pattern(values, count, period, pattern))
        return false;
    find_range(values, count, pattern, period);
    if (period->to - period->from == count)
        return true;
    memset(pattern, 0, count * sizeof *pattern);
    return fit_pattern(values + period->from, period->to - period->from, period,
                       pattern + period->from);
}
