/* Numerical pieces that several families share. */
#ifndef MEDEA_STATS_FIT_SPECIAL_H
#define MEDEA_STATS_FIT_SPECIAL_H
#include "stats/fit/family.h"

/** log(1 - exp(x)) for x <= 0. */
double medea_log_complement(double x);

/** The tails, from the logarithm of the upper one. */
medea_tails medea_tails_from_above(double above);

medea_tails medea_normal_tails(double z);

/** Of the gamma distribution with this shape and scale 1. GSL's underflow, and are wrong at huge
 * shapes. */
medea_tails medea_gamma_tails(double shape, double x);

/** log(Gamma(x)), safe on threads. */
double medea_log_gamma(double x);

/** shape log(shape) - shape - log(Gamma(shape)), without cancellation. */
double medea_gamma_constant(double shape);

/** log(ratio) - ratio + 1, without cancellation near 1. */
double medea_log_excess(double ratio, double log_ratio);

/** The root of a rising function, searched outwards from `start` by `step` at first; else NaN. */
double medea_rising_root(double (*function)(double, void *), void *context, double start,
                         double step);

#endif
