/* The same density everywhere from min to max */
#include "stats/fit/family.h"
#include <gsl/gsl_randist.h>
#include <math.h>

static const char *estimate(const medea_weighted_points *points, double *parameters)
{
    parameters[0] = points->min;
    parameters[1] = points->max;
    return points->observed < points->count ? "it is not fitted to censored values" : NULL;
}

static double log_density(const medea_member *member, const medea_point *at)
{
    const double min = member->parameters[0], max = member->parameters[1];
    return at->value < min || at->value > max ? -INFINITY : -log(max - min);
}

static medea_tails tails(const medea_member *member, const medea_point *at)
{
    const double min = member->parameters[0], max = member->parameters[1];
    const double share = fmin(1, fmax(0, (at->value - min) / (max - min)));
    return (medea_tails){log(share), log1p(-share)};
}

static double draw(const medea_member *member, gsl_rng *random)
{
    return gsl_ran_flat(random, member->parameters[0], member->parameters[1]);
}

/* The gap at either end exceeds t times the range with probability (1 + t)^-(n - 1). */
static void intervals(const medea_member *member, const medea_weighted_points *points,
                      medea_bounds *out)
{
    const double min = member->parameters[0], max = member->parameters[1];
    const double reach = (max - min) * expm1(log(20) / (points->total - 1));
    out[0] = (medea_bounds){min - reach, min};
    out[1] = (medea_bounds){max, max + reach};
}

const medea_family medea_uniform = {.name = "uniform",
                                    .title = "uniform",
                                    .support = MEDEA_SUPPORT_REAL,
                                    .parameter_count = 2,
                                    .parameter_names = {"min", "max"},
                                    .parameter_kinds = {MEDEA_PARAMETER_EDGE, MEDEA_PARAMETER_EDGE},
                                    .estimate = estimate,
                                    .log_density = log_density,
                                    .tails = tails,
                                    .draw = draw,
                                    .intervals = intervals};
