/* What levels and lines leave of a series, as ARMA(1,1) noise: a slow drift under fast jitter. */
#ifndef MEDEA_STATS_DYNAMICS_NOISE_H
#define MEDEA_STATS_DYNAMICS_NOISE_H
#include "stats/dynamics/lines.h"

/** In a series of variance 1, noise below this is rounding. */
#define MEDEA_LEAST_VARIANCE 1e-8

typedef struct {
    double variance, correlation; /* the second at lag 1, and 0 or more */
    double deviance;              /* -2 log likelihood, with a penalty for the noise's parameters */
    double long_run_variance;     /* of a long mean, times its length */
} medea_noise;

/** The noise around stretches that cover the series. */
medea_noise medea_noise_fit(const medea_line_sums *lines, const medea_stretch *stretches,
                            size_t count);

#endif
