/* Fitting a distribution by maximum likelihood, and judging the fit. All of it is reentrant. */
#ifndef MEDEA_STATS_FIT_FIT_H
#define MEDEA_STATS_FIT_FIT_H
#include "stats/fit/distribution.h"

typedef struct {
    medea_distribution distribution;
    const char *failure; /* why there is no fit, in which case nothing below holds; or NULL */
    const char *remark;  /* what a reader should know of it, or NULL */
    bool degenerate;     /* not a regular maximum, so it has no intervals */
    double loglik, aic, bic;
    double ks; /* with censoring, from the Kaplan-Meier estimate */
    double ad; /* NaN with censoring, for counts, and where it is infinite */
    double p;  /* NaN until medea_fit_bootstrap */
} medea_fitted;

/** With `quick`, a mixture is searched from fewer starts, and to fewer digits. */
medea_fitted medea_fit_sample(medea_candidate candidate, const medea_sample *sample, bool quick);

/** The largest gap between the sample's distribution function and `distribution`'s. Exact. */
double medea_fit_distance(const medea_distribution *distribution, const medea_sample *sample);

/**
 * Sets `fitted->p`: how often a sample of this size from the fitted distribution, fitted afresh,
 * is as far from its own fit. The usual Kolmogorov-Smirnov p-value is far too high once parameters
 * come from the data. For uncensored samples; uses all threads, with the same result for any
 * number.
 */
MEDEA_MUST_USE medea_status medea_fit_bootstrap(medea_fitted *fitted, size_t sample_size,
                                                size_t replicates, uint64_t seed, medea_error *err);

#endif
