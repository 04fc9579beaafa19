/* Dependence by a Gaussian copula: each column is a rising function of a standard normal score,
 * and the scores are correlated. */
#ifndef MEDEA_STATS_FIT_COPULA_H
#define MEDEA_STATS_FIT_COPULA_H
#include "base/fail.h"
#include <stddef.h>

enum { MEDEA_SHAPE_TERMS = 24 };

/** A column's function of its score, standardised, in orthonormal Hermite polynomials. */
typedef struct {
    double terms[MEDEA_SHAPE_TERMS];
} medea_hermite_shape;

/** The function that gives these sorted values. All zero if they do not vary. */
medea_hermite_shape medea_shape_of(const double *sorted, size_t count);

/**
 * The correlation of two scores at which their columns have `correlation`, or come nearest to it.
 * Ties and skew both make it stronger than the columns' own. 0 if that is NaN.
 */
double medea_score_correlation(const medea_hermite_shape *first, const medea_hermite_shape *second,
                               double correlation);

/**
 * Fills `factor` so that factor x factor' is `correlations`, both count x count. Correlations found
 * pair by pair may contradict each other; then it gives a consistent matrix near them.
 */
MEDEA_MUST_USE medea_status medea_copula_factor(const double *correlations, size_t count,
                                                double *factor, medea_error *err);

#endif
