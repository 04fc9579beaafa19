/* The tests that see only the order of two samples' values. Each is conditional on the ties. */
#ifndef MEDEA_STATS_RANK_TESTS_H
#define MEDEA_STATS_RANK_TESTS_H
#include "base/memory.h"
#include "stats/two_sample.h"

/** How often one value occurs in the first sample, and in both. */
typedef struct {
    size_t first, all;
} medea_rank_tie;

/** The distinct values of two samples in ascending order, and the samples' sizes. */
typedef struct {
    const medea_rank_tie *ties;
    size_t tie_count;
    size_t first, second;
} medea_pooled;

/* Each takes scratch memory from `pool`; if that fails, so does the outcome. */
medea_test_outcome medea_kolmogorov_smirnov_test(const medea_pooled *pooled, medea_pool *pool);
medea_test_outcome medea_anderson_darling_test(const medea_pooled *pooled, medea_pool *pool);
medea_test_outcome medea_mann_whitney_test(const medea_pooled *pooled, medea_pool *pool);

/** The chances that `low` to `high` of a tie's places fall to the first sample. */
typedef struct {
    size_t low, high;
} medea_split_range;

/**
 * Fills chances[low..high], which needs room for `tied` + 1, with the hypergeometric probabilities
 * for a tie drawn from what is left of the samples. Those below 1e-50 of the largest are left out.
 */
medea_split_range medea_tie_splits(size_t tied, size_t first_left, size_t second_left,
                                   double *chances);

/** Room for the chances of the largest tie. */
double *medea_tie_chances(const medea_pooled *pooled, medea_pool *pool);

#endif
