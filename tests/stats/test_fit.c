/* The fitting engine against plain sums, closed forms and samples of known origin. */
#include "base/memory.h"
#include "base/sort.h"
#include "check.h"
#include "stats/fit/copula.h"
#include "stats/fit/fit.h"
#include "stats/fit/likelihood.h"
#include "stats/fit/marginal.h"
#include "stats/fit/special.h"
#include "stats/random.h"

enum { SIZE = 5000 };

static double values[SIZE];

static const struct {
    const char *name;
    double parameters[5];
} truths[] = {{"exponential", {0.2}},
              {"gamma", {0.4, 30}},
              {"weibull", {1.7, 250}},
              {"lognormal", {-9, 1.5}},
              {"normal", {-3, 0.5}},
              {"loglogistic", {2.5, 1e6}},
              {"pareto", {4, 1.3}},
              {"erlang", {3, 0.5}},
              {"uniform", {-2, 7}},
              {"hyperexponential2", {0.7, 2, 0.05}},
              {"lognormal_mixture2", {0.3, 1, 0.5, 4, 0.8}},
              {"hypererlang2", {0.6, 2, 4, 5, 0.25}},
              {"poisson", {6.5}},
              {"geometric", {0.2}},
              {"negative_binomial", {2, 15}}};

static medea_candidate named(const char *name)
{
    medea_candidate candidate;
    assert_true(medea_candidate_named(name, &candidate));
    return candidate;
}

static medea_distribution draw_truth(size_t index, size_t count, uint64_t seed)
{
    const medea_candidate candidate = named(truths[index].name);
    medea_distribution truth = {candidate.family, .components = MEDEA_MAX(candidate.components, 1)};
    for (size_t i = 0; i < medea_parameter_count(&truth); i++)
        medea_parameter_set(&truth, i, truths[index].parameters[i]);
    assert_true(medea_distribution_prepare(&truth));
    medea_random random;
    gsl_rng *generator = medea_random_start(&random, seed, index);
    for (size_t i = 0; i < count; i++)
        values[i] = medea_distribution_draw(&truth, generator);
    medea_sort(values, count);
    return truth;
}

/* Of values[0..count), with those from `observed` on censored. `bounds` may be NULL. */
static medea_fitted fit(const char *name, size_t observed, size_t count, medea_bounds *bounds)
{
    medea_sample sample;
    assert_ok(medea_sample_init(&sample, values, observed, values + observed, count - observed,
                                MEDEA_DETAIL_FULL, &test_error));
    const medea_fitted fitted = medea_fit_sample(named(name), &sample, false);
    if (bounds && !fitted.failure)
        medea_likelihood_intervals(&fitted.distribution, &sample.fine, bounds);
    medea_sample_release(&sample);
    return fitted;
}

static void assert_recovered(const medea_fitted *fitted, size_t index, double tolerance)
{
    if (fitted->failure)
        fail_now("%s: %s", truths[index].name, fitted->failure);
    for (size_t i = 0; i < medea_parameter_count(&fitted->distribution); i++)
        assert_close(medea_parameter_value(&fitted->distribution, i), truths[index].parameters[i],
                     tolerance);
}

static void every_family_recovers_its_parameters(void **state)
{
    (void)state;
    for (size_t index = 0; index < MEDEA_COUNT(truths); index++) {
        draw_truth(index, SIZE, 1);
        const medea_fitted fitted = fit(truths[index].name, SIZE, SIZE, NULL);
        assert_recovered(&fitted, index, 0.1);
        assert_true(fitted.ks < 0.02);
    }
    assert_null(medea_family_at(MEDEA_COUNT(truths))); /* so none is untested */
}

static void condensed_sums_equal_plain_ones(void **state)
{
    (void)state;
    for (size_t index = 0; index < MEDEA_COUNT(truths); index++) {
        draw_truth(index, SIZE, 2);
        const medea_fitted fitted = fit(truths[index].name, SIZE, SIZE, NULL);
        const medea_distribution *found = &fitted.distribution;
        double loglik = 0, ks = 0, ad = -SIZE;
        for (size_t i = 0; i < SIZE; i++) {
            const double below = medea_distribution_cdf(found, values[i]), rank = (double)i;
            loglik += log(medea_distribution_density(found, values[i]));
            ks = fmax(ks, fmax((rank + 1) / SIZE - below, below - rank / SIZE));
            ad -= (2 * rank + 1) / SIZE *
                  log(below * medea_distribution_survival(found, values[SIZE - 1 - i]));
        }
        assert_near(fitted.loglik, loglik, 1e-4);
        if (found->family->support != MEDEA_SUPPORT_COUNTS)
            assert_close(fitted.ks, ks, 1e-12);
        if (!isnan(fitted.ad))
            assert_near(fitted.ad, ad, 1e-3);
    }
}

static size_t censor_above(double limit)
{
    const size_t observed = medea_count_below(values, SIZE, limit);
    for (size_t i = observed; i < SIZE; i++)
        values[i] = limit;
    return observed;
}

static void censored_samples_recover_the_uncut_distribution(void **state)
{
    (void)state;
    for (size_t index = 0; index < MEDEA_COUNT(truths); index++) {
        const medea_distribution truth = draw_truth(index, SIZE, 3);
        const size_t observed = censor_above(values[SIZE * 9 / 10]);
        const medea_fitted fitted = fit(truths[index].name, observed, SIZE, NULL);
        if (truth.family == &medea_uniform || truth.family->support == MEDEA_SUPPORT_COUNTS)
            assert_contains(fitted.failure, "censored");
        else
            assert_recovered(&fitted, index, 0.12);
    }
}

static void a_censored_rate_is_events_over_time(void **state)
{
    (void)state;
    draw_truth(0, SIZE, 4);
    const size_t observed = censor_above(4);
    double time = 0;
    for (size_t i = 0; i < SIZE; i++)
        time += values[i];
    medea_bounds bounds[1];
    const double rate =
        fit("exponential", observed, SIZE, bounds).distribution.members->parameters[0];
    assert_close(rate, (double)observed / time, 1e-6);
    assert_close(bounds->high, rate * exp(MEDEA_Z_95 / sqrt((double)observed)), 1e-5);
}

static void intervals_hold_the_truth_95_times_in_100(void **state)
{
    (void)state;
    enum { TRIALS = 200, COUNT = 100, PLAIN_FAMILIES = 7 };
    for (size_t index = 1; index < PLAIN_FAMILIES; index++) {
        size_t held = 0;
        for (uint64_t trial = 0; trial < TRIALS; trial++) {
            medea_bounds bounds[2] = {0};
            draw_truth(index, COUNT, 100 + trial);
            fit(truths[index].name, COUNT, COUNT, bounds);
            for (size_t i = 0; i < 2; i++)
                held += bounds[i].low <= truths[index].parameters[i] &&
                        truths[index].parameters[i] <= bounds[i].high;
        }
        assert_near((double)held / (2 * TRIALS), 0.95, 0.04);
    }
}

static void bootstrap_p_values_are_even_under_the_truth(void **state)
{
    (void)state;
    enum { TRIALS = 60, COUNT = 30, WEIBULL = 2 };
    double sum = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        draw_truth(WEIBULL, COUNT, 500 + trial);
        medea_fitted fitted = fit("weibull", COUNT, COUNT, NULL);
        assert_ok(medea_fit_bootstrap(&fitted, COUNT, 39, trial, &test_error));
        sum += fitted.p;
    }
    assert_near(sum / TRIALS, 0.5, 0.12); /* the plain test's mean is near 0.8 */
}

static void bic_counts_the_components(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (size_t i = 0; i < SIZE; i++)
        values[i] = exp(3 * (double)(i % 4) + 0.5 * test_normal(&seed));
    medea_sort(values, SIZE);
    assert_int_equal(fit("lognormal_mixture", SIZE, SIZE, NULL).distribution.components, 4);
}

static void no_component_collapses_onto_a_tie(void **state)
{
    (void)state;
    uint64_t seed = 6;
    for (size_t tied = 100; tied < SIZE; tied *= 6) {
        for (size_t i = 0; i < SIZE; i++)
            values[i] = i < tied ? 3600 : exp(7 + test_normal(&seed));
        medea_sort(values, SIZE);
        const medea_fitted fitted = fit("lognormal_mixture2", SIZE, SIZE, NULL);
        const medea_member *members = fitted.distribution.members;
        if (fitted.failure)
            assert_contains(fitted.failure, "tied");
        else
            assert_true(fmin(members[0].parameters[1], members[1].parameters[1]) > 0.05);
    }
}

/* GSL 2.7 gives 0.17691 here. */
static void the_gamma_function_is_right_at_huge_shapes(void **state)
{
    (void)state;
    assert_near(exp(medea_gamma_tails(900000, 899100).below), 0.17140, 1e-5);
}

static void a_marginal_follows_ties_and_the_rest(void **state)
{
    (void)state;
    static double copy[SIZE];
    static medea_marginal marginal;
    uint64_t seed = 7;
    for (size_t i = 0; i < SIZE; i++)
        values[i] = i % 10 == 0 ? 0 : i % 10 < 3 ? 60 : exp(4 + test_normal(&seed));
    medea_sort(values, SIZE);
    memcpy(copy, values, sizeof copy);
    assert_ok(medea_marginal_fit(copy, SIZE, SIZE / 4, &marginal, &test_error));
    assert_int_equal(marginal.atom_count, 2);
    assert_close(marginal.missing, 0.2, 1e-12);
    assert_ptr_equal(marginal.rest.family, &medea_lognormal);
    for (int percent = 1; percent < 100; percent++) {
        const double share = percent / 100.0, value = medea_marginal_quantile(&marginal, share);
        assert_true((double)medea_count_below(values, SIZE, value) / SIZE < share + 0.02);
        assert_true((double)medea_count_up_to(values, SIZE, value) / SIZE > share - 0.02);
    }
}

/* Normal scores of correlation r give ranks (6 / pi) asin(r / 2), and signs (2 / pi) asin(r). */
static void score_correlations_follow_the_closed_forms(void **state)
{
    (void)state;
    for (size_t i = 0; i < SIZE; i++)
        values[i] = (double)i;
    const medea_hermite_shape ranks = medea_shape_of(values, SIZE);
    for (size_t i = 0; i < SIZE; i++)
        values[i] = i >= SIZE / 2;
    const medea_hermite_shape signs = medea_shape_of(values, SIZE);
    for (int tenths = -8; tenths <= 8; tenths += 4) {
        const double r = tenths / 10.0;
        assert_near(medea_score_correlation(&ranks, &ranks, 6 / M_PI * asin(r / 2)), r, 1e-3);
        assert_near(medea_score_correlation(&signs, &signs, 2 / M_PI * asin(r)), r, 1e-3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_family_recovers_its_parameters),
        cmocka_unit_test(condensed_sums_equal_plain_ones),
        cmocka_unit_test(censored_samples_recover_the_uncut_distribution),
        cmocka_unit_test(a_censored_rate_is_events_over_time),
        cmocka_unit_test(intervals_hold_the_truth_95_times_in_100),
        cmocka_unit_test(bootstrap_p_values_are_even_under_the_truth),
        cmocka_unit_test(bic_counts_the_components),
        cmocka_unit_test(no_component_collapses_onto_a_tie),
        cmocka_unit_test(the_gamma_function_is_right_at_huge_shapes),
        cmocka_unit_test(a_marginal_follows_ties_and_the_rest),
        cmocka_unit_test(score_correlations_follow_the_closed_forms)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
