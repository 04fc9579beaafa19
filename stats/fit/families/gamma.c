/* The gamma family, by shape and scale, and Erlang's, which has a whole shape and a rate.
 *
 * With z = x / mean, log f(x) = shape (log z - z + 1) - log x + c(shape), which stays exact at the
 * huge shapes that nearly constant timings give. Both cache the mean's logarithm and c. */
#include "stats/fit/special.h"
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf_psi.h>
#include <math.h>

enum { SERIES_FROM_SHAPE = 1000 };

/* log(shape) - digamma(shape) */
static double log_gap(double shape)
{
    return shape < SERIES_FROM_SHAPE ? log(shape) - gsl_sf_psi(shape)
                                     : (0.5 + 1 / (12 * shape)) / shape;
}

/* shape trigamma(shape) - 1 */
static double curvature(double shape)
{
    return shape < SERIES_FROM_SHAPE ? shape * gsl_sf_psi_1(shape) - 1
                                     : (0.5 + 1 / (6 * shape)) / shape;
}

/* Solves log_gap(shape) = log(mean) - mean(log), by Newton's method on 1 / shape (Minka, 2002). */
static double shape_for(double gap)
{
    if (!(gap > 0))
        return INFINITY;
    double shape = (3 - gap + sqrt((gap - 3) * (gap - 3) + 24 * gap)) / (12 * gap);
    for (int i = 0; i < 20; i++) {
        const double change = (gap - log_gap(shape)) / curvature(shape);
        shape /= 1 + change;
        if (fabs(change) < 1e-8)
            break;
    }
    return shape;
}

static double gap_of(const medea_weighted_points *points, double mean)
{
    const double log_mean = log(mean);
    double gap = 0;
    for (const medea_point *at = points->items; at < points->items + points->count; at++)
        gap -= at->weight * medea_log_excess(at->value / mean, at->log - log_mean);
    return gap / points->total;
}

static void cache(medea_member *member, double mean)
{
    member->cached[0] = log(mean);
    member->cached[1] = medea_gamma_constant(member->parameters[0]);
}

static double log_density_at(const medea_member *member, const medea_point *at, double scaled)
{
    const double shape = member->parameters[0];
    return shape * medea_log_excess(scaled / shape, at->log - member->cached[0]) - at->log +
           member->cached[1];
}

static const char *estimate(const medea_weighted_points *points, double *parameters)
{
    const double mean = medea_points_spread(points, false).mean;
    parameters[0] = shape_for(gap_of(points, mean));
    parameters[1] = mean / parameters[0];
    return NULL;
}

static void prepare(medea_member *member)
{
    cache(member, member->parameters[0] * member->parameters[1]);
}

static double log_density(const medea_member *member, const medea_point *at)
{
    return log_density_at(member, at, at->value / member->parameters[1]);
}

static medea_tails tails(const medea_member *member, const medea_point *at)
{
    return medea_gamma_tails(member->parameters[0], at->value / member->parameters[1]);
}

static double draw(const medea_member *member, gsl_rng *random)
{
    return gsl_ran_gamma(random, member->parameters[0], member->parameters[1]);
}

/* At large shapes the two estimates are too closely tied for numerical derivatives. */
static void intervals(const medea_member *member, const medea_weighted_points *points,
                      medea_bounds *out)
{
    const double shape = member->parameters[0];
    const double of_shape = 1 / (points->total * shape * curvature(shape));
    const double variances[] = {of_shape, of_shape * (1 + curvature(shape))};
    for (int i = 0; i < 2 && points->observed == points->count; i++) {
        const double factor = exp(MEDEA_Z_95 * sqrt(variances[i]));
        out[i] = (medea_bounds){member->parameters[i] / factor, member->parameters[i] * factor};
    }
}

const medea_family medea_gamma = {.name = "gamma",
                                  .title = "gamma",
                                  .parameter_count = 2,
                                  .parameter_names = {"shape", "scale"},
                                  .estimate = estimate,
                                  .prepare = prepare,
                                  .log_density = log_density,
                                  .tails = tails,
                                  .draw = draw,
                                  .intervals = intervals};

/* The likelihood is concave in the shape, so the best whole one lies beside the best of all. */
static const char *erlang_estimate(const medea_weighted_points *points, double *parameters)
{
    const double mean = medea_points_spread(points, false).mean, gap = gap_of(points, mean);
    const double lower = fmax(1, floor(shape_for(gap)));
    const bool higher = medea_gamma_constant(lower + 1) - medea_gamma_constant(lower) > gap;
    parameters[0] = lower + higher;
    parameters[1] = parameters[0] / mean;
    return NULL;
}

static void erlang_prepare(medea_member *member)
{
    cache(member, member->parameters[0] / member->parameters[1]);
}

static double erlang_log_density(const medea_member *member, const medea_point *at)
{
    return log_density_at(member, at, at->value * member->parameters[1]);
}

static medea_tails erlang_tails(const medea_member *member, const medea_point *at)
{
    return medea_gamma_tails(member->parameters[0], at->value * member->parameters[1]);
}

static double erlang_draw(const medea_member *member, gsl_rng *random)
{
    return gsl_ran_gamma(random, member->parameters[0], 1 / member->parameters[1]);
}

/* A width is a coefficient of variation. While a mixture is searched, shapes need not be whole. */
static void put(medea_member *member, medea_log_extent place)
{
    const double shape = 1 / (place.width * place.width);
    member->parameters[0] = fabs(shape - round(shape)) < 1e-9 * shape ? round(shape) : shape;
    member->parameters[1] = member->parameters[0] * exp(-place.centre);
    erlang_prepare(member);
}

/* z - 1 and log z - z + 1. Beyond a point, E z = Q(shape + 1) / Q(shape), and E log z is the
 * derivative of log Q by the shape, less log_gap. */
static void statistics(const medea_member *member, const medea_point *at, bool censored,
                       double *out)
{
    const double shape = member->parameters[0], scaled = at->value * member->parameters[1];
    if (!censored) {
        out[0] = scaled / shape - 1;
        out[1] = medea_log_excess(scaled / shape, at->log - member->cached[0]);
        return;
    }
    const double above = medea_gamma_tails(shape, scaled).above, step = 1e-6 * sqrt(shape);
    const double slope = (medea_gamma_tails(shape + step, scaled).above - above) / step;
    out[0] = exp(log_density_at(member, at, scaled) + at->log - above) / shape;
    out[1] = slope - log_gap(shape) - out[0];
}

static medea_log_extent update(const medea_member *member, const double *means)
{
    const double shift = log1p(means[0]);
    const double gap = medea_log_excess(1 + means[0], shift) - means[1];
    return (medea_log_extent){member->cached[0] + shift, 1 / sqrt(shape_for(gap))};
}

static double snap(double width, int steps)
{
    return 1 / sqrt(fmax(1, round(1 / (width * width)) + steps));
}

static medea_log_extent place_of(const medea_member *member)
{
    return (medea_log_extent){member->cached[0], 1 / sqrt(member->parameters[0])};
}

static const medea_kernel kernel = {put,    place_of,       statistics,
                                    update, .max_width = 1, .snap = snap};

const medea_family medea_erlang = {.name = "erlang",
                                   .title = "Erlang",
                                   .parameter_count = 2,
                                   .parameter_names = {"shape", "rate"},
                                   .parameter_kinds = {MEDEA_PARAMETER_WHOLE},
                                   .estimate = erlang_estimate,
                                   .prepare = erlang_prepare,
                                   .log_density = erlang_log_density,
                                   .tails = erlang_tails,
                                   .draw = erlang_draw,
                                   .kernel = &kernel};
