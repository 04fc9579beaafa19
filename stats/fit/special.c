#include "stats/fit/special.h"
#include <float.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_roots.h>
#include <gsl/gsl_sf_erf.h>
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sf_log.h>
#include <math.h>

enum { MAX_TERMS = 10000, MAX_ROOT_STEPS = 200, MAX_DOUBLINGS = 80 };

/* From here on the cube root of a gamma variable is normal to 7 digits (Wilson and Hilferty). */
#define HUGE_SHAPE 1e5

double medea_log_complement(double x)
{
    return x > -M_LN2 ? log(-expm1(x)) : log1p(-exp(x));
}

medea_tails medea_tails_from_above(double above)
{
    return (medea_tails){medea_log_complement(above), above};
}

medea_tails medea_normal_tails(double z)
{
    const double scaled = fabs(z) * M_SQRT1_2, tail = erfc(scaled) / 2;
    const double far = scaled < 25    ? log(tail)
                       : scaled < 1e8 ? gsl_sf_log_erfc(scaled) - M_LN2
                                      : -scaled * scaled;
    return z < 0 ? (medea_tails){far, log1p(-tail)} : (medea_tails){log1p(-tail), far};
}

double medea_log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

double medea_gamma_constant(double shape)
{
    if (shape < 100)
        return shape * log(shape) - shape - medea_log_gamma(shape);
    return log(shape / (2 * M_PI)) / 2 - log(gsl_sf_gammastar(shape));
}

double medea_log_excess(double ratio, double log_ratio)
{
    return fabs(ratio - 1) < 0.01 ? gsl_sf_log_1plusx_mx(ratio - 1) : log_ratio - ratio + 1;
}

/* P(a, x) Gamma(a) e^x / x^a = sum of x^n / (a (a + 1) ... (a + n)) */
static double lower_series(double shape, double x)
{
    double term = 1 / shape, sum = term;
    for (int n = 1; n < MAX_TERMS && term > sum * DBL_EPSILON; n++) {
        term *= x / (shape + n);
        sum += term;
    }
    return sum;
}

/* The same multiple of Q(a, x): Legendre's continued fraction, by Lentz's method. */
static double upper_fraction(double shape, double x)
{
    double base = x + 1 - shape, forward = INFINITY, backward = 1 / base, value = backward;
    for (int n = 1; n < MAX_TERMS; n++) {
        const double numerator = n * (shape - n);
        base += 2;
        backward = 1 / (base + numerator * backward);
        forward = base + numerator / forward;
        value *= forward * backward;
        if (fabs(forward * backward - 1) <= 2 * DBL_EPSILON)
            break;
    }
    return value;
}

medea_tails medea_gamma_tails(double shape, double x)
{
    if (isinf(x))
        return (medea_tails){0, -INFINITY};
    const double ratio = x / shape;
    if (shape > HUGE_SHAPE)
        return medea_normal_tails((cbrt(ratio) - 1 + 1 / (9 * shape)) * 3 * sqrt(shape));
    const double factor = shape * medea_log_excess(ratio, log(ratio)) + medea_gamma_constant(shape);
    if (x > shape + 1)
        return medea_tails_from_above(factor + log(upper_fraction(shape, x)));
    const double below = fmin(0, factor + log(lower_series(shape, x)));
    return (medea_tails){below, medea_log_complement(below)};
}

static double root_between(gsl_function *function, double low, double high, double precision)
{
    gsl_root_fsolver *solver = gsl_root_fsolver_alloc(gsl_root_fsolver_brent);
    double root = NAN;
    int status = solver ? gsl_root_fsolver_set(solver, function, low, high) : GSL_ENOMEM;
    for (int i = 0; i < MAX_ROOT_STEPS && status == GSL_SUCCESS; i++) {
        status = gsl_root_fsolver_iterate(solver);
        root = status == GSL_SUCCESS ? gsl_root_fsolver_root(solver) : NAN;
        if (gsl_root_fsolver_x_upper(solver) - gsl_root_fsolver_x_lower(solver) <=
            precision + 4 * DBL_EPSILON * fabs(root))
            break;
    }
    gsl_root_fsolver_free(solver);
    return root;
}

double medea_rising_root(double (*function)(double, void *), void *context, double start,
                         double step)
{
    const double precision = 1e-13 * step;
    const bool upwards = function(start, context) < 0;
    for (int i = 0; i < MAX_DOUBLINGS; i++) {
        const double next = upwards ? start + step : start - step;
        if ((function(next, context) < 0) != upwards)
            return root_between(&(gsl_function){function, context}, fmin(start, next),
                                fmax(start, next), precision);
        start = next;
        step *= 2;
    }
    return NAN;
}
