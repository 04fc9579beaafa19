/* Ward's hierarchical clustering: always join the two clusters whose union adds least to the SSE.
 */
#ifndef MEDEA_STATS_CLUSTER_WARD_H
#define MEDEA_STATS_CLUSTER_WARD_H
#include "stats/cluster/points.h"

/** Up to this many points are each a leaf of the tree. More are first gathered into small cells. */
enum { MEDEA_WARD_MAX_LEAVES = 20000, MEDEA_WARD_CELLS = 2000 };

/** A cluster is named by its lowest leaf. */
typedef struct {
    uint32_t first, second; /* first < second */
    double cost;            /* the rise in the SSE */
} medea_merge;

typedef struct {
    medea_points leaves; /* weighted if they are cells */
    uint32_t *cells;     /* per point, its leaf; NULL if the points are the leaves */
    size_t point_count;
    double leaf_sse;
    medea_merge *merges; /* one fewer than the leaves, the cheapest first */
} medea_tree;

/** Builds the tree of unweighted points, with at least `k` leaves if there are so many different
 * points. `pool` owns it. O(leaves^2) time, linear memory. */
MEDEA_MUST_USE medea_status medea_ward(const medea_points *points, size_t k, uint64_t seed,
                                       medea_pool *pool, medea_tree *out, medea_error *err);

/** Labels each leaf below k, as the tree stands when k clusters are left. */
void medea_tree_cut_leaves(const medea_tree *tree, size_t k, uint32_t *labels);

/** The same for each point. */
void medea_tree_cut(const medea_tree *tree, size_t k, uint32_t *labels);

#endif
