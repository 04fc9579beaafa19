/* Families of distributions. A family is a file in families/ and a row in families.c. */
#ifndef MEDEA_STATS_FIT_FAMILY_H
#define MEDEA_STATS_FIT_FAMILY_H
#include "stats/fit/sample.h"
#include <gsl/gsl_rng.h>

typedef enum {
    MEDEA_SUPPORT_POSITIVE, /* a density above 0 */
    MEDEA_SUPPORT_REAL,     /* a density anywhere */
    MEDEA_SUPPORT_COUNTS    /* probabilities of 0, 1, 2...: not comparable with densities */
} medea_support;

typedef enum {
    MEDEA_PARAMETER_POSITIVE,
    MEDEA_PARAMETER_REAL,
    MEDEA_PARAMETER_SHARE, /* between 0 and 1 */
    MEDEA_PARAMETER_WHOLE, /* 1, 2, 3... */
    MEDEA_PARAMETER_EDGE   /* an end of the support, estimated by the extreme value */
} medea_parameter_kind;

/** One member of a family that is no mixture. */
typedef struct {
    double parameters[2];
    double cached[2]; /* what `prepare` derives from them */
} medea_member;

/** The logarithms of P(X <= x) and P(X > x), each right far out in its tail. */
typedef struct {
    double below, above;
} medea_tails;

typedef struct {
    double low, high;
} medea_bounds;

/** Where a mixture's component lies on a logarithmic axis, and about how wide it is there. */
typedef struct {
    double centre, width;
} medea_log_extent;

/** What expectation-maximisation needs of a family to mix it. */
typedef struct {
    void (*put)(medea_member *member, medea_log_extent place); /* also prepares it */
    medea_log_extent (*place)(const medea_member *member);
    /* The two sufficient statistics at a point; for a censored one, their means beyond it. */
    void (*statistics)(const medea_member *member, const medea_point *at, bool censored,
                       double *out);
    /* The likeliest place, from the means of those statistics. */
    medea_log_extent (*update)(const medea_member *member, const double *means);
    double min_width, max_width;
    /* Where only some widths exist: the one that is `steps` from the nearest. Else NULL. */
    double (*snap)(double width, int steps);
} medea_kernel;

typedef struct medea_family medea_family;
struct medea_family {
    const char *name;
    const char *title; /* in a sentence */
    medea_support support;
    const medea_family *mixes; /* a mixture has only the fields up to here */

    size_t parameter_count;
    const char *parameter_names[2];
    medea_parameter_kind parameter_kinds[2];

    /* Sets the likeliest parameters for two or more distinct values in the support, taking
     * censored ones as observed. Returns NULL, or why there are none. */
    const char *(*estimate)(const medea_weighted_points *points, double *parameters);
    bool estimate_is_start;                /* Newton's method must finish it */
    void (*prepare)(medea_member *member); /* may be NULL */
    double (*log_density)(const medea_member *member, const medea_point *at);
    medea_tails (*tails)(const medea_member *member, const medea_point *at);
    double (*draw)(const medea_member *member, gsl_rng *random);

    /* Optional: overwrites those 95% intervals for which it has a formula. */
    void (*intervals)(const medea_member *member, const medea_weighted_points *points,
                      medea_bounds *out);
    const medea_kernel *kernel; /* if it can be mixed */
};

#define MEDEA_Z_95 1.959963984540054

/** The table of families; NULL past its end. */
const medea_family *medea_family_at(size_t index);

/** A family, and for a mixture its number of components, or 0 to choose that by BIC. */
typedef struct {
    const medea_family *family;
    size_t components;
} medea_candidate;

/** Reads "gamma", "lognormal_mixture" or "lognormal_mixture3", in any letter case. */
bool medea_candidate_named(const char *name, medea_candidate *out);

extern const medea_family medea_exponential, medea_gamma, medea_weibull, medea_lognormal,
    medea_normal, medea_loglogistic, medea_pareto, medea_erlang, medea_uniform, medea_poisson,
    medea_geometric, medea_negative_binomial;

#endif
