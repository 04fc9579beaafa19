/* k-means: the k centres to which the points' squared distances sum least. */
#ifndef MEDEA_STATS_CLUSTER_KMEANS_H
#define MEDEA_STATS_CLUSTER_KMEANS_H
#include "stats/cluster/points.h"

/**
 * Gives each of the unweighted points a label below k. There must be k different points, and then
 * every label is used. `hint` is NULL, or k centres that the result is to be no worse than.
 * The same seed gives the same labels on any processor and number of threads.
 *
 * @retval MEDEA_ERR_INTERRUPTED
 */
MEDEA_MUST_USE medea_status medea_kmeans(const medea_points *points, size_t k, const double *hint,
                                         uint64_t seed, uint32_t *labels, medea_error *err);

/**
 * About `size` weighted points on which any k centres have nearly the SSE that they have on all
 * the unweighted `points`; these themselves if they are not many more. `pool` owns the sample, and
 * is marked if it fails.
 */
medea_points medea_kmeans_sample(const medea_points *points, size_t k, size_t size, uint64_t seed,
                                 medea_pool *pool);

#endif
