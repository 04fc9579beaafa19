/* P(X > x) = (xm / x)^alpha from xm on */
#include "stats/fit/special.h"
#include <gsl/gsl_randist.h>
#include <math.h>

static const char *estimate(const medea_weighted_points *points, double *parameters)
{
    const double log_min = log(points->min);
    double sum = 0;
    for (size_t i = 0; i < points->count; i++)
        sum += points->items[i].weight * fmax(0, points->items[i].log - log_min);
    parameters[0] = points->min;
    parameters[1] = points->total / sum;
    return NULL;
}

static void prepare(medea_member *member)
{
    member->cached[0] = log(member->parameters[0]);
    member->cached[1] = log(member->parameters[1]);
}

static double log_above(const medea_member *member, const medea_point *at)
{
    return -member->parameters[1] * fmax(0, at->log - member->cached[0]);
}

static double log_density(const medea_member *member, const medea_point *at)
{
    if (at->value < member->parameters[0])
        return -INFINITY;
    return member->cached[1] - at->log + log_above(member, at);
}

static medea_tails tails(const medea_member *member, const medea_point *at)
{
    return medea_tails_from_above(log_above(member, at));
}

static double draw(const medea_member *member, gsl_rng *random)
{
    return gsl_ran_pareto(random, member->parameters[1], member->parameters[0]);
}

/* (n - 1) alpha log(min / xm), with the estimated alpha, follows F(2, 2n - 2). */
static void intervals(const medea_member *member, const medea_weighted_points *points,
                      medea_bounds *out)
{
    const double reach = expm1(log(20) / (points->total - 1)) / member->parameters[1];
    out[0] = (medea_bounds){points->min * exp(-reach), points->min};
}

const medea_family medea_pareto = {.name = "pareto",
                                   .title = "Pareto",
                                   .parameter_count = 2,
                                   .parameter_names = {"xm", "alpha"},
                                   .parameter_kinds = {MEDEA_PARAMETER_EDGE},
                                   .estimate = estimate,
                                   .prepare = prepare,
                                   .log_density = log_density,
                                   .tails = tails,
                                   .draw = draw,
                                   .intervals = intervals};
