/* Least-squares curves through points. With u = x - origin:
 *
 *     polynomial      c0 + c1 u + c2 u^2 ...
 *     exponential     a exp(b u), and + c if it has two terms
 *     power           a x^b, and + c if it has two terms
 *     trigonometric   c + a1 cos(2 pi u / period) + b1 sin(2 pi u / period) + a2 cos(4 pi ...
 */
#ifndef MEDEA_STATS_FIT_CURVE_H
#define MEDEA_STATS_FIT_CURVE_H
#include "base/fail.h"
#include "base/number.h"

typedef enum {
    MEDEA_CURVE_POLYNOMIAL,
    MEDEA_CURVE_EXPONENTIAL,
    MEDEA_CURVE_POWER,
    MEDEA_CURVE_TRIGONOMETRIC,
    MEDEA_CURVE_KIND_COUNT
} medea_curve_kind;

enum { MEDEA_MOST_DEGREE = 10, MEDEA_MOST_CURVE_PARAMETERS = MEDEA_MOST_DEGREE + 1 };

/** Finite points, ascending in x, which is not constant. */
typedef struct {
    const double *x, *y;
    size_t count;
} medea_profile_points;

typedef struct {
    medea_curve_kind kind;
    size_t terms;  /* that enter linearly; all but a polynomial have one more parameter, the last */
    double origin; /* 0 unless x is far from it */
    double parameters[MEDEA_MOST_CURVE_PARAMETERS];
    double margins[MEDEA_MOST_CURVE_PARAMETERS]; /* half of each 95% interval, or NaN */
    double rss, r_squared, bic;
    const char *failure; /* why there is no curve, or NULL */
} medea_curve;

/** The best curve of a kind with so many terms, or with the number that BIC chooses for 0. */
MEDEA_MUST_USE medea_status medea_curve_fit(medea_curve_kind kind, size_t terms,
                                            medea_profile_points points, medea_curve *out,
                                            medea_error *err);

double medea_curve_value(const medea_curve *curve, double x);

static inline size_t medea_curve_parameter_count(const medea_curve *curve)
{
    return curve->terms + (curve->kind != MEDEA_CURVE_POLYNOMIAL);
}

medea_label medea_curve_parameter_name(const medea_curve *curve, size_t index);

#endif
