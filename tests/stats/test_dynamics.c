/* The behaviour of plain series: against slow plain versions, planted answers and steady noise. */
#include "check.h"
#include "stats/dynamics/behaviour.h"
#include "stats/dynamics/scales.h"
#include "stats/dynamics/segment.h"

enum { COUNT = 400 };

static double values[COUNT];

static void fill_with_noise(uint64_t seed)
{
    for (size_t t = 0; t < COUNT; t++)
        values[t] = 100 + test_normal(&seed);
}

static medea_behaviour behaviour_of(size_t count)
{
    medea_behaviour found;
    assert_true(medea_behaviour_find(values, count, 1, &found));
    return found;
}

/* The weightiest property of a kind, which there must be. */
static medea_property property_of(medea_property_kind kind)
{
    medea_behaviour found = behaviour_of(COUNT);
    medea_property best = {.area = -1};
    for (size_t i = 0; i < found.property_count; i++)
        if (found.properties[i].kind == kind && found.properties[i].area > best.area)
            best = found.properties[i];
    medea_behaviour_release(&found);
    assert_true(best.area >= 0);
    return best;
}

static size_t count_changes(size_t count)
{
    medea_behaviour found = behaviour_of(count);
    const size_t changes = found.change_count;
    medea_behaviour_release(&found);
    return changes;
}

static double plain_cost(size_t from, size_t to, double slope_penalty)
{
    double mean = 0, squares = 0, moment = 0, spread = 0;
    for (size_t t = from; t < to; t++)
        mean += values[t] / (double)(to - from);
    for (size_t t = from; t < to; t++) {
        const double x = (double)t - (double)(from + to - 1) / 2;
        squares += (values[t] - mean) * (values[t] - mean);
        moment += x * (values[t] - mean);
        spread += x * x;
    }
    return to - from < MEDEA_SHORTEST_LINE
               ? squares
               : fmin(squares, squares - moment * moment / spread + slope_penalty);
}

static void segmentation_is_as_good_as_trying_everything(void **state)
{
    (void)state;
    enum { LENGTH = 90, SHORTEST = 3 };
    const medea_penalty penalty = {6, 3};
    for (uint64_t round = 1; round <= 20; round++) {
        uint64_t seed = round;
        double best[LENGTH + 1] = {0}, cost = 0;
        for (size_t t = 0; t < LENGTH; t++)
            values[t] = (t ? values[t - 1] : 0) + test_normal(&seed);
        for (size_t to = 1; to <= LENGTH; to++) {
            best[to] = INFINITY;
            for (size_t from = 0; from + SHORTEST <= to; from++)
                best[to] = fmin(best[to],
                                best[from] + penalty.change + plain_cost(from, to, penalty.slope));
        }
        medea_pool pool = {0};
        medea_line_sums lines;
        medea_segmenter segmenter;
        assert_true(medea_lines_start(&lines, values, LENGTH, &pool));
        assert_true(medea_segmenter_start(&segmenter, &lines, SHORTEST, penalty, &pool));
        medea_segment(&segmenter, penalty);
        for (size_t i = 0; i < segmenter.count; i++)
            cost += penalty.change + plain_cost(segmenter.stretches[i].from,
                                                segmenter.stretches[i].to, penalty.slope);
        assert_close(cost, best[LENGTH], 1e-9);
        medea_pool_release(&pool);
    }
}

static void steps_are_placed_and_priced(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        const size_t at = 20 + 17 * seed;
        fill_with_noise(seed);
        for (size_t t = at; t < COUNT; t++)
            values[t] += 6;
        const medea_property step = property_of(MEDEA_PROPERTY_STEP);
        assert_near((double)step.from, (double)at, 1);
        assert_close(step.excess, 6 * (double)(COUNT - at), 0.12);
        assert_true(step.confidence > 0.999);
    }
}

static void a_step_lasts_until_the_level_is_back(void **state)
{
    (void)state;
    for (size_t t = 0; t < COUNT; t++)
        values[t] = 1e-200 * (t >= 100 && t < 250 ? 3 : 2);
    const medea_property step = property_of(MEDEA_PROPERTY_STEP);
    assert_int_equal(step.from, 100);
    assert_int_equal(step.to, 249);
    assert_close(step.excess, 150e-200, 1e-9);
    assert_int_equal(count_changes(COUNT), 2);
}

static void a_step_is_found_on_a_curve_and_across_gaps(void **state)
{
    (void)state;
    fill_with_noise(3);
    for (size_t t = 0; t < COUNT; t++)
        values[t] += t % 7 == 3 ? NAN : pow((double)t / 40, 2) + 12 * (t >= 250);
    assert_int_equal(property_of(MEDEA_PROPERTY_STEP).from, 250);
}

static void a_trend_costs_the_area_above_its_start(void **state)
{
    (void)state;
    fill_with_noise(4);
    for (size_t t = 200; t < COUNT; t++)
        values[t] += 0.1 * (double)(t - 200);
    const medea_property trend = property_of(MEDEA_PROPERTY_TREND);
    assert_near((double)trend.from, 200, 8);
    assert_int_equal(trend.to, COUNT - 1);
    assert_close(trend.excess, 20.0 * 200 / 2, 0.08);
}

static void a_smooth_curve_is_a_trend_among_many_series(void **state)
{
    (void)state;
    medea_behaviour found;
    for (size_t t = 0; t < 200; t++)
        values[t] = 1 / (double)(t + 1);
    assert_true(medea_behaviour_find(values, 200, 30, &found));
    assert_true(found.property_count > 0 && found.properties->kind == MEDEA_PROPERTY_TREND);
    medea_behaviour_release(&found);
}

static void peaks_are_no_changes(void **state)
{
    (void)state;
    fill_with_noise(5);
    values[123] += 15;
    values[124] += 15;
    const medea_property peak = property_of(MEDEA_PROPERTY_PEAK);
    assert_int_equal(peak.from, 123);
    assert_int_equal(peak.to, 124);
    assert_near(peak.excess, 30, 5);
    assert_int_equal(count_changes(COUNT), 0);
}

static void periods_of_waves_and_spikes_are_found_beside_a_step(void **state)
{
    (void)state;
    static const double periods[] = {7.5, 23.4, 60, 2, 5, 20, 80};
    for (size_t i = 0; i < MEDEA_COUNT(periods); i++) {
        fill_with_noise(i + 1);
        for (size_t t = 0; t < COUNT; t++)
            values[t] += 6 * (t >= 290) + (i < 3 ? 2 * sin(2 * M_PI * (double)t / periods[i])
                                                 : 20 * (t % (size_t)periods[i] == 1));
        assert_close(property_of(MEDEA_PROPERTY_PERIODIC).period, periods[i], 0.015);
        assert_near((double)property_of(MEDEA_PROPERTY_STEP).from, 290, 1);
        assert_int_equal(count_changes(COUNT), 1);
    }
}

static void a_period_has_its_range(void **state)
{
    (void)state;
    fill_with_noise(9);
    for (size_t t = 160; t < COUNT; t += 10)
        values[t] += 12;
    const medea_property period = property_of(MEDEA_PROPERTY_PERIODIC);
    assert_int_equal(period.from, 160);
    assert_close(period.excess, 24 * 12, 0.15);
    assert_int_equal(count_changes(COUNT), 0);
}

static void three_clean_cycles_are_steps_without_a_false_period(void **state)
{
    (void)state;
    fill_with_noise(10);
    for (size_t t = 0; t < 300; t++)
        values[t] += t / 50 % 2 ? 80 : 0;
    medea_behaviour found = behaviour_of(300);
    assert_int_equal(found.change_count, 5);
    for (size_t i = 0; i < found.property_count; i++)
        assert_int_equal(found.properties[i].kind, MEDEA_PROPERTY_STEP);
    medea_behaviour_release(&found);
}

static void variability_changes(void **state)
{
    (void)state;
    uint64_t seed = 6;
    for (size_t t = 0; t < COUNT; t++)
        values[t] = 100 + (t < 220 ? 1 : 4) * test_normal(&seed);
    const medea_property change = property_of(MEDEA_PROPERTY_VARIABILITY);
    assert_near((double)change.from, 220, 10);
    assert_close(change.after / change.before, 4, 0.25);
}

static double steady(int kind, double *memory, uint64_t *seed)
{
    *memory = (kind == 4 ? 0.5 : kind == 7 ? 0.8 : 0.9) * *memory + test_normal(seed);
    switch (kind) {
    case 0:
        return test_normal(seed);
    case 1:
        return exp(test_normal(seed));
    case 2:
        return pow(1 - test_uniform(seed), -1 / 1.5);
    case 3:
        return test_uniform(seed) < 0.1;
    case 6:
        return *memory + 2 * test_normal(seed);
    case 7: /* bursts */
        return *memory * *memory;
    default:
        return *memory;
    }
}

static void steady_noise_seldom_has_a_change(void **state)
{
    (void)state;
    enum { ROUNDS = 100 };
    for (int kind = 0; kind < 8; kind++) {
        uint64_t seed = 100 + (uint64_t)kind;
        size_t alarms = 0;
        double memory = 0;
        for (int round = 0; round < ROUNDS; round++) {
            for (size_t t = 0; t < COUNT; t++)
                values[t] = steady(kind, &memory, &seed);
            alarms += count_changes(COUNT) > 0;
        }
        if (alarms > ROUNDS / 20)
            fail_now("noise of kind %d has changes in %zu of %d series", kind, alarms, ROUNDS);
    }
}

static void short_correlated_noise_seldom_has_a_change(void **state)
{
    (void)state;
    enum { ROUNDS = 1000 };
    const double correlation = 0.85;
    uint64_t seed = 11;
    for (size_t count = 40; count <= 80; count += 20) {
        size_t alarms = 0;
        for (size_t round = 0; round < ROUNDS; round++) {
            values[0] = test_normal(&seed) / sqrt(1 - correlation * correlation);
            for (size_t t = 1; t < count; t++)
                values[t] = correlation * values[t - 1] + test_normal(&seed);
            alarms += count_changes(count) > 0;
        }
        assert_in_range(alarms, 0, ROUNDS * 8 / 100);
    }
}

static void a_step_that_takes_a_few_values_is_one_change(void **state)
{
    (void)state;
    for (size_t width = 1; width <= 6; width++) {
        fill_with_noise(width);
        for (size_t t = 200; t < COUNT; t++)
            values[t] += 500 * fmin((double)(t - 199) / (double)width, 1);
        medea_behaviour found = behaviour_of(COUNT);
        assert_int_equal(found.change_count, 1);
        assert_int_equal(found.property_count, 1);
        assert_close(found.properties->after - found.properties->before, 500, 0.02);
        medea_behaviour_release(&found);
    }
}

static void assert_within(double level, size_t from, size_t to)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t t = from; t < to; t++) {
        low = fmin(low, values[t]);
        high = fmax(high, values[t]);
    }
    assert_true(low <= level && level <= high);
}

static void quoted_levels_lie_within_their_data(void **state)
{
    (void)state;
    for (uint64_t round = 1; round <= 100; round++) {
        uint64_t seed = round;
        double walk = 0;
        for (size_t t = 0; t < 100; t++)
            values[t] = exp(walk += 0.3 * test_normal(&seed));
        medea_behaviour found = behaviour_of(100);
        for (const medea_property *at = found.properties;
             at < found.properties + found.property_count; at++) {
            if (at->kind != MEDEA_PROPERTY_VARIABILITY)
                assert_within(at->after, at->from, at->to + 1);
            if (at->kind == MEDEA_PROPERTY_STEP)
                assert_within(at->before, 0, at->from);
            if (at->kind == MEDEA_PROPERTY_TREND)
                assert_within(at->before, at->from, at->to + 1);
        }
        medea_behaviour_release(&found);
    }
}

static void any_series_gives_a_sound_answer(void **state)
{
    (void)state;
    static const double odd[] = {0, 1, NAN, INFINITY, -1e300, 1e-310, 5};
    uint64_t seed = 7;
    for (size_t round = 0; round < 600; round++) {
        const size_t count = round % 150;
        double value = 0;
        for (size_t t = 0; t < count; t++)
            values[t] = value = test_uniform(&seed) < (round % 2 ? 0.1 : 0.7)
                                    ? odd[(size_t)(test_uniform(&seed) * (double)(2 + round % 6))]
                                    : value;
        medea_behaviour found = behaviour_of(count);
        for (size_t i = 0; i < found.property_count; i++) {
            assert_true(found.properties[i].from <= found.properties[i].to &&
                        found.properties[i].to < count);
            assert_true(isfinite(found.properties[i].before) &&
                        isfinite(found.properties[i].after));
        }
        for (size_t i = 0; i < found.change_count; i++)
            assert_true(found.changes[i].index > (i ? found.changes[i - 1].index : 0) &&
                        found.changes[i].index < count);
        medea_behaviour_release(&found);
    }
}

/* As of a function that runs every 20 iterations, and gets a few samples each time. */
static void a_period_costs_no_more_than_the_series_holds(void **state)
{
    (void)state;
    for (uint64_t trial = 1; trial <= 100; trial++) {
        uint64_t seed = trial;
        double total = 0;
        for (size_t t = 0; t < COUNT; t++)
            total += values[t] = t % 20 == 19 ? floor(exp(1 + 0.7 * test_normal(&seed))) : 0;
        medea_behaviour found = behaviour_of(COUNT);
        for (size_t i = 0; i < found.property_count; i++)
            if (found.properties[i].kind == MEDEA_PROPERTY_PERIODIC)
                assert_true(found.properties[i].excess <= total * (1 + 1e-9));
        medea_behaviour_release(&found);
    }
}

static size_t count_periods(void)
{
    medea_behaviour found = behaviour_of(COUNT);
    size_t periods = 0;
    for (size_t i = 0; i < found.property_count; i++)
        periods += found.properties[i].kind == MEDEA_PROPERTY_PERIODIC;
    medea_behaviour_release(&found);
    return periods;
}

/* The samples that a function gets vary with a beat of their own. */
static void the_multiples_of_a_period_are_not_told(void **state)
{
    (void)state;
    for (uint64_t trial = 1; trial <= 50; trial++) {
        uint64_t seed = trial;
        for (size_t t = 0; t < COUNT; t++)
            values[t] = t % 10 == 9 ? round(6 + 3 * (t % 7 < 2) + test_normal(&seed)) : 0;
        assert_int_equal(count_periods(), 1);
        assert_near(property_of(MEDEA_PROPERTY_PERIODIC).period, 10, 0);
    }
}

/* By hand: the pairs have the energies 2 and 8, and their means 5 and 11 have 36. */
static void wavelet_energy_divides_the_variation(void **state)
{
    (void)state;
    medea_energies energies;
    assert_true(medea_wavelet_energies((const double[]){4, 6, 9, 13}, 4, &energies, NULL, 0));
    assert_int_equal(energies.count, 2);
    assert_close(energies.shares[0], 10.0 / 46, 1e-12);
    assert_true(medea_wavelet_energies((const double[]){4, 6, NAN, 11}, 4, &energies, NULL, 0));
    assert_close(energies.shares[1], 24.0 / 26, 1e-12);
}

static void shapes_are_told(void **state)
{
    (void)state;
    medea_episode episodes[MEDEA_MOST_EPISODES];
    fill_with_noise(8);
    assert_int_equal(medea_shape_find(values, COUNT, 1, episodes), 1);
    assert_int_equal(episodes->direction, 0);
    for (size_t t = 0; t < COUNT; t++)
        values[t] += 0.1 * (double)(t < 200 ? t : 400 - t);
    size_t count = medea_shape_find(values, COUNT, 1, episodes);
    assert_true(count >= 2 && episodes->direction == 1 && episodes[count - 1].direction == -1);
    for (size_t t = 0; t < COUNT; t++)
        values[t] = pow(1 + (double)t / 100, 2);
    count = medea_shape_find(values, COUNT, 1, episodes);
    assert_true(count == 1 && episodes->direction == 1 && episodes->bend == 1);
}

/* Counts that are mostly 0, with bursts: levels are fitted to standardised values. */
static void rounding_is_no_level(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 200; seed++) {
        uint64_t random = seed;
        const size_t period = 20 + seed % 40, width = 1 + seed % 17;
        for (size_t t = 0; t < COUNT; t++)
            values[t] = (t + seed) % period < width ? round(fabs(3 * test_normal(&random))) : 0;
        medea_behaviour found = behaviour_of(COUNT);
        for (const medea_property *at = found.properties;
             at < found.properties + found.property_count; at++) {
            assert_true(at->before == 0 || fabs(at->before) > 1e-10);
            assert_true(at->after == 0 || fabs(at->after) > 1e-10);
            assert_true(fabs(at->after - at->before) > 1e-10);
        }
        medea_behaviour_release(&found);
    }
}

/* Under the noise of a real timer, which is skewed and correlated, and among 20 series. */
static void assert_always_moves(size_t count, double (*level)(double share))
{
    for (uint64_t trial = 1; trial <= 40; trial++) {
        uint64_t seed = trial;
        double noise = 0;
        for (size_t t = 0; t < count; t++) {
            noise = 0.6 * noise + 0.8 * test_normal(&seed);
            values[t] = level((double)t / (double)count) + 0.01 * exp(noise);
        }
        medea_behaviour found;
        bool moves = false;
        assert_true(medea_behaviour_find(values, count, 20, &found));
        for (const medea_property *at = found.properties;
             at < found.properties + found.property_count; at++)
            moves |= (at->kind == MEDEA_PROPERTY_STEP || at->kind == MEDEA_PROPERTY_TREND) &&
                     at->after > 2 * at->before;
        medea_behaviour_release(&found);
        assert_true(moves);
    }
}

static double late_step(double share)
{
    return share < 0.85 ? 1 : 17;
}

static double late_growth(double share)
{
    return 1 + 5 * exp(8 * (share - 1));
}

static void a_clear_rise_is_not_taken_for_a_burst(void **state)
{
    (void)state;
    assert_always_moves(30, late_step);
    assert_always_moves(80, late_step);
    assert_always_moves(100, late_growth);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_period_costs_no_more_than_the_series_holds),
        cmocka_unit_test(the_multiples_of_a_period_are_not_told),
        cmocka_unit_test(rounding_is_no_level),
        cmocka_unit_test(segmentation_is_as_good_as_trying_everything),
        cmocka_unit_test(steps_are_placed_and_priced),
        cmocka_unit_test(a_step_lasts_until_the_level_is_back),
        cmocka_unit_test(a_step_is_found_on_a_curve_and_across_gaps),
        cmocka_unit_test(a_trend_costs_the_area_above_its_start),
        cmocka_unit_test(a_smooth_curve_is_a_trend_among_many_series),
        cmocka_unit_test(peaks_are_no_changes),
        cmocka_unit_test(periods_of_waves_and_spikes_are_found_beside_a_step),
        cmocka_unit_test(a_period_has_its_range),
        cmocka_unit_test(three_clean_cycles_are_steps_without_a_false_period),
        cmocka_unit_test(variability_changes),
        cmocka_unit_test(steady_noise_seldom_has_a_change),
        cmocka_unit_test(short_correlated_noise_seldom_has_a_change),
        cmocka_unit_test(a_clear_rise_is_not_taken_for_a_burst),
        cmocka_unit_test(a_step_that_takes_a_few_values_is_one_change),
        cmocka_unit_test(quoted_levels_lie_within_their_data),
        cmocka_unit_test(any_series_gives_a_sound_answer),
        cmocka_unit_test(wavelet_energy_divides_the_variation),
        cmocka_unit_test(shapes_are_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
