/* What a workload model knows of one column: some values with shares of their own, and a smooth
 * rest between two bounds. */
#ifndef MEDEA_STATS_FIT_MARGINAL_H
#define MEDEA_STATS_FIT_MARGINAL_H
#include "stats/fit/distribution.h"

enum { MEDEA_MOST_ATOMS = 32, MEDEA_MOST_KNOTS = 200 };

typedef struct {
    double value, share;
} medea_knot;

typedef struct {
    double missing; /* the share of rows without a value; all others are shares of those with one */
    medea_knot atoms[MEDEA_MOST_ATOMS]; /* ascending */
    size_t atom_count;

    /* The rest is a distribution cut off at min and max, or else (with a NULL family) is given by
     * its knots alone, or else (with none) does not exist. */
    medea_distribution rest;
    double min, max;
    medea_knot knots[MEDEA_MOST_KNOTS]; /* values with the share up to them, from 0 to 1 */
    size_t knot_count;

    double atom_starts[MEDEA_MOST_ATOMS]; /* the share below each atom */
    double rest_share;
} medea_marginal;

/**
 * Describes finite sorted `values`, which it overwrites. The rest is the simplest family that
 * comes close to it, or failing that some of its quantiles. With no values, all are missing.
 */
MEDEA_MUST_USE medea_status medea_marginal_fit(double *values, size_t count, size_t missing,
                                               medea_marginal *out, medea_error *err);

/** Derives what drawing needs. False if the family has no probability between min and max. */
bool medea_marginal_prepare(medea_marginal *marginal);

/** The value that has `share` (inside 0 to 1) of the known values up to it; NaN if none is known.
 */
double medea_marginal_quantile(const medea_marginal *marginal, double share);

#endif
