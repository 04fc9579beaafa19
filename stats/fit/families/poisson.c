/* P(X = x) = mean^x exp(-mean) / x! */
#include "stats/fit/special.h"
#include <gsl/gsl_randist.h>
#include <math.h>

static const char *estimate(const medea_weighted_points *points, double *parameters)
{
    parameters[0] = medea_points_spread(points, false).mean;
    return NULL;
}

static double log_density(const medea_member *member, const medea_point *at)
{
    const double mean = member->parameters[0];
    return at->value * log(mean) - mean - medea_log_gamma(at->value + 1);
}

/* There are at most x events if event x + 1 comes late. */
static medea_tails tails(const medea_member *member, const medea_point *at)
{
    const medea_tails wait = medea_gamma_tails(floor(at->value) + 1, member->parameters[0]);
    return (medea_tails){wait.above, wait.below};
}

/* GSL's counts have 32 bits; long before that, the normal is as good. */
static double draw(const medea_member *member, gsl_rng *random)
{
    const double mean = member->parameters[0];
    return mean < 1e9 ? gsl_ran_poisson(random, mean)
                      : round(mean + gsl_ran_gaussian_ziggurat(random, sqrt(mean)));
}

const medea_family medea_poisson = {.name = "poisson",
                                    .title = "Poisson",
                                    .support = MEDEA_SUPPORT_COUNTS,
                                    .parameter_count = 1,
                                    .parameter_names = {"mean"},
                                    .estimate = estimate,
                                    .log_density = log_density,
                                    .tails = tails,
                                    .draw = draw};
