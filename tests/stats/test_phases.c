/* Phases of series whose states are planted. */
#include "check.h"
#include "stats/dynamics/phases.h"

enum { MOST = 30000 };

static double first[MOST], second[MOST];

static size_t count_stretches(size_t length, double unit, size_t *phases)
{
    medea_pool pool = {0};
    medea_phasing found;
    const medea_phase_series series[] = {{first, unit}, {second, unit}};
    assert_true(medea_phases_find(series, 2, length, &pool, &found));
    size_t stretches = 1;
    for (size_t t = 1; t < length; t++)
        stretches += found.labels[t] != found.labels[t - 1];
    *phases = found.count;
    medea_pool_release(&pool);
    return stretches;
}

static void a_state_that_comes_back_is_one_phase(void **state)
{
    (void)state;
    for (size_t length = 30; length <= MOST; length *= 10) {
        uint64_t seed = length;
        for (size_t t = 0; t < length; t++) {
            const bool is_busy = 3 * t / length == 1;
            first[t] = t % 17 == 5 ? NAN : (is_busy ? 90 : 3) + 3 * exp(0.7 * test_normal(&seed));
            second[t] = t % 11 == 3 ? 100 : test_normal(&seed); /* a daemon wakes */
        }
        size_t phases;
        assert_int_equal(count_stretches(length, 20, &phases), 3);
        assert_int_equal(phases, 2);
    }
}

static void a_small_difference_is_no_phase(void **state)
{
    (void)state;
    size_t phases;
    for (size_t t = 0; t < 200; t++) {
        first[t] = t < 100 ? 50 : 52;
        second[t] = 1;
    }
    assert_int_equal(count_stretches(200, 10, &phases), 1);
    assert_int_equal(count_stretches(200, 1, &phases), 2);
}

static void noise_has_one_phase_however_large(void **state)
{
    (void)state;
    size_t alarms = 0, phases;
    for (uint64_t trial = 1; trial <= 100; trial++) {
        uint64_t seed = trial;
        for (size_t t = 0; t < 200; t++) {
            first[t] = (t ? 0.6 * first[t - 1] : 0) + 20 * test_normal(&seed);
            second[t] = 50 * (test_uniform(&seed) < 0.5);
        }
        alarms += count_stretches(200, 1, &phases) > 1;
    }
    assert_true(alarms <= 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_state_that_comes_back_is_one_phase),
        cmocka_unit_test(a_small_difference_is_no_phase),
        cmocka_unit_test(noise_has_one_phase_however_large),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
