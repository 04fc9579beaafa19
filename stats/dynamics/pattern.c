/* Fitting a pattern of a known period, and finding where it holds. */
#include "stats/dynamics/levels.h"
#include "stats/dynamics/outliers.h"
#include "stats/dynamics/period.h"
#include "stats/gsl_setup.h"
#include "stats/summary.h"
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BLOCKS = 1024, FEWEST_BLOCKS = 12 };

/* cosine cos(2 pi f t) + sine sin(2 pi f t), and the squared error that it removes. */
typedef struct {
    double cosine, sine, gain;
} wave_fit;

/* Least squares beside a level and a line, which a few cycles would otherwise lean on. */
static wave_fit fit_wave(const double *values, size_t count, double frequency)
{
    enum { ONE, TIME, COSINE, SINE, VALUE, TERMS };
    const double turn_x = cos(2 * M_PI * frequency), turn_y = sin(2 * M_PI * frequency);
    double sums[TERMS][VALUE] = {{0}}, x = 1, y = 0;
    for (size_t t = 0; t < count; t++) {
        const double row[TERMS] = {1, (double)t, x, y, values[t]};
        for (size_t i = 0; i < VALUE && !isnan(values[t]); i++)
            for (size_t j = i; j < TERMS; j++)
                sums[j][i] += row[i] * row[j];
        x = row[COSINE] * turn_x - row[SINE] * turn_y;
        y = row[COSINE] * turn_y + row[SINE] * turn_x;
    }
    medea_gsl_setup();
    /* At a period of 2 the sine is 0 throughout, and is left out. */
    for (size_t terms = VALUE; terms >= SINE; terms--) {
        double root[TERMS][VALUE], *solved = root[VALUE];
        memcpy(root, sums, sizeof root);
        gsl_matrix_view matrix = gsl_matrix_view_array_with_tda(*root, terms, terms, VALUE);
        gsl_vector_view vector = gsl_vector_view_array(solved, terms);
        if (gsl_linalg_cholesky_decomp1(&matrix.matrix) != 0 || root[TIME][TIME] < 1e-3 ||
            root[COSINE][COSINE] < 1e-3 || (terms > SINE && root[SINE][SINE] < 0.03))
            continue;
        solved[SINE] = terms > SINE ? solved[SINE] : 0;
        gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasNonUnit, &matrix.matrix, &vector.vector);
        const double gain = solved[COSINE] * solved[COSINE] + solved[SINE] * solved[SINE];
        gsl_blas_dtrsv(CblasLower, CblasTrans, CblasNonUnit, &matrix.matrix, &vector.vector);
        return (wave_fit){solved[COSINE], solved[SINE], gain};
    }
    return (wave_fit){0};
}

static double wave_size(const double *values, size_t count, double frequency)
{
    return fit_wave(values, count, frequency).gain;
}

/* Climbs to the top of the spectral peak by parabolas, over ever more of the series. */
double medea_wave_refine(const double *values, size_t count, size_t seen, double period)
{
    double frequency = 1 / period;
    for (size_t length = seen, last_rounds = 0; last_rounds < 2;
         length = MEDEA_MIN(2 * length, count)) {
        last_rounds += length == count;
        const double step = (last_rounds == 2 ? 0.05 : 0.25) / (double)length;
        const double below = wave_size(values, length, frequency - step);
        const double above = wave_size(values, length, frequency + step);
        const double bend = 2 * wave_size(values, length, frequency) - below - above;
        if (bend > 0)
            frequency += step * fmax(fmin((above - below) / (2 * bend), 2), -2);
    }
    return 1 / fmin(frequency, 0.5);
}

static void draw_wave(const double *values, size_t count, double period, double *pattern)
{
    const wave_fit wave = fit_wave(values, count, 1 / period);
    double x = wave.cosine, y = wave.sine;
    const double turn_x = cos(2 * M_PI / period), turn_y = sin(2 * M_PI / period);
    for (size_t t = 0; t < count; t++) {
        const double next = x * turn_x + y * turn_y;
        pattern[t] = x;
        y = y * turn_x - x * turn_y;
        x = next;
    }
}

/* The mean of the middle half, which a stray value does not move. It reorders the values. */
static double middle_mean(double *values, size_t count)
{
    double q[2], sum = 0, taken = 0;
    if (count == 0)
        return 0;
    medea_select_quantiles(values, count, (const double[]){0.25, 0.75}, 2, q);
    for (size_t i = 0; i < count; i++) {
        const bool is_inside = values[i] >= q[0] && values[i] <= q[1];
        sum += is_inside ? values[i] - q[0] : 0;
        taken += is_inside;
    }
    return taken > 0 ? q[0] + sum / taken : (q[0] + q[1]) / 2;
}

static bool fit_pattern(const double *values, size_t count, const medea_cycle_period *period,
                        double *pattern)
{
    if (period->is_wave) {
        draw_wave(values, count, period->period, pattern);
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
        pattern[phase] = middle_mean(alike, taken);
    }
    free(alike);
    double usual; /* so that the level is that of an ordinary value */
    medea_rough_quantiles(pattern, length, false, &(double){0.5}, 1, &usual);
    for (size_t t = 0; t < count; t++)
        pattern[t] = t < length ? pattern[t] - usual : pattern[t - length];
    return true;
}

/* How much of the pattern there is in [from, to), by least squares beside a level. */
static double strength_in(const double *values, const double *pattern, size_t from, size_t to)
{
    double known = 0, sum = 0, pattern_sum = 0, products = 0, squares = 0;
    for (size_t t = from; t < to; t++) {
        if (isnan(values[t]))
            continue;
        known++;
        sum += values[t];
        pattern_sum += pattern[t];
        products += values[t] * pattern[t];
        squares += pattern[t] * pattern[t];
    }
    const double spread = squares * known - pattern_sum * pattern_sum;
    return spread > 1e-9 * squares * known ? (products * known - sum * pattern_sum) / spread : 0;
}

/* Narrows the period to the levels of its strength that reach a fair part of the highest. */
static bool find_range(const double *values, size_t count, const double *pattern,
                       medea_cycle_period *period)
{
    const double width = period->period * ceil((double)count / period->period / MOST_BLOCKS);
    const size_t blocks = MEDEA_MIN((size_t)((double)count / width), MOST_BLOCKS);
    double strengths[MOST_BLOCKS], highest = 0;
    medea_pool pool = {0};
    medea_levels found = {0};
    for (size_t i = 0; i < blocks; i++)
        strengths[i] = strength_in(values, pattern, (size_t)((double)i * width),
                                   (size_t)((double)(i + 1) * width));
    const bool had_memory =
        blocks < FEWEST_BLOCKS ||
        medea_levels_find(strengths, blocks, &(medea_levels_options){MEDEA_LEAST_CYCLES, 10, true},
                          &pool, &found);
    for (size_t i = 0; had_memory && i < found.count; i++)
        highest = fmax(highest, found.stretches[i].mean);
    if (highest > 0 && found.stretches) {
        const medea_stretch *first = found.stretches, *last = first + found.count - 1;
        while (first->mean < highest / 4)
            first++;
        while (last->mean < highest / 4)
            last--;
        period->from = (size_t)((double)first->from * width);
        period->to = last->to == blocks ? count : (size_t)((double)last->to * width);
    }
    medea_pool_release(&pool);
    return had_memory;
}

bool medea_period_fit(const double *values, size_t count, medea_cycle_period *period,
                      double *pattern)
{
    period->from = 0;
    period->to = count;
    if (!fit_pattern(values, count, period, pattern) || !find_range(values, count, pattern, period))
        return false;
    if (period->to - period->from == count)
        return true;
    memset(pattern, 0, count * sizeof *pattern);
    return fit_pattern(values + period->from, period->to - period->from, period,
                       pattern + period->from);
}
