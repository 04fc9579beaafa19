#include "stats/correlation.h"
#include "base/sort.h"
#include "stats/parts.h"
#include "stats/summary.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 256, LANES = 8 };

static double block_product(const double *left, const double *right)
{
    double lanes[LANES] = {0}, sum = 0;
    for (size_t i = 0; i < BLOCK; i += LANES)
#pragma GCC unroll 8
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += left[i + lane] * right[i + lane];
    for (size_t lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

/* Adds the products of rows [from, to) to the lower triangle, a cached block at a time. */
static bool add_products(const double *const *columns, size_t count, size_t from, size_t to,
                         const double *origins, const double *spreads, double *sums)
{
    double *block = malloc(count * BLOCK * sizeof *block);
    if (!block)
        return false;
    for (size_t start = from; start < to; start += BLOCK) {
        const size_t length = MEDEA_MIN(to - start, (size_t)BLOCK);
        for (size_t a = 0; a < count; a++) {
            double *values = block + a * BLOCK;
            const double factor = spreads ? 1 / spreads[a] : 1, origin = origins[a];
            for (size_t i = 0; i < BLOCK; i++)
                values[i] = i < length ? (columns[a][start + i] - origin) * factor : 0;
            for (size_t b = 0; b <= a; b++)
                sums[a * count + b] += block_product(values, block + b * BLOCK);
        }
    }
    free(block);
    return true;
}

medea_status medea_covariances(const double *const *columns, size_t count, size_t rows,
                               const double *origins, const double *spreads, double *out,
                               medea_error *err)
{
    const size_t parts = medea_part_count(rows, 8 * count), cells = count * count;
    double *sums = calloc(parts * cells + 1, sizeof *sums);
    if (!sums)
        return medea_fail_memory(err);
    bool done = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : done) if (parts > 1)
    for (size_t part = 0; part < parts; part++)
        done = add_products(columns, count, medea_part_start(rows, parts, part),
                            medea_part_start(rows, parts, part + 1), origins, spreads,
                            sums + part * cells) &&
               done;
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b <= a; b++) {
            double sum = 0;
            for (size_t part = 0; part < parts; part++)
                sum += sums[part * cells + a * count + b];
            out[a * count + b] = out[b * count + a] = sum / (double)(rows - 1);
        }
    free(sums);
    return done ? MEDEA_OK : medea_fail_memory(err);
}

static double within_one(double correlation)
{
    return correlation > 1 ? 1 : correlation < -1 ? -1 : correlation;
}

static double pearson_of_pair(const double *x, const double *y, size_t rows, size_t *both)
{
    size_t first = 0, count = 0;
    while (first < rows && !(isfinite(x[first]) && isfinite(y[first])))
        first++;
    long double sum_x = 0, sum_y = 0, xx = 0, yy = 0, xy = 0;
    for (size_t i = first; i < rows; i++)
        if (isfinite(x[i]) && isfinite(y[i])) {
            sum_x += (long double)x[i] - x[first];
            sum_y += (long double)y[i] - y[first];
            count++;
        }
    *both = count;
    if (count < 2)
        return NAN;
    const long double mean_x = x[first] + sum_x / count, mean_y = y[first] + sum_y / count;
    for (size_t i = first; i < rows; i++)
        if (isfinite(x[i]) && isfinite(y[i])) {
            const long double dx = x[i] - mean_x, dy = y[i] - mean_y;
            xx += dx * dx;
            yy += dy * dy;
            xy += dx * dy;
        }
    return xx > 0 && yy > 0 ? within_one((double)(xy / sqrtl(xx * yy))) : NAN;
}

/* Whether the column can take the quick way: complete, and varying by more than rounding. */
static bool find_extent(const double *values, size_t rows, double *mean, double *range)
{
    double sum = 0, min = INFINITY, max = -INFINITY;
    for (size_t i = 0; i < rows; i++) {
        sum += values[i] - values[0];
        min = MEDEA_MIN(min, values[i]);
        max = MEDEA_MAX(max, values[i]);
    }
    *mean = rows ? values[0] + sum / (double)rows : NAN;
    *range = max - min;
    return isfinite(*mean) && isnormal(*range) && *range > 1e-7 * fabs(*mean);
}

/* Correlates the complete columns in one pass, and marks them in `quick`. */
static medea_status correlate_complete(const double *const *columns, size_t count, size_t rows,
                                       bool *quick, double *out, medea_error *err)
{
    medea_pool pool = {0};
    const double **complete = medea_pool_take(&pool, count, sizeof *complete);
    size_t *place = medea_pool_take(&pool, count, sizeof *place), found = 0;
    double *means = medea_pool_take(&pool, count, sizeof *means);
    double *ranges = medea_pool_take(&pool, count, sizeof *ranges);
    double *matrix = medea_pool_take(&pool, count * count, sizeof *matrix);
    if (pool.failed) {
        medea_pool_release(&pool);
        return medea_fail_memory(err);
    }
#pragma omp parallel for schedule(dynamic) if (rows > 10000)
    for (size_t a = 0; a < count; a++)
        quick[a] = find_extent(columns[a], rows, &means[a], &ranges[a]);
    for (size_t a = 0; a < count; a++)
        if (quick[a]) {
            complete[found] = columns[a];
            means[found] = means[a];
            ranges[found] = ranges[a];
            place[found++] = a;
        }
    const medea_status status =
        found ? medea_covariances(complete, found, rows, means, ranges, matrix, err) : MEDEA_OK;
    for (size_t a = 0; a < found; a++)
        for (size_t b = 0; b < found; b++)
            out[place[a] * count + place[b]] = within_one(
                matrix[a * found + b] / sqrt(matrix[a * found + a] * matrix[b * found + b]));
    medea_pool_release(&pool);
    return status;
}

medea_status medea_pearson_matrix(const double *const *columns, size_t count, size_t rows,
                                  double *out, size_t *pair_rows, medea_error *err)
{
    bool *quick = calloc(count + 1, sizeof *quick);
    const medea_status status =
        quick ? correlate_complete(columns, count, rows, quick, out, err) : medea_fail_memory(err);
    if (status == MEDEA_OK) {
#pragma omp parallel for schedule(dynamic) if (rows > 10000)
        for (size_t a = 0; a < count; a++)
            for (size_t b = a; b < count; b++) {
                size_t both = rows;
                if (!quick[a] || !quick[b])
                    out[a * count + b] = out[b * count + a] =
                        pearson_of_pair(columns[a], columns[b], rows, &both);
                if (pair_rows)
                    pair_rows[a * count + b] = pair_rows[b * count + a] = both;
            }
    }
    free(quick);
    return status;
}

/* The last of the ascending `sorted` that is at most `value`. */
static size_t position_of(const double *sorted, size_t count, double value)
{
    size_t at = 0;
    for (; count > 1; count -= count / 2)
        at += sorted[at + count / 2] <= value ? count / 2 : 0;
    return at;
}

/* Mean ranks from 0, NaN where a value is not finite. */
static bool rank_column(const double *values, size_t rows, double *ranks)
{
    double *sorted = malloc((2 * rows + 1) * sizeof *sorted);
    if (!sorted)
        return false;
    double *mean_ranks = sorted + rows;
    const size_t count = medea_copy_finite(values, rows, sorted);
    medea_sort(sorted, count);
    size_t distinct = 0;
    for (size_t from = 0, to = 0; from < count; from = to) {
        while (to < count && sorted[to] == sorted[from])
            to++;
        mean_ranks[distinct] = (double)(from + to - 1) / 2;
        sorted[distinct++] = sorted[from];
    }
    for (size_t i = 0; i < rows; i++)
        ranks[i] = distinct && isfinite(values[i])
                       ? mean_ranks[position_of(sorted, distinct, values[i])]
                       : NAN;
    free(sorted);
    return true;
}

/* Ranks anew among the rows that `other` has too. Distinct ranks differ by 1 or more, so their
 * whole parts index a tally. */
static void rank_shared(const double *ranks, const double *other, size_t rows, double *tally,
                        double *out)
{
    memset(tally, 0, rows * sizeof *tally);
    for (size_t i = 0; i < rows; i++)
        if (!isnan(ranks[i]) && !isnan(other[i]))
            tally[(size_t)ranks[i]]++;
    double before = 0;
    for (size_t i = 0; i < rows; i++) {
        const double ties = tally[i];
        tally[i] = before + ties / 2;
        before += ties;
    }
    for (size_t i = 0; i < rows; i++)
        out[i] = isnan(ranks[i]) ? NAN : tally[(size_t)ranks[i]];
}

static bool spearman_of_pair(const double *x, const double *y, size_t rows, double *out)
{
    double *scratch = calloc(3 * rows + 1, sizeof *scratch);
    if (!scratch)
        return false;
    size_t both;
    rank_shared(x, y, rows, scratch, scratch + rows);
    rank_shared(y, x, rows, scratch, scratch + 2 * rows);
    *out = pearson_of_pair(scratch + rows, scratch + 2 * rows, rows, &both);
    free(scratch);
    return true;
}

medea_status medea_spearman_matrix(const double *const *columns, size_t count, size_t rows,
                                   double *out, medea_error *err)
{
    medea_pool pool = {0};
    double *all_ranks = medea_pool_take(&pool, count * rows, sizeof *all_ranks);
    const double **ranks = medea_pool_take(&pool, count, sizeof *ranks);
    bool *quick = medea_pool_take(&pool, count, sizeof *quick);
    bool done = !pool.failed;
    if (done) {
#pragma omp parallel for schedule(dynamic) reduction(&& : done) if (rows > 10000)
        for (size_t a = 0; a < count; a++) {
            ranks[a] = all_ranks + a * rows;
            done = rank_column(columns[a], rows, all_ranks + a * rows) && done;
        }
    }
    done = done && correlate_complete(ranks, count, rows, quick, out, err) == MEDEA_OK;
    if (done) {
#pragma omp parallel for schedule(dynamic) reduction(&& : done) if (rows > 10000)
        for (size_t a = 0; a < count; a++)
            for (size_t b = a; b < count; b++)
                if (!quick[a] || !quick[b]) {
                    done = spearman_of_pair(ranks[a], ranks[b], rows, &out[a * count + b]) && done;
                    out[b * count + a] = out[a * count + b];
                }
    }
    medea_pool_release(&pool);
    return done ? MEDEA_OK : medea_fail_memory(err);
}
