#include "base/memory.h"
#include "base/sort.h"
#include "check.h"
#include "stats/two_sample.h"

static medea_difference compare(double *a, size_t m, double *b, size_t n)
{
    medea_difference difference;
    medea_sort(a, m);
    medea_sort(b, n);
    assert_ok(medea_samples_compare((medea_sorted_sample){a, m}, (medea_sorted_sample){b, n},
                                    &difference, &test_error));
    return difference;
}

/* References: R 4.2.2's ks.test(exact = TRUE), t.test and wilcox.test(exact = TRUE). */
static void tests_agree_with_r(void **state)
{
    (void)state;
    double a[70] = {1, 2, 2, 3, 3, 3, 5, 8}, b[70] = {3, 3, 5, 5, 8, 8, 8, 9, 13};
    const medea_difference tied = compare(a, 8, b, 9);
    assert_close(tied.tests[MEDEA_TEST_KS].p, 0.060139860139863499, 1e-10);
    assert_close(tied.tests[MEDEA_TEST_WELCH].statistic, -2.651598740664677, 1e-12);
    assert_close(tied.tests[MEDEA_TEST_WELCH].p, 0.018835227058244055, 1e-10);
    for (int i = 0; i < 70; i++) {
        a[i] = i + 1;
        b[i] = i + 10.5;
    }
    assert_close(compare(a, 40, b, 45).tests[MEDEA_TEST_MANN_WHITNEY].p, 9.0875199399098971e-05,
                 1e-10);
    for (int i = 0; i < 70; i++)
        b[i] = i + 61;
    assert_close(compare(a, 60, b, 70).tests[MEDEA_TEST_KS].p, 3.0825968095626266e-38,
                 1e-10); /* 2 / choose(130, 60) */
}

enum { FEW = 11 };

/* The three rank statistics from their definitions, for the values in `mask` against the rest. */
static void plain_statistics(const double *values, unsigned mask, double out[3])
{
    const double m = __builtin_popcount(mask), n = FEW - m;
    double u = 0;
    out[MEDEA_TEST_KS] = out[MEDEA_TEST_ANDERSON_DARLING] = 0;
    for (int i = 0; i < FEW; i++) {
        double below[2] = {0}, equal[2] = {0};
        for (int j = 0; j < FEW; j++) {
            below[mask >> j & 1] += values[j] < values[i];
            equal[mask >> j & 1] += values[j] == values[i];
        }
        const double tied = equal[0] + equal[1], middle = below[0] + below[1] + tied / 2;
        out[MEDEA_TEST_KS] =
            fmax(out[MEDEA_TEST_KS], fabs((below[1] + equal[1]) / m - (below[0] + equal[0]) / n));
        out[MEDEA_TEST_ANDERSON_DARLING] += pow(FEW * (below[1] + equal[1] / 2) - m * middle, 2) /
                                            (middle * (FEW - middle) - FEW * tied / 4);
        u += mask >> i & 1 ? below[0] + equal[0] / 2 : 0;
    }
    out[MEDEA_TEST_MANN_WHITNEY] = fabs(u - m * n / 2);
}

static void exact_p_values_count_every_division(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 40; round++) {
        double values[FEW], observed[3], other[3], reached[3] = {0}, divisions = 0;
        const int m = 1 + round % (FEW - 1);
        for (int i = 0; i < FEW; i++)
            values[i] = i < 2 ? i : floor(test_uniform(&seed) * (round % 3 ? 2 + round % 7 : 1000));
        plain_statistics(values, (1U << m) - 1, observed);
        for (unsigned mask = 0; mask < 1U << FEW; mask++) {
            if (__builtin_popcount(mask) != m)
                continue;
            plain_statistics(values, mask, other);
            divisions++;
            for (int test = 0; test < 3; test++)
                reached[test] += other[test] >= observed[test] - 1e-10;
        }
        const medea_difference found = compare(values, (size_t)m, values + m, (size_t)(FEW - m));
        for (int test = 0; test < 3; test++) {
            assert_true(found.tests[test].exact);
            assert_close(found.tests[test].p, reached[test] / divisions, 1e-10);
        }
    }
}

/* 600 rounds give a rate of 5% a standard error of 0.9%, and one of 50% an error of 2%. */
static void large_samples_raise_false_alarms_at_the_stated_rate(void **state)
{
    (void)state;
    enum { ROUNDS = 600 };
    uint64_t seed = 2;
    for (int levels = 4; levels <= 40; levels *= 10) {
        double alarms[MEDEA_TEST_COUNT] = {0}, halves = 0, values[250];
        for (int round = 0; round < ROUNDS; round++) {
            for (size_t i = 0; i < MEDEA_COUNT(values); i++)
                values[i] = floor(levels * pow(test_uniform(&seed), 2));
            const medea_difference found = compare(values, 100, values + 100, 150);
            for (int test = 0; test < MEDEA_TEST_COUNT; test++)
                alarms[test] += found.tests[test].p < 0.05;
            halves += found.tests[MEDEA_TEST_ANDERSON_DARLING].p < 0.5;
        }
        for (int test = 0; test < MEDEA_TEST_COUNT; test++)
            assert_near(alarms[test] / ROUNDS, 0.05, 0.027);
        assert_near(halves / ROUNDS, 0.5, 0.06);
    }
}

static void the_unit_and_origin_do_not_matter(void **state)
{
    (void)state;
    const double scales[] = {1, 1e-300, 1e300, 1}, origins[] = {0, 0, 0, 1e15};
    for (size_t i = 0; i < MEDEA_COUNT(scales); i++) {
        double values[] = {1, 2, 4, 3, 7, 8};
        for (size_t j = 0; j < MEDEA_COUNT(values); j++)
            values[j] = origins[i] + scales[i] * values[j];
        const medea_difference found = compare(values, 3, values + 3, 3);
        assert_close(found.tests[MEDEA_TEST_WELCH].statistic, -11 / sqrt(28), 1e-12);
        assert_close(found.wasserstein, scales[i] * 11 / 3, 1e-12);
        assert_close(found.cliffs_delta, -7.0 / 9, 1e-15);
    }
}

static void equal_constants_do_not_differ(void **state)
{
    (void)state;
    static double zeros[3000];
    for (size_t count = 1; count <= 1000; count *= 10) {
        const medea_difference found = compare(zeros, count, zeros, 2 * count);
        for (int test = 0; test < MEDEA_TEST_WELCH; test++)
            assert_close(found.tests[test].p, 1, 1e-12);
        assert_true(isnan(found.tests[MEDEA_TEST_WELCH].p));
        assert_near(found.wasserstein + fabs(found.cliffs_delta), 0, 0);
    }
}

static void the_interval_covers_the_true_ratio_of_medians(void **state)
{
    (void)state;
    enum { ROUNDS = 150 };
    uint64_t seed = 3;
    double covered = 0, a[30], b[41];
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < 41; i++) {
            a[i % 30] = exp(test_normal(&seed));
            b[i] = 1.5 * exp(test_normal(&seed));
        }
        medea_sort(a, 30);
        medea_sort(b, 41);
        const medea_median_ratio found = medea_medians_compare(
            (medea_sorted_sample){b, 41}, (medea_sorted_sample){a, 30}, (uint64_t)round);
        assert_close(found.ratio, b[20] / ((a[14] + a[15]) / 2), 1e-14);
        covered += found.low <= 1.5 && 1.5 <= found.high;
    }
    assert_near(covered / ROUNDS, 0.95, 0.045);
}

/* Reference: R's p.adjust(method = "holm"). */
static void holm_agrees_with_r(void **state)
{
    (void)state;
    double p[] = {0.01, 0.04, NAN, 0.03, 0.005, 0.6};
    const double adjusted[] = {0.04, 0.09, NAN, 0.09, 0.025, 0.6};
    assert_ok(medea_holm_adjust(p, 6, &test_error));
    for (size_t i = 0; i < 6; i++)
        assert_true(isnan(adjusted[i]) ? isnan(p[i]) : fabs(p[i] - adjusted[i]) < 1e-15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tests_agree_with_r),
        cmocka_unit_test(exact_p_values_count_every_division),
        cmocka_unit_test(large_samples_raise_false_alarms_at_the_stated_rate),
        cmocka_unit_test(the_unit_and_origin_do_not_matter),
        cmocka_unit_test(equal_constants_do_not_differ),
        cmocka_unit_test(the_interval_covers_the_true_ratio_of_medians),
        cmocka_unit_test(holm_agrees_with_r)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
