#include "check.h"
#include "stats/repetitions.h"

static medea_repeated draw(size_t count, double mean, double noise, uint64_t *seed)
{
    medea_repeated values = MEDEA_NO_REPETITIONS;
    for (size_t i = 0; i < count; i++)
        medea_repeated_add(&values, mean * exp(noise * test_normal(seed)));
    return values;
}

static void moments_survive_a_large_offset(void **state)
{
    (void)state;
    medea_repeated values = MEDEA_NO_REPETITIONS;
    medea_repeated_add(&values, 1e9 + 4);
    assert_true(isnan(values.variance) && isnan(medea_repeated_margin(values)));
    medea_repeated_add(&values, 1e9 + 7);
    medea_repeated_add(&values, 1e9 + 13);
    medea_repeated_add(&values, 1e9 + 16);
    assert_close(values.mean, 1e9 + 10, 1e-15);
    assert_close(values.variance, 30, 1e-12);
}

static void intervals_cover_the_true_ratio(void **state)
{
    (void)state;
    const size_t counts[][2] = {{5, 5}, {3, 8}, {1, 6}, {10, 1}};
    uint64_t seed = 7;
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        int covered = 0;
        for (int trial = 0; trial < 4000; trial++) {
            const medea_repeated slower = draw(counts[i][0], 1.3, 0.05, &seed);
            const medea_repeated_ratio ratio =
                medea_repeated_compare(slower, draw(counts[i][1], 1, 0.05, &seed));
            covered += ratio.low <= 1.3 && 1.3 <= ratio.high;
        }
        assert_near(covered / 4000.0, 0.95, 0.02);
    }
}

static void single_runs_have_no_interval(void **state)
{
    (void)state;
    const medea_repeated_ratio ratio =
        medea_repeated_compare((medea_repeated){1, 3, NAN}, (medea_repeated){1, 2, NAN});
    assert_close(ratio.ratio, 1.5, 0);
    assert_true(isnan(ratio.low) && isnan(ratio.p));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(moments_survive_a_large_offset),
                                       cmocka_unit_test(intervals_cover_the_true_ratio),
                                       cmocka_unit_test(single_runs_have_no_interval)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
