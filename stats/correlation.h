/* Covariances and correlations between columns of `rows` values. Matrices are count x count. */
#ifndef MEDEA_STATS_CORRELATION_H
#define MEDEA_STATS_CORRELATION_H
#include "base/fail.h"
#include <stddef.h>

/** The covariances (with n - 1) of (column - origin) / spread, the origins being the means. The
 * values are finite. NULL `spreads` are all 1. O(rows x count^2), on all threads. */
MEDEA_MUST_USE medea_status medea_covariances(const double *const *columns, size_t count,
                                              size_t rows, const double *origins,
                                              const double *spreads, double *out, medea_error *err);

/** Pearson's correlation of each pair, over the rows where both are finite; NaN where one of them
 * does not vary there. `pair_rows` gets the number of such rows, and may be NULL. */
MEDEA_MUST_USE medea_status medea_pearson_matrix(const double *const *columns, size_t count,
                                                 size_t rows, double *out, size_t *pair_rows,
                                                 medea_error *err);

/** The same of the ranks among those rows, ties sharing their mean rank. */
MEDEA_MUST_USE medea_status medea_spearman_matrix(const double *const *columns, size_t count,
                                                  size_t rows, double *out, medea_error *err);

#endif
