/* Finding the two nearest centres of many points: where k-means spends its time. */
#ifndef MEDEA_STATS_CLUSTER_NEAREST_H
#define MEDEA_STATS_CLUSTER_NEAREST_H
#include "stats/cluster/points.h"

enum { MEDEA_BATCH = 256, MEDEA_MAX_DIMENSIONS = 1000 };

/** The caller sets `count` and `indices`; a kernel fills in the rest. */
typedef struct {
    size_t count;
    uint32_t indices[MEDEA_BATCH];
    uint32_t labels[MEDEA_BATCH];                   /* of equally near centres, the first */
    double first[MEDEA_BATCH], second[MEDEA_BATCH]; /* squared; with one centre, infinite */
} medea_batch;

typedef void medea_nearest_kernel(const medea_points *points, const double *centres, size_t k,
                                  medea_batch *batch);

/** The kernels that this processor can run, the fastest first; NULL past the last. All give the
 * very bits of medea_squared_distance. */
medea_nearest_kernel *medea_nearest_kernel_at(size_t index);

/** Runs the fastest kernel. */
medea_nearest_kernel medea_nearest;

/** Runs it on the next batch of the points [from, to). */
void medea_nearest_from(const medea_points *points, size_t from, size_t to, const double *centres,
                        size_t k, medea_batch *batch);

/** Gives each point the label of its nearest centre. */
void medea_nearest_label(const medea_points *points, const double *centres, size_t k,
                         uint32_t *labels);

#endif
