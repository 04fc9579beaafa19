/* Drawing a sample's distribution. */
#ifndef MEDEA_BASE_CDF_FIGURE_H
#define MEDEA_BASE_CDF_FIGURE_H
#include "base/figure.h"

/** Adds the empirical CDF of sorted values as steps: a few hundred, and within 0.25% of it. */
void medea_figure_add_cdf(medea_figure *figure, const double *sorted, size_t count,
                          const char *label, int colour);

/** Whether a linear axis would crowd most of these sorted values into a corner, and a logarithmic
 * one would suit: none is negative, and a quarter or more are positive. */
bool medea_suits_log_axis(const double *sorted, size_t count);

#endif
