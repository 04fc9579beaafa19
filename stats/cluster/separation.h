/* How well clusters stand apart, judged on a sample whose points go to their nearest centres. */
#ifndef MEDEA_STATS_CLUSTER_SEPARATION_H
#define MEDEA_STATS_CLUSTER_SEPARATION_H
#include "stats/cluster/rotation.h"

/** What all judgements of one set of points share. They only read it. */
typedef struct {
    medea_points few; /* for the silhouette */
    float *distances; /* between those */
    medea_points many;
    medea_principal_axes axes;
    double *rotated; /* `many` along the axes: [axis][point] */
    size_t axis_count;
} medea_separation;

/** Prepares for judging up to `max_k` centres. `pool` owns the arrays. */
MEDEA_MUST_USE medea_status medea_separation_start(medea_separation *separation,
                                                   const medea_points *points, size_t max_k,
                                                   uint64_t seed, medea_pool *pool,
                                                   medea_error *err);

/** The mean silhouette (Rousseeuw, 1987), from -1 to 1; NaN if the sample is all in one cluster.
 * False without memory. */
bool medea_silhouette(const medea_separation *separation, const double *centres, size_t k,
                      double *out);

/** How many groups remain when neighbouring clusters are joined unless the points thin out between
 * them by `significance` standard errors: k if all are distinct, 1 if they merely cut up one cloud.
 * 0 without memory. */
size_t medea_distinct_groups(const medea_separation *separation, const double *centres, size_t k,
                             double significance);

#endif
