/* The two-sample Anderson-Darling test with midranks: Scholz and Stephens, "K-sample
 * Anderson-Darling tests", JASA 82 (1987). With m of the N values in the first sample, a tie of t
 * values, and B values and M of the first sample's up to its middle,
 *
 *     A = (N - 1) / (N m n) * sum over ties of t (N M - m B)^2 / (B (N - B) - N t / 4).
 *
 * The paper's table of p-values holds only without ties, and from 0.001 to 0.25. Here small samples
 * are enumerated, and large ones use the limit for their own ties. */
#include "stats/rank_tests.h"
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_eigen.h>
#include <math.h>

enum { MOST_DIVISIONS = 1000000, DEEPEST = 200, BINS = 64 };

/* The weight of a tie that follows `seen` values. */
static double weight(double all, double seen, double tied)
{
    const double middle = seen + tied / 2;
    return tied / (middle * (all - middle) - all * tied / 4);
}

static double term(const medea_pooled *pooled, medea_rank_tie before, medea_rank_tie tie)
{
    const double m = (double)pooled->first, n = (double)pooled->second, all = m + n;
    const double seen = (double)before.all, tied = (double)tie.all;
    const double gap = all * ((double)before.first + (double)tie.first / 2) - m * (seen + tied / 2);
    return (all - 1) / (all * m * n) * weight(all, seen, tied) * gap * gap;
}

/* The paper's equation 4, for two samples; it needs four values. */
static double variance_without_ties(const medea_pooled *pooled)
{
    const size_t count = pooled->first + pooled->second;
    const double all = (double)count,
                 sizes = 1 / (double)pooled->first + 1 / (double)pooled->second;
    double h = 0, g = 0, tail = 0;
    for (size_t i = 1; i < count; i++) {
        h += 1 / (double)i;
        tail += 1 / (all - (double)i);
        g += i + 1 < count ? tail / (double)(i + 1) : 0;
    }
    const double a = 4 * g - 6 + (10 - 6 * g) * sizes;
    const double b = 4 * (2 * g - 4) + 16 * h + (2 * g - 14 * h - 4) * sizes - 8 * h + 4 * g - 6;
    const double c =
        4 * (6 * h + 2 * g - 2) + 2 * (4 * h - 4 * g + 6) + (2 * h - 6) * sizes + 4 * h;
    const double d = 4 * (2 * h + 6) - 8 * h;
    return count < 4 ? NAN
                     : (((a * all + b) * all + c) * all + d) / ((all - 1) * (all - 2) * (all - 3));
}

/* Whether the ties can be divided between the samples in few enough ways. */
static bool is_enumerable(const medea_pooled *pooled, medea_pool *pool)
{
    const size_t smaller = MEDEA_MIN(pooled->first, pooled->second);
    if (pooled->tie_count > DEEPEST || smaller > MOST_DIVISIONS / DEEPEST)
        return false;
    double *ways = medea_pool_take(pool, smaller + 1, sizeof *ways);
    if (!ways)
        return false;
    ways[0] = 1;
    for (size_t i = 0; i < pooled->tie_count; i++) { /* times (1 - x^(t+1)) / (1 - x) */
        for (size_t k = smaller; k > pooled->ties[i].all; k--)
            ways[k] -= ways[k - pooled->ties[i].all - 1];
        for (size_t k = 1; k <= smaller; k++)
            if ((ways[k] += ways[k - 1]) > 1e15)
                return false;
    }
    return ways[smaller] * fmax((double)pooled->tie_count / (double)smaller / 3, 1) <=
           MOST_DIVISIONS;
}

/* The chance that the ties from `index` on add `needed` or more. `chances` has room for them all.
 */
static double chance_of_reaching(const medea_pooled *pooled, size_t index, medea_rank_tie before,
                                 double needed, double *chances)
{
    if (needed <= 0 || index == pooled->tie_count)
        return needed <= 0;
    const size_t tied = pooled->ties[index].all;
    const medea_split_range splits = medea_tie_splits(
        tied, pooled->first - before.first, pooled->second - (before.all - before.first), chances);
    double p = 0;
    for (size_t k = splits.low; k <= splits.high; k++)
        p += chances[k] *
             chance_of_reaching(
                 pooled, index + 1, (medea_rank_tie){before.first + k, before.all + tied},
                 needed - term(pooled, before, (medea_rank_tie){k, tied}), chances + tied + 1);
    return p;
}

/* Merges neighbouring ties into at most 2 BINS + 1 shares of the whole; a large tie stays alone. */
static size_t merge_ties(const medea_pooled *pooled, double *shares)
{
    const size_t all = pooled->first + pooled->second, enough = (all + BINS - 1) / BINS;
    size_t count = 0, open = 0;
    for (size_t i = 0; i < pooled->tie_count; i++) {
        open += pooled->ties[i].all;
        if (open >= enough || i + 1 == pooled->tie_count || pooled->ties[i + 1].all >= enough) {
            shares[count++] = (double)open / (double)all;
            open = 0;
        }
    }
    return count;
}

/* In the limit A is a sum of squared normals, weighted by the eigenvalues of the covariance of a
 * Brownian bridge between the ends of each tie. Returns their number, or 0. */
static size_t limit_weights(const medea_pooled *pooled, double *eigenvalues, medea_pool *pool)
{
    double shares[2 * BINS + 1], middles[2 * BINS + 1], roots[2 * BINS + 1], seen = 0;
    const size_t count = merge_ties(pooled, shares);
    double *cells = medea_pool_take(pool, count * count, sizeof *cells);
    if (!cells || count == 0)
        return 0;
    for (size_t i = 0; i < count; seen += shares[i++]) {
        middles[i] = seen + shares[i] / 2;
        roots[i] = sqrt(weight(1, seen, shares[i]));
        for (size_t j = 0; j < i; j++)
            cells[i * count + j] = cells[j * count + i] =
                roots[i] * roots[j] * middles[j] * (1 - middles[i]);
        cells[i * count + i] = shares[i];
    }
    gsl_matrix_view matrix = gsl_matrix_view_array(cells, count, count);
    gsl_vector_view vector = gsl_vector_view_array(eigenvalues, count);
    gsl_eigen_symm_workspace *workspace = gsl_eigen_symm_alloc(count);
    const bool solved = workspace && gsl_eigen_symm(&matrix.matrix, &vector.vector, workspace) == 0;
    pool->failed |= !workspace;
    gsl_eigen_symm_free(workspace);
    return solved ? count : 0;
}

typedef struct {
    double value, slope, curvature;
} cumulant;

static cumulant cumulant_at(const double *weights, size_t count, double s)
{
    cumulant at = {0};
    for (size_t i = 0; i < count; i++) {
        const double ratio = weights[i] / (1 - 2 * s * weights[i]);
        at.value -= log1p(-2 * s * weights[i]) / 2;
        at.slope += ratio;
        at.curvature += 2 * ratio * ratio;
    }
    return at;
}

/* P(sum of weights[i] Z_i^2 > x), by the saddlepoint method of Kuonen, Biometrika 86 (1999). */
static double weighted_chi_square_tail(double *weights, size_t count, double x)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        weights[i] = fmax(weights[i], 0);
        largest = fmax(largest, weights[i]);
    }
    if (x < 1e-9)
        return 1;
    double low = -(double)count / x, high = 0.5 / largest;
    for (int step = 0; step < 100; step++) {
        const double middle = (low + high) / 2;
        *(cumulant_at(weights, count, middle).slope < x ? &low : &high) = middle;
    }
    const double s = fabs(low) < 1e-4 ? 1e-4 : low; /* the formula is 0/0 at the mean */
    const cumulant at = cumulant_at(weights, count, s);
    const double w = copysign(sqrt(2 * (s * at.slope - at.value)), s);
    return gsl_cdf_ugaussian_Q(w + log(s * sqrt(at.curvature) / w) / w);
}

medea_test_outcome medea_anderson_darling_test(const medea_pooled *pooled, medea_pool *pool)
{
    if (pooled->tie_count < 2)
        return (medea_test_outcome){NAN, 1, true};
    double sum = 0;
    medea_rank_tie before = {0};
    for (size_t i = 0; i < pooled->tie_count; i++) {
        sum += term(pooled, before, pooled->ties[i]);
        before = (medea_rank_tie){before.first + pooled->ties[i].first,
                                  before.all + pooled->ties[i].all};
    }
    medea_test_outcome outcome = {(sum - 1) / sqrt(variance_without_ties(pooled)), NAN,
                                  is_enumerable(pooled, pool)};
    if (outcome.exact) {
        double *chances = medea_pool_take(pool, before.all + pooled->tie_count, sizeof *chances);
        if (chances) /* divisions with the same A may round it differently */
            outcome.p = fmin(
                chance_of_reaching(pooled, 0, (medea_rank_tie){0}, sum * (1 - 1e-11), chances), 1);
    } else {
        double weights[2 * BINS + 1];
        const size_t count = limit_weights(pooled, weights, pool);
        outcome.p = count > 0 ? weighted_chi_square_tail(weights, count, sum) : NAN;
    }
    return outcome;
}
