/* Under the null hypothesis every division of the pooled values is equally likely. The exact tests
 * walk through the ties in order, and follow how many places so far fell to the first sample. */
#include "stats/rank_tests.h"
#include <gsl/gsl_cdf.h>
#include <math.h>

static const double most_steps = 3e7; /* that an exact p-value may cost */

double *medea_tie_chances(const medea_pooled *pooled, medea_pool *pool)
{
    size_t largest = 0;
    for (size_t i = 0; i < pooled->tie_count; i++)
        largest = MEDEA_MAX(largest, pooled->ties[i].all);
    return medea_pool_take(pool, largest + 1, sizeof(double));
}

medea_split_range medea_tie_splits(size_t tied, size_t first_left, size_t second_left,
                                   double *chances)
{
    const size_t least = tied > second_left ? tied - second_left : 0,
                 most = MEDEA_MIN(tied, first_left);
    const double t = (double)tied, m = (double)first_left, n = (double)second_left;
    if (tied == 1) {
        chances[0] = n / (m + n);
        chances[1] = m / (m + n);
        return (medea_split_range){least, most};
    }
    const size_t mode =
        MEDEA_MIN(MEDEA_MAX((size_t)((t + 1) * (m + 1) / (m + n + 2)), least), most);
    medea_split_range range = {mode, mode};
    double sum = chances[mode] = 1;
    for (; range.high < most && chances[range.high] > 1e-50; range.high++) {
        const double k = (double)range.high;
        sum += chances[range.high + 1] =
            chances[range.high] * (m - k) * (t - k) / ((k + 1) * (n - t + k + 1));
    }
    for (; range.low > least && chances[range.low] > 1e-50; range.low--) {
        const double k = (double)range.low;
        sum += chances[range.low - 1] =
            chances[range.low] * k * (n - t + k) / ((m - k + 1) * (t - k + 1));
    }
    for (size_t k = range.low; k <= range.high; k++)
        chances[k] /= sum;
    return range;
}

/* The gap between the CDFs, times both sizes, once `first` of `seen` values are the first's. */
static int64_t cdf_gap(const medea_pooled *pooled, size_t first, size_t seen)
{
    const int64_t gap =
        (int64_t)(first * pooled->second) - (int64_t)((seen - first) * pooled->first);
    return gap < 0 ? -gap : gap;
}

/* Adds up the walks as they first reach `gap`, so that a small p keeps its digits. */
static double exact_ks_p(const medea_pooled *pooled, int64_t gap, medea_pool *pool)
{
    double *now = medea_pool_take(pool, pooled->first + 1, sizeof *now);
    double *next = medea_pool_take(pool, pooled->first + 1, sizeof *next);
    double *chances = medea_tie_chances(pooled, pool), p = 0;
    if (!now || !next || !chances)
        return NAN;
    now[0] = 1;
    medea_split_range alive = {0, 0};
    for (size_t i = 0, seen = 0; i < pooled->tie_count; seen += pooled->ties[i++].all) {
        const size_t tied = pooled->ties[i].all;
        medea_split_range reached = {SIZE_MAX, 0};
        for (size_t first = alive.low; first <= alive.high; first++) {
            const medea_split_range splits = medea_tie_splits(
                tied, pooled->first - first, pooled->second - (seen - first), chances);
            for (size_t k = splits.low; k <= splits.high; k++) {
                if (cdf_gap(pooled, first + k, seen + tied) >= gap) {
                    p += now[first] * chances[k];
                    continue;
                }
                next[first + k] += now[first] * chances[k];
                reached = (medea_split_range){MEDEA_MIN(reached.low, first + k),
                                              MEDEA_MAX(reached.high, first + k)};
            }
            now[first] = 0;
        }
        double *cleared = now;
        now = next;
        next = cleared;
        alive = reached;
    }
    return fmin(p, 1);
}

/* Kolmogorov's limit, Q(x) = 2 sum (-1)^(k-1) exp(-2 k^2 x^2). */
static double kolmogorov_tail(double x)
{
    double sum = 0;
    for (int k = 1; x > 0.15 && k <= 40; k++)
        sum += (k % 2 ? 2 : -2) * exp(-2.0 * k * k * x * x);
    return x > 0.15 ? fmin(sum, 1) : 1;
}

medea_test_outcome medea_kolmogorov_smirnov_test(const medea_pooled *pooled, medea_pool *pool)
{
    const double m = (double)pooled->first, n = (double)pooled->second;
    int64_t gap = 0;
    double splits = 0;
    for (size_t i = 0, first = 0, seen = 0; i < pooled->tie_count; i++) {
        const medea_rank_tie tie = pooled->ties[i];
        first += tie.first;
        seen += tie.all;
        gap = MEDEA_MAX(gap, cdf_gap(pooled, first, seen));
        splits += fmin(fmin((double)tie.all, fmin(m, n)) + 1, 15 * sqrt((double)tie.all));
    }
    const double distance = (double)gap / (m * n), scaled = distance * sqrt(m * n / (m + n));
    const double band = 2 * (double)gap / (m + n) + 1;
    /* Past 6, p is below 1e-30, and the chances that large ties leave out would matter. */
    if (band * splits <= most_steps && (scaled < 6 || m + n < 160))
        return (medea_test_outcome){distance, exact_ks_p(pooled, gap, pool), true};
    return (medea_test_outcome){distance, kolmogorov_tail(scaled), false};
}

/* The distribution of twice U, a whole number, for a sample of `m` against one of `n`. */
static double exact_mann_whitney_p(const medea_pooled *pooled, double excess, medea_pool *pool)
{
    const size_t m = MEDEA_MIN(pooled->first, pooled->second),
                 n = pooled->first + pooled->second - m;
    const size_t width = 2 * m * n + 1;
    double *table = medea_pool_take(pool, (m + 1) * width, sizeof *table);
    double *chances = medea_tie_chances(pooled, pool), p = 0;
    if (!table || !chances)
        return NAN;
    table[0] = 1;
    for (size_t i = 0, seen = 0; i < pooled->tie_count; seen += pooled->ties[i++].all) {
        const size_t tied = pooled->ties[i].all;
        /* Downwards, so that a row is used before a lower one adds to it. */
        for (size_t taken = MEDEA_MIN(seen, m) + 1; taken-- > 0 && seen - taken <= n;) {
            const size_t others = seen - taken, used = 2 * taken * others + 1;
            const medea_split_range splits = medea_tie_splits(tied, m - taken, n - others, chances);
            double *from = table + taken * width;
            for (size_t k = MEDEA_MAX(splits.low, 1); k <= splits.high; k++) {
                double *to = table + (taken + k) * width + k * (2 * others + tied - k);
                for (size_t sum = 0; sum < used; sum++)
                    to[sum] += chances[k] * from[sum];
            }
            for (size_t sum = 0; sum < used; sum++)
                from[sum] *= splits.low == 0 ? chances[0] : 0;
        }
    }
    for (size_t sum = 0; sum < width; sum++)
        if (fabs((double)sum - (double)(m * n)) >= 2 * excess)
            p += table[m * width + sum];
    return fmin(p, 1);
}

medea_test_outcome medea_mann_whitney_test(const medea_pooled *pooled, medea_pool *pool)
{
    const double m = (double)pooled->first, n = (double)pooled->second, all = m + n;
    double u = 0, spread = 0, seen = 0, others = 0;
    for (size_t i = 0; i < pooled->tie_count; i++) {
        const double first = (double)pooled->ties[i].first, tied = (double)pooled->ties[i].all;
        u += first * (others + (tied - first) / 2);
        spread += seen * tied * (seen + tied); /* sums to (all^3 - sum of tied^3) / 3 */
        others += tied - first;
        seen += tied;
    }
    const double excess = fabs(u - m * n / 2);
    if (all * fmin(m, n) * m * n <= most_steps)
        return (medea_test_outcome){u, exact_mann_whitney_p(pooled, excess, pool), true};
    const double sd = sqrt(m * n * spread / (4 * all * (all - 1)));
    return (medea_test_outcome){u, excess <= 0.5 ? 1 : 2 * gsl_cdf_ugaussian_Q((excess - 0.5) / sd),
                                false};
}
