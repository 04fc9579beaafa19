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

medea_points medea_points_thin(const medea_points *points, size_t count, gsl_rng *random,
                               uint32_t *origins, medea_pool *pool)
{
    const size_t dimensions = points->dimensions;
    count = MEDEA_MIN(count, points->count);
    double *values = medea_pool_take(pool, count * dimensions, sizeof *values);
    for (size_t i = 0; values && i < count; i++) {
        const size_t from = i * points->count / count, to = (i + 1) * points->count / count;
        const size_t index = from + gsl_rng_uniform_int(random, to - from);
        memcpy(values + i * dimensions, medea_point(points, index), dimensions * sizeof *values);
        if (origins)
            origins[i] = (uint32_t)index;
    }
    return (medea_points){values, values ? count : 0, dimensions, NULL};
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
