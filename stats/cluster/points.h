/* The rows to be clustered, as points in space. */
#ifndef MEDEA_STATS_CLUSTER_POINTS_H
#define MEDEA_STATS_CLUSTER_POINTS_H
#include "base/fail.h"
#include "base/memory.h"
#include <gsl/gsl_rng.h>
#include <stdint.h>

/** Fewer than 2^32 points, whose coordinates are finite and at most about 1 in size. */
typedef struct {
    const double *values; /* [point][dimension] */
    size_t count, dimensions;
    const double *weights; /* how many rows each stands for; NULL for one each */
} medea_points;

/** The label of a point that belongs to no cluster. */
#define MEDEA_NOISE UINT32_MAX

static inline const double *medea_point(const medea_points *points, size_t index)
{
    return points->values + index * points->dimensions;
}

static inline double medea_point_weight(const medea_points *points, size_t index)
{
    return points->weights ? points->weights[index] : 1;
}

static inline double medea_squared_distance(const double *a, const double *b, size_t dimensions)
{
    double sum = 0;
    for (size_t i = 0; i < dimensions; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

/** How many different points there are, counting no further than `limit`. 0 without memory. */
size_t medea_points_distinct(const medea_points *points, size_t limit);

/** `count` of the points, drawn at random and kept in order, or all if there are no more. `pool`
 * owns the copy. Unless it is NULL, `origins` gets the index of each. */
medea_points medea_points_draw(const medea_points *points, size_t count, gsl_rng *random,
                               uint32_t *origins, medea_pool *pool);

/** Fills centres[k][dimension] and weights[k] with the means and weights of the labelled points.
 * Identical points give exactly their own value. False without memory. */
bool medea_points_means(const medea_points *points, const uint32_t *labels, size_t k,
                        double *centres, double *weights);

#endif
