/* The normal family, and the lognormal, which is the same on log x. */
#include "stats/fit/special.h"
#include <gsl/gsl_randist.h>
#include <math.h>

static const char *take(medea_spread spread, double *parameters)
{
    parameters[0] = spread.mean;
    parameters[1] = spread.sd;
    return NULL;
}

static double standard(const medea_member *member, double x)
{
    return (x - member->parameters[0]) / member->parameters[1];
}

static const char *estimate(const medea_weighted_points *points, double *parameters)
{
    return take(medea_points_spread(points, false), parameters);
}

static void prepare(medea_member *member)
{
    member->cached[0] = -log(member->parameters[1]) - log(2 * M_PI) / 2;
}

static double log_density(const medea_member *member, const medea_point *at)
{
    const double z = standard(member, at->value);
    return member->cached[0] - z * z / 2;
}

static medea_tails tails(const medea_member *member, const medea_point *at)
{
    return medea_normal_tails(standard(member, at->value));
}

static double draw(const medea_member *member, gsl_rng *random)
{
    return member->parameters[0] + gsl_ran_gaussian_ziggurat(random, member->parameters[1]);
}

const medea_family medea_normal = {.name = "normal",
                                   .title = "normal",
                                   .support = MEDEA_SUPPORT_REAL,
                                   .parameter_count = 2,
                                   .parameter_names = {"mean", "sd"},
                                   .parameter_kinds = {MEDEA_PARAMETER_REAL},
                                   .estimate = estimate,
                                   .prepare = prepare,
                                   .log_density = log_density,
                                   .tails = tails,
                                   .draw = draw};

static const char *lognormal_estimate(const medea_weighted_points *points, double *parameters)
{
    return take(medea_points_spread(points, true), parameters);
}

static double lognormal_log_density(const medea_member *member, const medea_point *at)
{
    const double z = standard(member, at->log);
    return member->cached[0] - z * z / 2 - at->log;
}

static medea_tails lognormal_tails(const medea_member *member, const medea_point *at)
{
    return medea_normal_tails(standard(member, at->log));
}

static double lognormal_draw(const medea_member *member, gsl_rng *random)
{
    return exp(draw(member, random));
}

static void put(medea_member *member, medea_log_extent place)
{
    take((medea_spread){place.centre, place.width}, member->parameters);
    prepare(member);
}

/* z and its square. Beyond z their means are h and 1 + z h, where h is the hazard at z. */
static void statistics(const medea_member *member, const medea_point *at, bool censored,
                       double *out)
{
    const double z = standard(member, at->log);
    out[0] = censored ? exp(-z * z / 2 - medea_normal_tails(z).above) / sqrt(2 * M_PI) : z;
    out[1] = censored + z * out[0];
}

static medea_log_extent update(const medea_member *member, const double *means)
{
    const double sd = member->parameters[1];
    return (medea_log_extent){member->parameters[0] + sd * means[0],
                              sd * sqrt(fmax(0, means[1] - means[0] * means[0]))};
}

static medea_log_extent place_of(const medea_member *member)
{
    return (medea_log_extent){member->parameters[0], member->parameters[1]};
}

static const medea_kernel kernel = {put, place_of, statistics, update, .max_width = INFINITY};

const medea_family medea_lognormal = {.name = "lognormal",
                                      .title = "lognormal",
                                      .parameter_count = 2,
                                      .parameter_names = {"meanlog", "sdlog"},
                                      .parameter_kinds = {MEDEA_PARAMETER_REAL},
                                      .estimate = lognormal_estimate,
                                      .prepare = prepare,
                                      .log_density = lognormal_log_density,
                                      .tails = lognormal_tails,
                                      .draw = lognormal_draw,
                                      .kernel = &kernel};
