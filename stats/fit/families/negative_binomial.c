/* A Poisson count whose mean is gamma distributed, with the shape `size`. */
#include "stats/fit/special.h"
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

/* The variance is mean + mean^2 / size. */
static const char *estimate(const medea_weighted_points *points, double *parameters)
{
    const medea_spread spread = medea_points_spread(points, false);
    const double excess = spread.sd * spread.sd - spread.mean;
    parameters[0] = spread.mean * spread.mean / excess;
    parameters[1] = spread.mean;
    return excess > 0 ? NULL : "the values vary no more than Poisson counts do";
}

static double log_density(const medea_member *member, const medea_point *at)
{
    const double size = member->parameters[0], mean = member->parameters[1], x = at->value;
    return medea_log_gamma(x + size) - medea_log_gamma(size) - medea_log_gamma(x + 1) -
           size * log1p(mean / size) - x * log1p(size / mean);
}

static medea_tails tails(const medea_member *member, const medea_point *at)
{
    const double size = member->parameters[0], p = size / (size + member->parameters[1]);
    const double events = floor(at->value) + 1;
    return (medea_tails){log(gsl_cdf_beta_P(p, size, events)),
                         log(gsl_cdf_beta_Q(p, size, events))};
}

static double draw(const medea_member *member, gsl_rng *random)
{
    const double size = member->parameters[0];
    const medea_member count = {
        .parameters = {gsl_ran_gamma(random, size, member->parameters[1] / size)}};
    return medea_poisson.draw(&count, random);
}

const medea_family medea_negative_binomial = {.name = "negative_binomial",
                                              .title = "negative binomial",
                                              .support = MEDEA_SUPPORT_COUNTS,
                                              .parameter_count = 2,
                                              .parameter_names = {"size", "mean"},
                                              .estimate = estimate,
                                              .estimate_is_start = true,
                                              .log_density = log_density,
                                              .tails = tails,
                                              .draw = draw};
