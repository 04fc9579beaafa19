/* Whether the distributions of some columns differ between groups of rows, and by how much. */
#ifndef MEDEA_ANALYSIS_DISTRIBUTIONS_DISTRIBUTIONS_H
#define MEDEA_ANALYSIS_DISTRIBUTIONS_DISTRIBUTIONS_H
#include "base/dataset.h"
#include "base/groups.h"
#include "base/result.h"

enum { MEDEA_MOST_COMPARED_GROUPS = 1000 };

typedef struct {
    const char *by;       /* the column whose values make the groups */
    const char *baseline; /* the group that each other is compared with; NULL for the first */
    uint64_t seed;
} medea_distribution_options;

typedef struct {
    const medea_column *by;
    medea_groups groups;
    size_t baseline;
} medea_compared_groups;

/** @retval MEDEA_ERR_DATA there are fewer than two groups or too many, or `baseline` is none */
MEDEA_MUST_USE medea_status medea_grouping_find(const medea_dataset *data,
                                                const medea_distribution_options *options,
                                                medea_pool *pool, medea_compared_groups *out,
                                                medea_error *err);

/**
 * Compares each chosen column of `data` but `by`. Adds findings, the tables `tests`, `effects` and
 * `groups`, and overlaid CDFs.
 *
 * @retval MEDEA_ERR_DATA there are fewer than two groups or too many, `baseline` is none of them,
 *                        or no column has values in it and in another
 */
MEDEA_MUST_USE medea_status medea_distributions_compare(const medea_dataset *data,
                                                        const medea_distribution_options *options,
                                                        medea_result *result, medea_error *err);

#endif
