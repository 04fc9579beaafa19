/* Whether the points thin out between clusters, as they cannot within a cloud that has one peak. */
#ifndef MEDEA_STATS_CLUSTER_VALLEYS_H
#define MEDEA_STATS_CLUSTER_VALLEYS_H
#include "stats/cluster/points.h"

/** The groups that remain when neighbouring clusters are joined unless a valley parts them: k if
 * all stand apart, and 1 if they merely cut up one cloud. */
typedef struct {
    size_t likely;        /* by valleys that need other evidence */
    size_t certain;       /* by those that are beyond doubt */
    bool has_far_cluster; /* which may be too small for a valley, and is one of the likely groups */
} medea_groups_apart;

static inline bool medea_groups_are_sure(const medea_groups_apart *groups)
{
    return groups->certain > 1 || groups->has_far_cluster;
}

enum { MEDEA_JUDGED_POINTS = 8000 }; /* a sample this large shows any valley that matters */

/** Judges k centres on unweighted points, in O(points x k x dimensions). False without memory. */
bool medea_valleys_find(const medea_points *points, const double *centres, size_t k,
                        medea_groups_apart *out);

#endif
