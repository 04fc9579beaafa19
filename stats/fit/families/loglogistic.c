/* P(X <= x) = 1 / (1 + (x / scale)^-shape) */
#include "stats/fit/family.h"
#include <gsl/gsl_randist.h>
#include <math.h>

/* log x is logistic, with a standard deviation of pi / (shape sqrt 3). */
static const char *estimate(const medea_weighted_points *points, double *parameters)
{
    const medea_spread logs = medea_points_spread(points, true);
    parameters[0] = M_PI / (sqrt(3) * logs.sd);
    parameters[1] = exp(logs.mean);
    return NULL;
}

static void prepare(medea_member *member)
{
    for (int i = 0; i < 2; i++)
        member->cached[i] = log(member->parameters[i]);
}

static medea_tails tails(const medea_member *member, const medea_point *at)
{
    const double z = member->parameters[0] * (at->log - member->cached[1]);
    const double near = -log1p(exp(-fabs(z)));
    return z < 0 ? (medea_tails){near + z, near} : (medea_tails){near, near - z};
}

static double log_density(const medea_member *member, const medea_point *at)
{
    const medea_tails both = tails(member, at);
    return member->cached[0] - at->log + both.below + both.above;
}

static double draw(const medea_member *member, gsl_rng *random)
{
    return member->parameters[1] * exp(gsl_ran_logistic(random, 1 / member->parameters[0]));
}

const medea_family medea_loglogistic = {.name = "loglogistic",
                                        .title = "log-logistic",
                                        .parameter_count = 2,
                                        .parameter_names = {"shape", "scale"},
                                        .estimate = estimate,
                                        .estimate_is_start = true,
                                        .prepare = prepare,
                                        .log_density = log_density,
                                        .tails = tails,
                                        .draw = draw};
