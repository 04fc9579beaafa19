/* Which columns have nothing to do with each other. */
#ifndef MEDEA_STATS_CLUSTER_BLOCKS_H
#define MEDEA_STATS_CLUSTER_BLOCKS_H
#include "stats/cluster/points.h"

/** Joins the dimensions of unweighted points without ties into blocks, between which no dependence
 * shows. blocks[j] gets the lowest dimension of j's block. False without memory. */
bool medea_independent_blocks(const medea_points *points, size_t *blocks);

#endif
