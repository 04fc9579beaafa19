/* P(X > x) = exp(-rate x) */
#include "stats/fit/special.h"
#include <gsl/gsl_randist.h>
#include <math.h>

static const char *estimate(const medea_weighted_points *points, double *parameters)
{
    parameters[0] = 1 / medea_points_spread(points, false).mean;
    return NULL;
}

static void prepare(medea_member *member)
{
    member->cached[0] = log(member->parameters[0]);
}

static double log_density(const medea_member *member, const medea_point *at)
{
    return member->cached[0] - member->parameters[0] * at->value;
}

static medea_tails tails(const medea_member *member, const medea_point *at)
{
    return medea_tails_from_above(-member->parameters[0] * at->value);
}

static double draw(const medea_member *member, gsl_rng *random)
{
    return gsl_ran_exponential(random, 1 / member->parameters[0]);
}

static void put(medea_member *member, medea_log_extent place)
{
    member->parameters[0] = exp(-place.centre);
    prepare(member);
}

static void statistics(const medea_member *member, const medea_point *at, bool censored,
                       double *out)
{
    out[0] = member->parameters[0] * at->value + censored;
    out[1] = 0;
}

static medea_log_extent update(const medea_member *member, const double *means)
{
    return (medea_log_extent){log(means[0]) - member->cached[0], 1};
}

static medea_log_extent place_of(const medea_member *member)
{
    return (medea_log_extent){-member->cached[0], 1};
}

static const medea_kernel kernel = {put,    place_of,       statistics,
                                    update, .min_width = 1, .max_width = 1};

const medea_family medea_exponential = {.name = "exponential",
                                        .title = "exponential",
                                        .parameter_count = 1,
                                        .parameter_names = {"rate"},
                                        .estimate = estimate,
                                        .prepare = prepare,
                                        .log_density = log_density,
                                        .tails = tails,
                                        .draw = draw,
                                        .kernel = &kernel};
