/* Clouds without clusters that are otherwise like given points. Each column has the distribution
 * with one peak that is nearest to its own, tails and skew included, and a Gaussian copula keeps
 * their correlations (after Helgeson, Vock and Bair, 2021). */
#ifndef MEDEA_STATS_CLUSTER_NULL_H
#define MEDEA_STATS_CLUSTER_NULL_H
#include "stats/cluster/points.h"
#include "stats/principal.h"

typedef struct {
    size_t count;              /* of points */
    double *quantiles;         /* [dimension][point] */
    medea_principal_axes axes; /* of the normal scores */
} medea_null_cloud;

/** Fills ranks[0..count) with each point's place by one coordinate, from 0. False without memory.
 */
bool medea_points_rank(const medea_points *points, size_t dimension, uint32_t *ranks);

/** Fits two or more unweighted points. `pool` owns the arrays. */
MEDEA_MUST_USE medea_status medea_null_cloud_fit(const medea_points *points, medea_pool *pool,
                                                 medea_null_cloud *out, medea_error *err);

/** As many points as were fitted. `pool` owns them, and is marked if it fails. */
medea_points medea_null_cloud_draw(const medea_null_cloud *cloud, gsl_rng *random,
                                   medea_pool *pool);

#endif
