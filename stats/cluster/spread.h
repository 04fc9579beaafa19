/* k-means on the ranks of medea-mpi. The sample's searches are dealt out, and each rank keeps whole
 * parts of the points, so that all sums are made in the order in which one process makes them. */
#ifndef MEDEA_STATS_CLUSTER_SPREAD_H
#define MEDEA_STATS_CLUSTER_SPREAD_H
#include "stats/cluster/lloyd.h"

/** One clustering, as every rank knows it. */
typedef struct {
    size_t k, point_count;
    uint64_t seed;
    const double *hint;
    medea_points sample, points; /* the latter are this rank's, if `is_divided` */
    bool is_divided;
    medea_pool pool;
} medea_kmeans_task;

/** The leader summons the others, sends them the task, and keeps its own points. */
MEDEA_MUST_USE medea_status medea_kmeans_deal(medea_kmeans_task *task, medea_error *err);
MEDEA_MUST_USE medea_status medea_kmeans_accept(medea_kmeans_task *task, medea_error *err);

/** Gives all ranks the centres of the lowest `sse`; of equal ones, those of the first `search`. */
MEDEA_MUST_USE medea_status medea_kmeans_share_best(medea_lloyd *lloyd, double sse, size_t search,
                                                    medea_error *err);

/** Replaces `point` by that of the first rank with the largest `distance`. */
MEDEA_MUST_USE medea_status medea_kmeans_share_farthest(double distance, double *point,
                                                        size_t dimensions, medea_error *err);

/** Appends the others' labels to the leader's, which have room for all. */
MEDEA_MUST_USE medea_status medea_kmeans_gather(const medea_lloyd *lloyd, medea_error *err);

#endif
