/* Principal axes of a cloud of points, and their varimax rotation. */
#ifndef MEDEA_STATS_PRINCIPAL_H
#define MEDEA_STATS_PRINCIPAL_H
#include "base/fail.h"
#include "base/memory.h"

typedef struct {
    size_t count;        /* of variables, and of axes */
    double *means;       /* per variable */
    double *eigenvalues; /* the variance along each axis, descending; rounding error is made 0 */
    double *vectors;     /* [axis][variable]: of unit length, the largest entry positive */
} medea_principal_axes;

/**
 * The eigenvectors of the covariance matrix of `count` columns of 2 or more finite values.
 * `pool` owns the arrays. O(rows x count^2 + count^3).
 *
 * @retval MEDEA_ERR_DATA the variances overflow or vanish
 */
MEDEA_MUST_USE medea_status medea_principal_axes_of(const double *const *columns, size_t count,
                                                    size_t rows, medea_pool *pool,
                                                    medea_principal_axes *out, medea_error *err);

/** Where `row` of the columns lies along `direction`, from the mean. */
double medea_principal_score(const medea_principal_axes *axes, const double *direction,
                             const double *const *columns, size_t row);

/**
 * Rotates loadings[factor][variable] to the varimax optimum with Kaiser's normalisation, orders
 * the factors by their sums of squares and makes the largest entry of each positive. The rows of
 * `weights`, which has the same shape, are turned alike.
 */
void medea_varimax(double *loadings, double *weights, size_t factors, size_t variables);

#endif
