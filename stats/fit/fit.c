#include "stats/fit/fit.h"
#include "base/progress.h"
#include "stats/fit/likelihood.h"
#include "stats/fit/mixture.h"
#include "stats/gsl_setup.h"
#include "stats/random.h"
#include <math.h>
#include <stdlib.h>

static const char *const out_of_range = "its parameters are beyond what doubles can hold";

static const char *obstacle(const medea_family *family, const medea_sample *sample)
{
    const double least = fmin(sample->values[0], sample->censored_count ? sample->censored[0] : 1);
    if (sample->fine.distinct < 2)
        return "it needs at least two different values";
    if (family->support == MEDEA_SUPPORT_POSITIVE && least <= 0)
        return "it takes only values above 0";
    if (family->support == MEDEA_SUPPORT_COUNTS && (least < 0 || !sample->whole))
        return "it takes only the whole numbers from 0 up";
    if (family->support == MEDEA_SUPPORT_COUNTS && sample->censored_count)
        return "it is not fitted to censored values";
    return NULL;
}

/* Climbs from the whole shape that is likeliest if nothing is censored to the likeliest one, in
 * strides that halve. The second parameter is a rate, and keeps the mean. */
static void climb_whole_shape(medea_distribution *best, const medea_weighted_points *points)
{
    for (double stride = ceil(best->members[0].parameters[0] / 2); stride >= 1;) {
        const double shape = best->members[0].parameters[0];
        for (int direction = -1; direction <= 1; direction += 2) {
            medea_distribution other = *best;
            other.members[0].parameters[0] += direction * stride;
            other.members[0].parameters[1] *= other.members[0].parameters[0] / shape;
            if (medea_distribution_prepare(&other) && medea_likelihood_climb(&other, points) &&
                medea_log_likelihood(&other, points) > medea_log_likelihood(best, points)) {
                *best = other;
                break;
            }
        }
        if (best->members[0].parameters[0] == shape)
            stride = floor(stride / 2);
    }
}

static const char *estimate_single(medea_distribution *distribution,
                                   const medea_weighted_points *points)
{
    const medea_family *family = distribution->family;
    const bool censored = points->observed < points->count;
    const char *failure = family->estimate(points, distribution->members[0].parameters);
    if (failure)
        return failure;
    if (!medea_distribution_prepare(distribution))
        return out_of_range;
    if ((censored || family->estimate_is_start) && !medea_likelihood_climb(distribution, points))
        return "its likelihood has no maximum";
    if (censored && family->parameter_kinds[0] == MEDEA_PARAMETER_WHOLE)
        climb_whole_shape(distribution, points);
    return NULL;
}

typedef struct {
    const medea_distribution *distribution;
    const medea_sample *sample;
    double largest;
} distance_search;

/* Notes the gaps just below and at one value, and returns the distribution function there. */
static double probe(distance_search *search, size_t index)
{
    const double value = search->sample->values[index];
    const double at = medea_distribution_cdf(search->distribution, value);
    const double before = search->distribution->family->support == MEDEA_SUPPORT_COUNTS
                              ? medea_distribution_cdf(search->distribution, value - 1)
                              : at;
    search->largest = fmax(search->largest, medea_sample_share(search->sample, index + 1) - at);
    search->largest = fmax(search->largest, before - medea_sample_share(search->sample, index));
    return at;
}

/* Both functions rise, so their values at the ends bound every gap between. */
static void search_between(distance_search *search, size_t low, double at_low, size_t high,
                           double at_high)
{
    const medea_sample *sample = search->sample;
    const double bound = fmax(medea_sample_share(sample, high) - at_low,
                              at_high - medea_sample_share(sample, low + 1));
    if (high - low < 2 || bound <= search->largest || sample->values[low] == sample->values[high])
        return;
    const size_t middle = low + (high - low) / 2;
    const double at_middle = probe(search, middle);
    search_between(search, low, at_low, middle, at_middle);
    search_between(search, middle, at_middle, high, at_high);
}

double medea_fit_distance(const medea_distribution *distribution, const medea_sample *sample)
{
    enum { MOST_STRETCHES = 32 };
    const size_t last = sample->count - 1, stretches = last < 256 ? 1 : MOST_STRETCHES;
    distance_search search = {distribution, sample, 0};
    double at[MOST_STRETCHES + 1];
    for (size_t i = 0; i <= stretches; i++)
        at[i] = probe(&search, last * i / stretches);
    for (size_t i = 0; i < stretches; i++)
        search_between(&search, last * i / stretches, at[i], last * (i + 1) / stretches, at[i + 1]);
    return search.largest;
}

/* A^2 = -n - (2 / n) sum(r log F + (n - r) log(1 - F)), where r is the rank less a half. */
static double anderson_darling(const medea_distribution *distribution,
                               const medea_weighted_points *points)
{
    if (points->observed < points->count || distribution->family->support == MEDEA_SUPPORT_COUNTS)
        return NAN;
    double sum = 0;
    for (const medea_point *at = points->items; at < points->items + points->count; at++) {
        const medea_tails tails = medea_distribution_tails(distribution, at);
        const double share = at->rank / points->total;
        sum -= at->weight * (1 + 2 * (share * tails.below + (1 - share) * tails.above));
    }
    return isfinite(sum) ? sum : NAN;
}

medea_fitted medea_fit_sample(medea_candidate candidate, const medea_sample *sample, bool quick)
{
    medea_gsl_setup();
    medea_fitted fitted = {.distribution = {candidate.family, .components = 1}, .p = NAN};
    medea_distribution *distribution = &fitted.distribution;
    fitted.failure = obstacle(candidate.family, sample);
    if (!fitted.failure && candidate.family->mixes)
        medea_mixture_search(candidate, sample, quick, &fitted);
    else if (!fitted.failure)
        fitted.failure = estimate_single(distribution, &sample->fine);
    if (!fitted.failure) {
        fitted.loglik = medea_log_likelihood(distribution, &sample->fine);
        fitted.failure = isfinite(fitted.loglik) ? NULL : out_of_range;
    }
    if (fitted.failure) {
        distribution->components = candidate.components;
        return fitted;
    }
    const double parameters = (double)medea_parameter_count(distribution);
    fitted.aic = 2 * parameters - 2 * fitted.loglik;
    fitted.bic = log(sample->fine.total) * parameters - 2 * fitted.loglik;
    fitted.ks = medea_fit_distance(distribution, sample);
    fitted.ad = anderson_darling(distribution, &sample->fine);
    return fitted;
}

/* The distance of a fresh sample from its own fit; NaN if it has none. */
static medea_status replicate(medea_distribution distribution, size_t size, gsl_rng *random,
                              double *distance)
{
    medea_sample sample;
    double *values = malloc(size * sizeof *values);
    if (!values)
        return MEDEA_ERR_NOMEM;
    bool finite = true;
    for (size_t i = 0; i < size; i++) {
        values[i] = medea_distribution_draw(&distribution, random);
        finite &= isfinite(values[i]) != 0;
    }
    medea_status status = MEDEA_OK;
    if (finite) {
        medea_sort_in_place(values, size);
        status = medea_sample_init(&sample, values, size, NULL, 0, MEDEA_DETAIL_COARSE, NULL);
    }
    if (finite && status == MEDEA_OK) {
        if (!obstacle(distribution.family, &sample) &&
            (distribution.family->mixes ? medea_mixture_refit(&distribution, &sample.fine)
                                        : !estimate_single(&distribution, &sample.fine)))
            *distance = medea_fit_distance(&distribution, &sample);
        medea_sample_release(&sample);
    }
    free(values);
    return status;
}

medea_status medea_fit_bootstrap(medea_fitted *fitted, size_t sample_size, size_t replicates,
                                 uint64_t seed, medea_error *err)
{
    size_t valid = 0, as_far = 0, failed = 0;
#pragma omp parallel for schedule(dynamic, 8) reduction(+ : valid, as_far, failed)
    for (size_t i = 0; i < replicates; i++) {
        medea_random random;
        double distance = NAN;
        if (!medea_interrupted())
            failed += replicate(fitted->distribution, sample_size,
                                medea_random_start(&random, seed, i), &distance) != MEDEA_OK;
        valid += !isnan(distance);
        as_far += distance >= fitted->ks * (1 - 1e-9);
    }
    if (failed)
        return medea_fail_memory(err);
    fitted->p = 2 * valid >= replicates ? (double)(as_far + 1) / (double)(valid + 1) : NAN;
    return medea_progress("bootstrapping", -1, err);
}
