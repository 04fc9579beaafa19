/* P(X = x) = p (1 - p)^x, from 0 on */
#include "stats/fit/special.h"
#include <math.h>

static const char *estimate(const medea_weighted_points *points, double *parameters)
{
    parameters[0] = 1 / (1 + medea_points_spread(points, false).mean);
    return NULL;
}

static double log_density(const medea_member *member, const medea_point *at)
{
    return log(member->parameters[0]) + at->value * log1p(-member->parameters[0]);
}

static medea_tails tails(const medea_member *member, const medea_point *at)
{
    return medea_tails_from_above((floor(at->value) + 1) * log1p(-member->parameters[0]));
}

static double draw(const medea_member *member, gsl_rng *random)
{
    return floor(log(gsl_rng_uniform_pos(random)) / log1p(-member->parameters[0]));
}

const medea_family medea_geometric = {.name = "geometric",
                                      .title = "geometric",
                                      .support = MEDEA_SUPPORT_COUNTS,
                                      .parameter_count = 1,
                                      .parameter_names = {"p"},
                                      .parameter_kinds = {MEDEA_PARAMETER_SHARE},
                                      .estimate = estimate,
                                      .log_density = log_density,
                                      .tails = tails,
                                      .draw = draw};
