/* A spatial index: points halved again and again across their widest dimension. */
#ifndef MEDEA_STATS_CLUSTER_KD_TREE_H
#define MEDEA_STATS_CLUSTER_KD_TREE_H
#include "stats/cluster/points.h"

typedef struct {
    uint32_t from, to; /* its points */
} medea_kd_node;

/** The root is node 1, the halves of node n are 2n and 2n + 1, and leaves start at `first_leaf`. */
typedef struct {
    medea_points points; /* in the tree's order */
    uint32_t *origins;   /* the index that each had */
    medea_kd_node *nodes;
    size_t first_leaf;
    double *boxes; /* per node, the lowest and then the highest of each coordinate */
} medea_kd_tree;

/** Indexes a copy of one or more points, owned by `pool`. O(n log n). False without memory. */
bool medea_kd_build(medea_kd_tree *tree, const medea_points *points, medea_pool *pool);

static inline const double *medea_kd_low(const medea_kd_tree *tree, size_t node)
{
    return tree->boxes + 2 * node * tree->points.dimensions;
}

static inline const double *medea_kd_high(const medea_kd_tree *tree, size_t node)
{
    return medea_kd_low(tree, node) + tree->points.dimensions;
}

/** The least and the greatest squared distance between two places. */
typedef struct {
    double least, most;
} medea_reach;

/** From the node's box to the box [low, high], which may be one point. */
static inline medea_reach medea_kd_reach(const medea_kd_tree *tree, size_t node, const double *low,
                                         const double *high)
{
    const double *own_low = medea_kd_low(tree, node), *own_high = medea_kd_high(tree, node);
    medea_reach reach = {0, 0};
    for (size_t j = 0; j < tree->points.dimensions; j++) {
        const double apart = MEDEA_MAX(own_low[j] - high[j], low[j] - own_high[j]);
        const double gap = MEDEA_MAX(apart, 0);
        const double span = MEDEA_MAX(own_high[j] - low[j], high[j] - own_low[j]);
        reach.least += gap * gap;
        reach.most += span * span;
    }
    return reach;
}

/** Whether `wanted` or more points lie within the squared `radius` of `point`. */
bool medea_kd_has_neighbours(const medea_kd_tree *tree, const double *point, double radius,
                             size_t wanted);

/** Fills squared[0..count) with the squared distances of the nearest points, ascending; infinite
 * where there are no more. */
void medea_kd_nearest(const medea_kd_tree *tree, const double *point, size_t count,
                      double *squared);

#endif
