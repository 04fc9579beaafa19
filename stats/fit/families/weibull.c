/* P(X > x) = exp(-(x / scale)^shape) */
#include "stats/fit/special.h"
#include <gsl/gsl_randist.h>
#include <math.h>

/* Powers are taken of x / max, so that none overflows. */
typedef struct {
    const medea_weighted_points *points;
    double mean_log, max_log;
    double mean_power; /* at the shape last tried */
} profile;

/* The likeliest shape solves sum(x^shape log x) / sum(x^shape) - mean(log x) = 1 / shape. */
static double equation(double log_shape, void *context)
{
    profile *state = context;
    const medea_weighted_points *points = state->points;
    const double shape = exp(log_shape);
    double powers = 0, with_log = 0;
    for (const medea_point *at = points->items; at < points->items + points->count; at++) {
        const double power = at->weight * exp(shape * (at->log - state->max_log));
        powers += power;
        with_log += power * (at->log - state->mean_log);
    }
    state->mean_power = powers / points->total;
    return shape * with_log / powers - 1;
}

static const char *estimate(const medea_weighted_points *points, double *parameters)
{
    const medea_spread logs = medea_points_spread(points, true);
    profile state = {points, logs.mean, -INFINITY, 0};
    for (size_t i = 0; i < points->count; i++)
        state.max_log = fmax(state.max_log, points->items[i].log);
    const double log_shape = medea_rising_root(equation, &state, log(1.28 / logs.sd), 0.25);
    equation(log_shape, &state);
    parameters[0] = exp(log_shape);
    parameters[1] = exp(state.max_log + log(state.mean_power) / parameters[0]);
    return NULL;
}

static void prepare(medea_member *member)
{
    member->cached[0] = log(member->parameters[0]);
    member->cached[1] = log(member->parameters[1]);
}

static double log_density(const medea_member *member, const medea_point *at)
{
    const double z = member->parameters[0] * (at->log - member->cached[1]);
    return member->cached[0] - at->log + z - exp(z);
}

static medea_tails tails(const medea_member *member, const medea_point *at)
{
    const double z = member->parameters[0] * (at->log - member->cached[1]);
    return z < -40 ? (medea_tails){z, -exp(z)} : medea_tails_from_above(-exp(z));
}

static double draw(const medea_member *member, gsl_rng *random)
{
    return gsl_ran_weibull(random, member->parameters[1], member->parameters[0]);
}

const medea_family medea_weibull = {.name = "weibull",
                                    .title = "Weibull",
                                    .parameter_count = 2,
                                    .parameter_names = {"shape", "scale"},
                                    .estimate = estimate,
                                    .prepare = prepare,
                                    .log_density = log_density,
                                    .tails = tails,
                                    .draw = draw};
