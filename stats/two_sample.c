#include "stats/two_sample.h"
#include "base/sort.h"
#include "stats/gsl_setup.h"
#include "stats/random.h"
#include "stats/rank_tests.h"
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

enum { RESAMPLES = 4000, FEWEST_FOR_INTERVAL = 5 };

/* Merges the samples into `ties`, and on the way measures the area between their CDFs. */
static medea_pooled pool_samples(medea_sorted_sample first, medea_sorted_sample second,
                                 medea_rank_tie *ties, double *area)
{
    medea_pooled pooled = {ties, 0, first.count, second.count};
    double previous = 0;
    *area = 0;
    for (size_t i = 0, j = 0; i < first.count || j < second.count;) {
        const double value = fmin(i < first.count ? first.values[i] : INFINITY,
                                  j < second.count ? second.values[j] : INFINITY);
        const double gap = fabs((double)i / (double)first.count - (double)j / (double)second.count);
        *area += gap > 0 ? gap * (value - previous) : 0;
        previous = value;
        medea_rank_tie *tie = &ties[pooled.tie_count++];
        for (; i < first.count && first.values[i] == value; i++)
            tie->first++;
        for (tie->all = tie->first; j < second.count && second.values[j] == value; j++)
            tie->all++;
    }
    return pooled;
}

/* The mean less `centre`, and its squared standard error. The centre keeps the digits of values
 * that are large and close, and long doubles keep the squares of any doubles in range. */
static void measure_mean(medea_sorted_sample sample, double centre, long double *mean,
                         long double *variance)
{
    const long double count = (long double)sample.count, middle = sample.values[sample.count / 2];
    long double sum = 0, squares = 0;
    for (size_t i = 0; i < sample.count; i++) {
        sum += sample.values[i] - middle;
        squares += (sample.values[i] - middle) * (sample.values[i] - middle);
    }
    *mean = middle - centre + sum / count;
    *variance = (squares - sum * sum / count) / (count - 1) / count;
}

static medea_test_outcome welch_test(medea_sorted_sample first, medea_sorted_sample second)
{
    if (first.count < 2 || second.count < 2)
        return (medea_test_outcome){NAN, NAN, false};
    long double means[2], variances[2];
    measure_mean(first, first.values[first.count / 2], &means[0], &variances[0]);
    measure_mean(second, first.values[first.count / 2], &means[1], &variances[1]);
    const long double both = variances[0] + variances[1];
    if (!(both > 0))
        return (medea_test_outcome){NAN, NAN, false};
    const double t = (double)((means[0] - means[1]) / sqrtl(both)),
                 share = (double)(variances[0] / both);
    const double freedom = 1 / (share * share / (double)(first.count - 1) +
                                (1 - share) * (1 - share) / (double)(second.count - 1));
    return (medea_test_outcome){t, 2 * gsl_cdf_tdist_Q(fabs(t), freedom), false};
}

medea_status medea_samples_compare(medea_sorted_sample first, medea_sorted_sample second,
                                   medea_difference *out, medea_error *err)
{
    if (first.count == 0 || second.count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "a comparison needs values on both sides");
    medea_gsl_setup();
    medea_pool pool = {0};
    medea_difference difference = {0};
    medea_rank_tie *ties = medea_pool_take(&pool, first.count + second.count, sizeof *ties);
    if (ties) {
        const medea_pooled pooled = pool_samples(first, second, ties, &difference.wasserstein);
        difference.tests[MEDEA_TEST_KS] = medea_kolmogorov_smirnov_test(&pooled, &pool);
        difference.tests[MEDEA_TEST_ANDERSON_DARLING] = medea_anderson_darling_test(&pooled, &pool);
        difference.tests[MEDEA_TEST_MANN_WHITNEY] = medea_mann_whitney_test(&pooled, &pool);
        difference.tests[MEDEA_TEST_WELCH] = welch_test(first, second);
        const double pairs = (double)first.count * (double)second.count;
        difference.cliffs_delta =
            (2 * difference.tests[MEDEA_TEST_MANN_WHITNEY].statistic - pairs) / pairs;
    }
    if (medea_pool_finish(&pool, MEDEA_OK, err) != MEDEA_OK)
        return MEDEA_ERR_NOMEM;
    *out = difference;
    return MEDEA_OK;
}

static double value_at(medea_sorted_sample sample, double share)
{
    return sample.values[MEDEA_MIN((size_t)(share * (double)sample.count), sample.count - 1)];
}

/* A resample's median is the value at the median of n uniform numbers, and the kth of those
 * follows Beta(k, n + 1 - k): so no resample need be drawn. */
static double resampled_median(medea_sorted_sample sample, gsl_rng *generator)
{
    const double count = (double)sample.count, rank = ceil(count / 2);
    const double lower = gsl_ran_beta(generator, rank, count + 1 - rank);
    if (sample.count % 2)
        return value_at(sample, lower);
    const double upper = lower + (1 - lower) * gsl_ran_beta(generator, 1, count - rank);
    return value_at(sample, lower) / 2 + value_at(sample, upper) / 2;
}

medea_median_ratio medea_medians_compare(medea_sorted_sample sample, medea_sorted_sample baseline,
                                         uint64_t seed)
{
    const double above = medea_quantile(sample.values, sample.count, 0.5);
    const double below = medea_quantile(baseline.values, baseline.count, 0.5);
    medea_median_ratio found = {above > 0 && below > 0 ? above / below : NAN, NAN, NAN};
    if (isnan(found.ratio) || MEDEA_MIN(sample.count, baseline.count) < FEWEST_FOR_INTERVAL)
        return found;
    medea_random random;
    gsl_rng *generator = medea_random_start(&random, seed, 0);
    double ratios[RESAMPLES];
    for (size_t i = 0; i < RESAMPLES; i++) {
        const double divisor = resampled_median(baseline, generator);
        ratios[i] = divisor > 0 ? resampled_median(sample, generator) / divisor : INFINITY;
    }
    medea_sort(ratios, RESAMPLES);
    const double low = ratios[RESAMPLES / 40], high = ratios[RESAMPLES - 1 - RESAMPLES / 40];
    found.low = isfinite(low) ? low : NAN;
    found.high = isfinite(high) ? high : NAN;
    return found;
}

medea_status medea_holm_adjust(double *p, size_t count, medea_error *err)
{
    medea_pool pool = {0};
    size_t *order = medea_pool_take(&pool, count, sizeof *order);
    if (!order)
        return medea_fail_memory(err);
    medea_order_descending(p, count, order);
    double largest = 0;
    for (size_t rank = count; rank > 0; rank--) {
        double *next = &p[order[rank - 1]];
        if (!isnan(*next))
            *next = largest = fmax(largest, fmin((double)rank * *next, 1));
    }
    medea_pool_release(&pool);
    return MEDEA_OK;
}
