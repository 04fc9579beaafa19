#include "stats/dynamics/period.h"
#include "stats/dynamics/outliers.h"
#include <gsl/gsl_fft_real.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

/* A longer series is looked at twice: a window of it for short periods, and means of blocks. */
enum { LONGEST_WINDOW = 16384, LONGEST_PATTERN = 1024, BAND = 32 };

static const double false_alarm_chance = 0.003;

typedef struct {
    double *power;  /* over the noise's at that frequency, so exponential with mean 1 in noise */
    size_t size;    /* of the transform: power[k] is at k / size cycles a value */
    size_t count;   /* of values */
    double freedom; /* of the estimate of the noise's power */
} spectrum;

/* Takes out the correlation at lag 1, and clips, so that no few values make a period. */
static void whiten(const double *values, size_t count, double *out)
{
    double q[3], squares = 0, products = 0;
    medea_rough_quantiles(values, count, false, (const double[]){0.05, 0.5, 0.95}, 3, q);
    const double reach = q[2] > q[0] ? 1.25 * (q[2] - q[0]) : INFINITY;
    double mean = 0;
    for (size_t t = 0; t < count; t++) {
        out[t] = isnan(values[t]) ? 0 : fmax(fmin(values[t] - q[1], reach), -reach);
        mean += out[t] / (double)count;
    }
    for (size_t t = 0; t < count; t++) {
        out[t] -= mean;
        squares += out[t] * out[t];
        products += t ? out[t] * out[t - 1] : 0;
    }
    const double correlation = squares > 0 ? fmax(products / squares, 0) : 0;
    for (size_t t = count; t-- > 1;)
        out[t] -= correlation * out[t - 1];
    out[0] *= sqrt(1 - correlation * correlation);
}

static double median_power(const double *power, size_t from, size_t to)
{
    double median;
    medea_rough_quantiles(power + from, to - from, false, &(double){0.5}, 1, &median);
    return median / M_LN2;
}

/* Divides the power by its median nearby, or by that of all frequencies if that is more. */
static void divide_by_background(spectrum *self, double *backgrounds)
{
    const size_t half = self->size / 2,
                 step = MEDEA_MAX(MEDEA_MIN(BAND / 2 * self->size / self->count, half), 1);
    double least = 0;
    for (size_t k = 1; k <= half; k++)
        least += 1e-6 * self->power[k] / (double)half;
    least = fmax(least, median_power(self->power, 1, half + 1));
    for (size_t band = 0; band <= half / step + 1; band++) {
        const size_t to = MEDEA_MIN(band * step + step, half + 1);
        const size_t from = to - MEDEA_MIN(to - 1, band ? 2 * step : step);
        backgrounds[band] = fmax(median_power(self->power, from, to), least);
    }
    for (size_t k = 1; k <= half; k++)
        self->power[k] =
            least > 0 ? self->power[k] / fmax(backgrounds[k / step], backgrounds[k / step + 1]) : 0;
    self->freedom = fmin((double)self->count / 4, BAND);
}

static bool make_spectrum(const double *values, size_t count, spectrum *out)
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
    *out = (spectrum){data, size, .count = count};
    divide_by_background(out, data + size / 2 + 1);
    return true;
}

/* -log of Chernoff's bound on the chance that `terms` exponentials sum to `sum`. */
static double surprise_of(double sum, double terms)
{
    return sum > terms ? sum - terms - terms * log(sum / terms) : 0;
}

/* What a power is worth, given that the background is itself an estimate. */
static double discounted(const spectrum *self, double power)
{
    return self->freedom * log1p(power / self->freedom);
}

typedef struct {
    medea_cycle_period period;
    double strength; /* which of two periods describes the series better */
    double surprise; /* -log of the chance that noise gives as much */
} candidate;

static candidate best_wave(const spectrum *self)
{
    size_t best = self->size / 2;
    for (size_t k = (size_t)((MEDEA_LEAST_CYCLES - 0.2) * (double)self->size / (double)self->count);
         k < self->size / 2; k++)
        if (self->power[k] > self->power[best])
            best = k;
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

static candidate best_pattern(const spectrum *self)
{
    const size_t longest = MEDEA_MIN(self->count / MEDEA_LEAST_CYCLES, LONGEST_PATTERN);
    candidate best = {0};
    for (size_t period = 2; period <= longest; period++) {
        const size_t terms = period / 2;
        double sum = 0;
        for (size_t number = 1; number <= terms; number++)
            sum += harmonic(self, number, period);
        const double strength = surprise_of(sum, (double)terms);
        if (strength > best.strength)
            best = (candidate){{.period = (double)period}, .strength = strength};
    }
    const size_t period = (size_t)best.period.period, terms = period / 2;
    double sum = 0;
    for (size_t number = 1; number <= terms; number++)
        sum += discounted(self, harmonic(self, number, period));
    best.surprise = surprise_of(sum, (double)terms) - log((double)longest);
    return best;
}

static bool find_in_window(const double *values, size_t count, double series_count,
                           medea_cycle_period *out)
{
    spectrum found;
    if (!make_spectrum(values, count, &found))
        return false;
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

static bool find_in_blocks(const double *values, size_t count, double series_count,
                           medea_cycle_period *out)
{
    const size_t width = (count + LONGEST_WINDOW - 1) / LONGEST_WINDOW, blocks = count / width;
    double *means = calloc(blocks, sizeof *means);
    for (size_t t = 0; means && t < blocks * width; t++)
        means[t / width] += isnan(values[t]) ? 0 : values[t] / (double)width;
    const bool had_memory = means && find_in_window(means, blocks, series_count, out);
    out->period *= (double)width;
    free(means);
    return had_memory;
}

bool medea_period_find(const double *values, size_t count, double series_count,
                       medea_cycle_period *out)
{
    size_t seen = MEDEA_MIN(count, LONGEST_WINDOW);
    *out = (medea_cycle_period){0};
    if (count < (size_t)4 * MEDEA_LEAST_CYCLES)
        return true;
    if (!find_in_window(values, seen, series_count, out))
        return false;
    if (out->period == 0 && seen < count) {
        seen = count;
        if (!find_in_blocks(values, count, series_count, out))
            return false;
    }
    if (out->is_wave)
        out->period = medea_wave_refine(values, count, seen, out->period);
    return true;
}
