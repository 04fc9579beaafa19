/* DBSCAN (Ester, Kriegel, Sander and Xu, 1996): clusters of any shape, wherever points lie dense.
 */
#ifndef MEDEA_STATS_CLUSTER_DBSCAN_H
#define MEDEA_STATS_CLUSTER_DBSCAN_H
#include "stats/cluster/points.h"

/** A core point has `min_points` points, itself included, within `radius`. */
typedef struct {
    double radius;
    size_t min_points;
} medea_density;

/**
 * Core points within the radius of each other share a label below `*k`. Any other point takes that
 * of the nearest core point within the radius, or else MEDEA_NOISE. A member of `density` that is 0
 * is chosen from the points, and filled in.
 *
 * In few dimensions the time is near O(n log n), however many points lie within the radius.
 */
MEDEA_MUST_USE medea_status medea_dbscan(const medea_points *points, medea_density *density,
                                         uint32_t *labels, size_t *k, medea_error *err);

#endif
