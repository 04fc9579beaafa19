#include "stats/cluster/points.h"
#include "base/map.h"
#include <stdlib.h>
#include <string.h>

static uint64_t hash_of(const double *point, size_t dimensions)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < dimensions; i++) {
        const double value = point[i] + 0.0; /* the two zeros are one */
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = medea_mix(hash + bits + 1);
    }
    return hash | 1;
}

size_t medea_points_distinct(const medea_points *points, size_t limit)
{
    const size_t slots = 2 * limit + 1;
    uint64_t *seen = calloc(slots, sizeof *seen);
    size_t distinct = 0;
    for (size_t i = 0; seen && i < points->count && distinct < limit; i++) {
        const uint64_t hash = hash_of(medea_point(points, i), points->dimensions);
        size_t slot = hash % slots;
        while (seen[slot] && seen[slot] != hash)
            slot = (slot + 1) % slots;
        distinct += !seen[slot];
        seen[slot] = hash;
    }
    free(seen);
    return distinct;
}

/* Floyd's method marks the sample with one random number for each member. */
medea_points medea_points_draw(const medea_points *points, size_t count, gsl_rng *random,
                               uint32_t *origins, medea_pool *pool)
{
    const size_t dimensions = points->dimensions;
    count = MEDEA_MIN(count, points->count);
    double *values = medea_pool_take(pool, count * dimensions, sizeof *values);
    bool *drawn = values ? calloc(points->count + 1, sizeof *drawn) : NULL;
    pool->failed |= !drawn;
    if (!drawn)
        return (medea_points){.dimensions = dimensions};
    for (size_t last = points->count - count; last < points->count; last++) {
        const size_t index = gsl_rng_uniform_int(random, last + 1);
        drawn[drawn[index] ? last : index] = true;
    }
    for (size_t index = 0, i = 0; i < count; index++) {
        if (!drawn[index])
            continue;
        if (origins)
            origins[i] = (uint32_t)index;
        memcpy(values + i++ * dimensions, medea_point(points, index), dimensions * sizeof *values);
    }
    free(drawn);
    return (medea_points){values, count, dimensions, NULL};
}

bool medea_points_means(const medea_points *points, const uint32_t *labels, size_t k,
                        double *centres, double *weights)
{
    const size_t dimensions = points->dimensions;
    const double **firsts = calloc(k + 1, sizeof *firsts);
    if (!firsts)
        return false;
    memset(centres, 0, k * dimensions * sizeof *centres);
    memset(weights, 0, k * sizeof *weights);
    for (size_t i = 0; i < points->count; i++) {
        const uint32_t label = labels[i];
        if (label >= k)
            continue;
        const double *point = medea_point(points, i), weight = medea_point_weight(points, i);
        const double *first = firsts[label] = firsts[label] ? firsts[label] : point;
        double *sum = centres + label * dimensions;
        weights[label] += weight;
#pragma omp simd
        for (size_t j = 0; j < dimensions; j++)
            sum[j] += weight * (point[j] - first[j]);
    }
    for (size_t label = 0; label < k; label++)
        for (size_t j = 0; firsts[label] && j < dimensions; j++)
            centres[label * dimensions + j] =
                firsts[label][j] + centres[label * dimensions + j] / weights[label];
    free(firsts);
    return true;
}
