#include "stats/dynamics/period.h"
#include "stats/dynamics/outliers.h"
#include "stats/dynamics/scales.h"
#include "stats/summary.h"
#include <gsl/gsl_fft_real.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

/* A longer series is looked at twice: a window of it for short periods, and means of blocks. */
enum { LONGEST_WINDOW = 16384, LONGEST_PATTERN = 1024, BAND = 32 };

static const double false_alarm_chance = 0.003;

typedef struct {
    double *power; /* over the noise's at that frequency, so exponential with mean 1 in noise */
    size_t size;   /* of the transform: power[k] is at k / size cycles a value */
    size_t count;  /* of values */
} spectrum;

/* Takes out the correlation at lag 1, and clips, so that no few values make a period. */
static void whiten(const double *values, size_t count, double *out)
{
    double q[3];
    medea_rough_quantiles(values, count, false, (const double[]){0.05, 0.5, 0.95}, 3, q);
    const double reach = q[2] > q[0] ? 1.25 * (q[2] - q[0]) : INFINITY;
    for (size_t t = 0; t < count; t++)
        out[t] = isnan(values[t]) ? 0 : fmax(fmin(values[t] - q[1], reach), -reach);
    const medea_moments moments = medea_moments_of(out, count);
    const double correlation = fmax(moments.autocorrelation, 0);
    for (size_t t = count; t-- > 1;)
        out[t] -= moments.mean + correlation * (out[t - 1] - moments.mean);
    out[0] = (out[0] - moments.mean) * sqrt(1 - correlation * correlation);
}

/* Divides the power by its median nearby, or by that of all frequencies if that is more. */
static void divide_by_background(spectrum *self, double *backgrounds)
{
    const size_t half = self->size / 2,
                 step = MEDEA_MAX(MEDEA_MIN(BAND / 2 * self->size / self->count, half), 1);
    double least = 0;
    for (size_t k = 1; k <= half; k++)
        least += 1e-6 * self->power[k] / (double)half;
    least = fmax(least, medea_rough_median(self->power + 1, half) / M_LN2);
    for (size_t band = 0; band <= half / step + 1; band++) {
        const size_t to = MEDEA_MIN(band * step + step, half + 1);
        const size_t from = to - MEDEA_MIN(to - 1, band ? 2 * step : step);
        backgrounds[band] = fmax(medea_rough_median(self->power + from, to - from) / M_LN2, least);
    }
    for (size_t k = 1; k <= half; k++)
        self->power[k] =
            least > 0 ? self->power[k] / fmax(backgrounds[k / step], backgrounds[k / step + 1]) : 0;
}

/* -log of Chernoff's bound on the chance that `terms` exponentials sum to `sum`. */
static double surprise_of(double sum, double terms)
{
    return sum > terms ? sum - terms - terms * log(sum / terms) : 0;
}

/* What a power is worth, given that the background is itself an estimate. */
static double discounted(const spectrum *self, double power)
{
    const double freedom = fmin((double)self->count / 4, BAND);
    return freedom * log1p(power / freedom);
}

typedef struct {
    medea_cycle_period period;
    double strength; /* which of two periods describes the series better */
    double surprise; /* -log of the chance that noise gives as much */
} candidate;

/* One of nearly 2 values cannot be told from its alias, and is left to the patterns. */
static candidate best_wave(const spectrum *self)
{
    const double cycle = (double)self->size / (double)self->count;
    size_t best = (size_t)((MEDEA_LEAST_CYCLES - 0.2) * cycle);
    for (size_t k = best; k + (size_t)cycle < self->size / 2; k++)
        best = self->power[k] > self->power[best] ? k : best;
    return (candidate){{(double)self->size / (double)best, .is_wave = true},
                       surprise_of(self->power[best], 1.5),
                       discounted(self, self->power[best]) - log((double)self->count)};
}

/* The quotient is the same in each turn of the callers' loops, which so need no division. */
static double harmonic(const spectrum *self, size_t number, size_t period)
{
    const uint64_t fixed_step = ((uint64_t)self->size << 32) / period + 1;
    return self->power[(number * fixed_step + (UINT64_C(1) << 31)) >> 32];
}

/* Every multiple of a period has its harmonics, and a little more by chance. So the shortest that
 * has most of their power counts. */
static candidate best_pattern(const spectrum *self)
{
    const size_t longest = MEDEA_MIN(self->count / MEDEA_LEAST_CYCLES, LONGEST_PATTERN);
    double excesses[LONGEST_PATTERN + 1] = {0}, strength = 0, sum = 0;
    size_t best = 2, period = 2;
    for (size_t length = 2; length <= longest; length++) {
        const size_t terms = length / 2;
        double power = 0;
        for (size_t number = 1; number <= terms; number++)
            power += harmonic(self, number, length);
        excesses[length] = power - (double)terms;
        const double own = surprise_of(power, (double)terms);
        best = own > strength ? length : best;
        strength = fmax(own, strength);
    }
    while (period < best && (best % period != 0 || 3 * excesses[period] < 2 * excesses[best]))
        period++;
    const size_t terms = period / 2;
    for (size_t number = 1; number <= terms; number++)
        sum += discounted(self, harmonic(self, number, period));
    return (candidate){{.period = (double)period},
                       strength,
                       surprise_of(sum, (double)terms) - log((double)longest)};
}

static bool find_in_window(const double *values, size_t count, double series_count,
                           medea_cycle_period *out)
{
    size_t size = 16;
    while (size < 2 * count) /* padded, so that a peak between two frequencies is not lost */
        size *= 2;
    double *data = calloc(size, sizeof *data);
    if (!data)
        return false;
    whiten(values, count, data);
    gsl_fft_real_radix2_transform(data, 1, size);
    for (size_t k = 1; k < size / 2; k++)
        data[k] = data[k] * data[k] + data[size - k] * data[size - k];
    data[size / 2] *= data[size / 2] / 2;
    spectrum found = {data, size, count};
    divide_by_background(&found, data + size / 2 + 1);
    const candidate wave = best_wave(&found), pattern = best_pattern(&found);
    free(found.power);
    const double bar = log(series_count / false_alarm_chance);
    const candidate *best =
        pattern.surprise > bar && (pattern.strength > wave.strength || wave.surprise <= bar)
            ? &pattern
            : &wave;
    *out = best->surprise > bar ? best->period : (medea_cycle_period){0};
    out->confidence = 1 - series_count * exp(-best->surprise);
    return true;
}

bool medea_period_find(const double *values, size_t count, double series_count,
                       medea_cycle_period *out)
{
    size_t seen = MEDEA_MIN(count, LONGEST_WINDOW);
    *out = (medea_cycle_period){0};
    bool had_memory =
        count < (size_t)4 * MEDEA_LEAST_CYCLES || find_in_window(values, seen, series_count, out);
    if (had_memory && out->period == 0 && seen < count) {
        const size_t width = (count + LONGEST_WINDOW - 1) / LONGEST_WINDOW, blocks = count / width;
        double *means = calloc(blocks, sizeof *means);
        if (means)
            medea_bin_means(values, blocks * width, means, blocks);
        had_memory = means && find_in_window(means, blocks, series_count, out);
        out->period *= (double)width;
        seen = count;
        free(means);
    }
    if (out->is_wave)
        out->period = medea_wave_refine(values, count, seen, out->period);
    return had_memory;
}
