#include "check.h"
#include "stats/scaling/json.h"
#include <gsl/gsl_fit.h>

static const char *const names[] = {"p", "n", "t"};
static medea_scaling_point points[200];
static medea_scaling_model model;

static const char *formula(void)
{
    medea_text text = {0};
    medea_scaling_describe(&model, names, &text);
    const char *copy = test_format("%s", medea_text_string(&text));
    medea_text_release(&text);
    return copy;
}

/* Fits VALUE on a grid of p = 2, 4, 8..., n = 10, 20... and t = 1, 2... */
#define FIT(parameters, levels, VALUE)                                                             \
    do {                                                                                           \
        const int count = (int)pow(levels, parameters);                                            \
        for (int i = 0; i < count; i++) {                                                          \
            const int second = i / (levels) % (levels), third = i / (levels) / (levels);           \
            const double p = 2 << i % (levels), n = 10 * (second + 1), t = third + 1;              \
            points[i] = (medea_scaling_point){{p, n, t}, VALUE};                                   \
        }                                                                                          \
        assert_ok(medea_scaling_fit(points, (size_t)count, parameters, &model, &test_error));      \
    } while (0)

#define assert_found(parameters, levels, VALUE, text)                                              \
    do {                                                                                           \
        FIT(parameters, levels, VALUE);                                                            \
        assert_string_equal(formula(), text);                                                      \
    } while (0)

static void exact_formulas_of_one_parameter_are_found(void **state)
{
    (void)state;
    assert_found(1, 5, 7, "7");
    assert_found(1, 5, 0, "0");
    assert_found(1, 3, p * p, "p^2");
    assert_found(1, 5, 10 + 90 / p, "10 + 90 / p");
    assert_found(1, 5, p - 2, "p - 2");
    assert_found(1, 5, 1e-9 * cbrt(p) * log2(p), "1e-09 * p^(1/3) * log2(p)");
    assert_found(1, 5, 1 + 100 / p + 2 * log2(p), "1 + 100 / p + 2 * log2(p)");
    assert_found(1, 6, 500 / p + pow(p, 1.75), "500 / p + p^(7/4)");
    assert_found(1, 7, p < 20 ? 3 * p : 500 + p, "3 * p for p <= 16; 500 + p for p >= 32");
    const medea_scaling_estimate between = medea_scaling_predict(&model, (double[]){20});
    assert_close(between.low, 60, 1e-6);
    assert_close(between.high, 520, 1e-6);
}

static void exact_formulas_of_several_parameters_are_found(void **state)
{
    (void)state;
    assert_found(2, 5, 3 + n * n * n / p, "3 + n^3 / p");
    assert_found(2, 5, 2 * n * n / p + 5 * log2(p), "5 * log2(p) + 2 * n^2 / p");
    assert_found(2, 5, 1 + 4 * sqrt(p) + n * log2(n), "1 + 4 * p^(1/2) + n * log2(n)");
    assert_found(2, 5, 6 + n, "6 + n");
    assert_found(3, 5, 9 + n * n / p / t, "9 + n^2 / p / t");
    assert_found(3, 5, 2 * p + 3 * n * t * t, "2 * p + 3 * n * t^2");
}

/* With one form beyond doubt, all is weighted linear regression. */
static void coefficients_and_error_agree_with_gsl(void **state)
{
    (void)state;
    uint64_t seed = 3;
    FIT(1, 10, (50 + 2 * p) * (1 + 0.001 * test_normal(&seed)));
    double x[10], y[10], weights[10], error = 0, fit[6];
    for (int out = 0; out <= 10; out++) {
        for (int i = 0; i < 10; i++) {
            x[i] = points[i].at[0];
            y[i] = points[i].value;
            weights[i] = i == out ? 0 : 1 / y[i] / y[i];
        }
        gsl_fit_wlinear(x, 1, weights, 1, y, 1, 10, fit, fit + 1, fit + 2, fit + 3, fit + 4,
                        fit + 5);
        error += out < 10 ? fabs((fit[0] + fit[1] * x[out]) / y[out] - 1) / 10 : 0;
    }
    assert_close(medea_scaling_value(&model, (double[]){5000}), fit[0] + 5000 * fit[1], 1e-10);
    assert_close(model.error, error, 1e-8);
}

/* More than nine in ten, since the interval also allows for straying, which these costs lack. */
static void intervals_cover_formulas_and_stay_narrow(void **state)
{
    (void)state;
    enum { TRIALS = 400 };
    uint64_t seed = 1;
    double covered = 0, narrow = 0, error = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const double constant = 1 + 99 * test_uniform(&seed), power = 0.5 * (1 + trial % 4);
        for (int i = 0; i < 25; i++) {
            const double p = 4 << i % 5;
            points[i] = (medea_scaling_point){
                {p}, (constant + 30 * pow(p, power)) * (1 + 0.03 * test_normal(&seed))};
        }
        assert_ok(medea_scaling_fit(points, 25, 1, &model, &test_error));
        const double truth = constant + 30 * pow(256, power);
        const medea_scaling_estimate estimate = medea_scaling_predict(&model, (double[]){256});
        covered += estimate.low <= truth && truth <= estimate.high;
        narrow += estimate.high - estimate.low < 0.2 * truth;
        error += fabs(estimate.value / truth - 1) / TRIALS;
    }
    assert_near(covered / TRIALS, 0.94, 0.05);
    assert_true(narrow / TRIALS > 0.5);
    assert_true(error < 0.022);
}

static void noise_is_no_change_of_regime(void **state)
{
    (void)state;
    uint64_t seed = 2;
    int changes = 0;
    for (int trial = 0; trial < 100; trial++) {
        FIT(1, 8, (10 + 3 * p) * (1 + 0.05 * test_normal(&seed)));
        changes += model.regime_count > 1;
    }
    assert_true(changes <= 3);
}

/* No formula has the shape of a slow wave, and its misses at neighbouring points go together. */
static void a_formula_that_strays_gets_a_wider_interval(void **state)
{
    (void)state;
    FIT(2, 5, n * p * (1 + 0.1 * sin(2.5 * log(p))));
    assert_true(model.drifts[0].up + model.drifts[0].down > 0.02);
    const double far = 4 * model.drifts[0].to, truth = 30 * far * (1 + 0.1 * sin(2.5 * log(far)));
    const medea_scaling_estimate estimate = medea_scaling_predict(&model, (double[]){far, 30});
    assert_true(estimate.low < truth && truth < estimate.high);
    FIT(2, 5, n * p);
    assert_near(model.drifts[0].up + model.drifts[0].down, 0, 0);
}

/* How many of 100 costs without a formula are inside their intervals. Both kinds look like a
 * formula within the data: one levels off beyond it, and the other takes off. */
static int count_covered(double noise)
{
    uint64_t seed = 8;
    int covered = 0;
    for (int trial = 0; trial < 100; trial++) {
        const double half = 10 + 100 * test_uniform(&seed);
        double costs[7];
        for (int i = 0; i < 7; i++) {
            const double p = 4 << i;
            costs[i] = trial % 2 ? 1 + 10 * p / (p + half) : half + pow(p, 1.3) + p * p / half;
        }
        for (int i = 0; i < 25; i++)
            points[i] = (medea_scaling_point){{4 << i % 5},
                                              costs[i % 5] * (1 + noise * test_normal(&seed))};
        assert_ok(medea_scaling_fit(points, 25, 1, &model, &test_error));
        const medea_scaling_estimate near = medea_scaling_predict(&model, (double[]){80}),
                                     far = medea_scaling_predict(&model, (double[]){256});
        covered += far.low <= costs[6] && costs[6] <= far.high;
        assert_true(near.high * far.low <= far.high * near.low);
    }
    return covered;
}

static void intervals_allow_for_costs_without_a_formula(void **state)
{
    (void)state;
    assert_in_range(count_covered(0.003), 80, 100);
    assert_in_range(count_covered(0.03), 80, 100);
}

static void what_cannot_be_known_is_refused(void **state)
{
    (void)state;
    FIT(1, 4, log2(p));
    assert_true(isnan(medea_scaling_predict(&model, (double[]){0}).value));
    assert_fails(medea_scaling_fit(points, 2, 1, &model, &test_error), "3 or more");
    assert_ok(medea_scaling_fit(points, 4, 2, &model, &test_error)); /* n is always 10 */
    assert_string_equal(formula(), "log2(p)");
    points[1].value = NAN;
    assert_fails(medea_scaling_fit(points, 4, 1, &model, &test_error), "not finite");
}

static void a_model_reads_back_exactly(void **state)
{
    (void)state;
    uint64_t seed = 5;
    FIT(2, 4, (3 + n * n / p) * (1 + 0.05 * test_normal(&seed)));
    medea_json_writer json = {0};
    medea_scaling_write(&model, names, &json, NULL);
    const yajl_val tree = yajl_tree_parse(medea_text_string(&json.text), NULL, 0);
    const medea_scaling_estimate before = medea_scaling_predict(&model, (double[]){64, 100});
    assert_fails(medea_scaling_read(tree, names, 1, &model, &test_error), "\"parameter\"");
    assert_fails(medea_scaling_read(NULL, names, 1, &model, &test_error), "\"regimes\"");
    assert_ok(medea_scaling_read(tree, (const char *[]){"n", "p"}, 2, &model, &test_error));
    const medea_scaling_estimate after = medea_scaling_predict(&model, (double[]){100, 64});
    assert_near(after.value, before.value, 0);
    assert_near(after.low, before.low, 0);
    assert_near(after.high, before.high, 0);
    yajl_tree_free(tree);
    medea_text_release(&json.text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_formulas_of_one_parameter_are_found),
        cmocka_unit_test(exact_formulas_of_several_parameters_are_found),
        cmocka_unit_test(coefficients_and_error_agree_with_gsl),
        cmocka_unit_test(intervals_cover_formulas_and_stay_narrow),
        cmocka_unit_test(noise_is_no_change_of_regime),
        cmocka_unit_test(a_formula_that_strays_gets_a_wider_interval),
        cmocka_unit_test(intervals_allow_for_costs_without_a_formula),
        cmocka_unit_test(what_cannot_be_known_is_refused),
        cmocka_unit_test(a_model_reads_back_exactly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
