#include "stats/fit/marginal.h"
#include "base/memory.h"
#include "base/sort.h"
#include "stats/fit/discrete.h"
#include "stats/fit/fit.h"
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

enum { LEAST_ATOM = 3, VALUES_PER_KNOT = 8, MOST_STRETCHES = 25 };

#define ATOM_SHARE 0.015
#define DISCRETE_ATOM_SHARE 0.002
#define CLOSE_DISTANCE 0.02
#define CLOSE_MEAN 0.05
#define SCORE_REACH 4.5 /* knots lie at even steps of a normal score, so closer in the tails */

/* From the simplest to the most flexible; each stage ends with an empty name. */
static const char *const stages[] = {"exponential",
                                     "gamma",
                                     "weibull",
                                     "lognormal",
                                     "loglogistic",
                                     "normal",
                                     "uniform",
                                     "",
                                     "hyperexponential2",
                                     "lognormal_mixture2",
                                     "",
                                     "lognormal_mixture3",
                                     "",
                                     "lognormal_mixture4",
                                     ""};

static int by_value(const void *left, const void *right)
{
    const medea_knot *a = left, *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

/* Zero always stands apart, as most families cannot take it. */
static void find_atoms(const medea_sample *sample, medea_marginal *out)
{
    const double count = (double)sample->count;
    const double least = count * (medea_is_discrete(sample) ? DISCRETE_ATOM_SHARE : ATOM_SHARE);
    const size_t zeros =
        sample->values[0] == 0 ? medea_count_up_to(sample->values, sample->count, 0) : 0;
    medea_tie ties[MEDEA_MOST_ATOMS - 2];
    const size_t found =
        medea_commonest(sample->values + zeros, sample->count - zeros, ties, MEDEA_COUNT(ties));
    if (zeros)
        out->atoms[out->atom_count++] = (medea_knot){0, (double)zeros / count};
    for (size_t i = 0; i < found; i++)
        if (ties[i].count >= LEAST_ATOM && (double)ties[i].count >= least)
            out->atoms[out->atom_count++] =
                (medea_knot){ties[i].value, (double)ties[i].count / count};
    qsort(out->atoms, out->atom_count, sizeof *out->atoms, by_value);
}

/* Leaves the other values at the front, and counts them. If they are all equal, they are one more
 * atom. */
static size_t remove_atoms(double *values, size_t count, medea_marginal *out)
{
    size_t kept = 0, atom = 0;
    for (size_t i = 0; i < count; i++) {
        while (atom < out->atom_count && out->atoms[atom].value < values[i])
            atom++;
        if (atom == out->atom_count || out->atoms[atom].value != values[i])
            values[kept++] = values[i];
    }
    if (kept == 0 || values[0] != values[kept - 1])
        return kept;
    out->atoms[out->atom_count++] = (medea_knot){values[0], (double)kept / (double)count};
    qsort(out->atoms, out->atom_count, sizeof *out->atoms, by_value);
    return 0;
}

static bool tabulate_family(medea_marginal *self)
{
    const double low = medea_distribution_cdf(&self->rest, self->min);
    const double high = medea_distribution_cdf(&self->rest, self->max);
    const size_t last = MEDEA_MOST_KNOTS - 1;
    self->knot_count = MEDEA_MOST_KNOTS;
    self->knots[0] = (medea_knot){self->min, 0};
    self->knots[last] = (medea_knot){self->max, 1};
    for (size_t i = 1; i < last && high > low; i++) {
        const double share = gsl_cdf_ugaussian_P(SCORE_REACH * (2 * (double)i / (double)last - 1));
        const double before = self->knots[i - 1].value;
        const double value =
            medea_distribution_quantile(&self->rest, low + share * (high - low), before);
        self->knots[i] = (medea_knot){fmin(self->max, fmax(before, value)), share};
    }
    return high > low;
}

/* Totals such as a machine's load depend on the far tail, which the KS distance hardly sees. */
static bool keeps_mean(const medea_marginal *self, const medea_sample *sample)
{
    const medea_spread spread = medea_points_spread(&sample->fine, false);
    double mean = 0;
    for (const medea_knot *at = self->knots + 1; at < self->knots + self->knot_count; at++)
        mean += (at[0].share - at[-1].share) * (at[0].value / 2 + at[-1].value / 2);
    return fabs(mean - spread.mean) <= CLOSE_MEAN * fmax(fabs(spread.mean), spread.sd / 4);
}

static bool choose_family(const medea_sample *sample, medea_marginal *out)
{
    const double close = fmax(CLOSE_DISTANCE, 0.8 / sqrt((double)sample->count));
    medea_fitted best = {.bic = INFINITY};
    for (size_t i = 0; i < MEDEA_COUNT(stages); i++) {
        medea_candidate candidate;
        if (medea_candidate_named(stages[i], &candidate)) {
            const medea_fitted fitted = medea_fit_sample(candidate, sample, true);
            if (!fitted.failure && fitted.ks <= close && fitted.bic < best.bic)
                best = fitted;
        } else if (best.distribution.family) {
            out->rest = best.distribution;
            if (tabulate_family(out) && keeps_mean(out, sample))
                return true;
            best = (medea_fitted){.bic = INFINITY};
        }
    }
    out->rest.family = NULL;
    return false;
}

/* Even steps, and then ever smaller ones towards the largest value. */
static void take_quantiles(const double *values, size_t count, medea_marginal *out)
{
    const size_t stretches =
        MEDEA_MAX(1, MEDEA_MIN(count / VALUES_PER_KNOT, (size_t)MOST_STRETCHES));
    out->knot_count = 0;
    for (size_t i = 0; i < stretches; i++)
        out->knots[out->knot_count++].share = (double)i / (double)stretches;
    for (size_t part = 2 * stretches; part <= count / VALUES_PER_KNOT && part < 10000; part *= 2)
        out->knots[out->knot_count++].share = 1 - 1 / (double)part;
    out->knots[out->knot_count++].share = 1;
    for (size_t i = 0; i < out->knot_count; i++)
        out->knots[i].value = medea_quantile(values, count, out->knots[i].share);
}

static medea_status fit_rest(const double *values, size_t count, medea_marginal *out,
                             medea_error *err)
{
    medea_sample sample;
    const medea_status status =
        medea_sample_init(&sample, values, count, NULL, 0, MEDEA_DETAIL_QUICK, err);
    if (status != MEDEA_OK)
        return status;
    out->min = values[0];
    out->max = values[count - 1];
    if (!choose_family(&sample, out))
        take_quantiles(values, count, out);
    medea_sample_release(&sample);
    return MEDEA_OK;
}

medea_status medea_marginal_fit(double *values, size_t count, size_t missing, medea_marginal *out,
                                medea_error *err)
{
    *out = (medea_marginal){.missing = count ? (double)missing / (double)(count + missing) : 1};
    if (count == 0)
        return MEDEA_OK;
    medea_sample sample;
    medea_status status =
        medea_sample_init(&sample, values, count, NULL, 0, MEDEA_DETAIL_COARSE, err);
    if (status != MEDEA_OK)
        return status;
    find_atoms(&sample, out);
    medea_sample_release(&sample);
    const size_t others = remove_atoms(values, count, out);
    if (others > 0)
        status = fit_rest(values, others, out, err);
    medea_marginal_prepare(out);
    return status;
}

/* Between two positive knots values grow by a constant factor, and otherwise evenly. */
static double rest_quantile(const medea_marginal *self, double share)
{
    const medea_knot *low = self->knots, *high = low + self->knot_count - 1;
    while (high - low > 1) {
        const medea_knot *middle = low + (high - low) / 2;
        *(middle->share <= share ? &low : &high) = middle;
    }
    const double part = fmin(1, fmax(0, (share - low->share) / (high->share - low->share)));
    return low->value > 0 ? low->value * pow(high->value / low->value, part)
                          : low->value * (1 - part) + high->value * part;
}

static double rest_share_below(const medea_marginal *self, double value)
{
    size_t above = 0;
    while (above < self->knot_count && self->knots[above].value < value)
        above++;
    if (above == 0 || above == self->knot_count)
        return above > 0;
    const medea_knot *low = &self->knots[above - 1], *high = low + 1;
    const double part = low->value > 0 ? log(value / low->value) / log(high->value / low->value)
                                       : (value - low->value) / (high->value - low->value);
    return low->share + part * (high->share - low->share);
}

bool medea_marginal_prepare(medea_marginal *marginal)
{
    if (marginal->rest.family && !tabulate_family(marginal))
        return false;
    double atoms = 0;
    for (size_t i = 0; i < marginal->atom_count; i++)
        atoms += marginal->atoms[i].share;
    marginal->rest_share = marginal->knot_count ? fmax(0, 1 - atoms) : 0;
    atoms = 0;
    for (size_t i = 0; i < marginal->atom_count; i++) {
        marginal->atom_starts[i] =
            atoms + marginal->rest_share * rest_share_below(marginal, marginal->atoms[i].value);
        atoms += marginal->atoms[i].share;
    }
    return true;
}

double medea_marginal_quantile(const medea_marginal *marginal, double share)
{
    double atoms = 0;
    size_t passed = 0;
    for (; passed < marginal->atom_count && share >= marginal->atom_starts[passed]; passed++) {
        if (share < marginal->atom_starts[passed] + marginal->atoms[passed].share)
            return marginal->atoms[passed].value;
        atoms += marginal->atoms[passed].share;
    }
    if (marginal->rest_share > 0)
        return rest_quantile(marginal, (share - atoms) / marginal->rest_share);
    return passed ? marginal->atoms[passed - 1].value : NAN; /* the shares were rounded */
}
