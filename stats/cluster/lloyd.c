/* Most distances need not be computed (after Hamerly, 2010). A point's margin is how much farther
 * its second centre is than its first. A step can shrink that by no more than the move of its own
 * centre plus the largest move of another. Each cluster adds these up as its drift, and a point is
 * looked at again only when the drift has used up its margin. The sums of the clusters and the SSE
 * are updated by the points that change sides. */
#include "stats/cluster/lloyd.h"
#include "base/progress.h"
#include "stats/cluster/nearest.h"
#include "stats/parts.h"
#include <math.h>
#include <string.h>

/* A cluster's totals: these, then the weighted sum of each coordinate. */
enum { SIZE, WEIGHT, ERROR, UTILITY, SUMS };

static size_t width_of(const medea_lloyd *lloyd)
{
    return SUMS + lloyd->points->dimensions;
}

/* The parts' totals lie a cache line apart. */
static size_t part_stride(const medea_lloyd *lloyd, size_t k)
{
    return k * width_of(lloyd) + 8;
}

bool medea_lloyd_start(medea_lloyd *lloyd, const medea_points *points, size_t capacity,
                       medea_pool *pool)
{
    *lloyd = (medea_lloyd){points, .parts = medea_part_count(points->count, 32 * capacity)};
    lloyd->centres = medea_pool_take(pool, capacity * points->dimensions, sizeof(double));
    lloyd->labels = medea_pool_take(pool, points->count, sizeof *lloyd->labels);
    lloyd->margins = medea_pool_take(pool, points->count, sizeof *lloyd->margins);
    lloyd->errors = medea_pool_take(pool, capacity, sizeof(double));
    lloyd->utilities = medea_pool_take(pool, capacity, sizeof(double));
    lloyd->moves = medea_pool_take(pool, capacity, sizeof(double));
    lloyd->drifts = medea_pool_take(pool, capacity, sizeof(double));
    lloyd->totals = medea_pool_take(pool, capacity * width_of(lloyd), sizeof(double));
    lloyd->changes =
        medea_pool_take(pool, lloyd->parts * part_stride(lloyd, capacity), sizeof(double));
    return !pool->failed;
}

size_t medea_lloyd_size(const medea_lloyd *lloyd, size_t cluster)
{
    return (size_t)lloyd->totals[cluster * width_of(lloyd) + SIZE];
}

/* Adds the point to a cluster's totals, or takes it out if `sign` is -1. */
static inline void count_point(const medea_points *points, size_t index, double sign,
                               double squared_distance, double *totals)
{
    const double *point = medea_point(points, index);
    const double weight = sign * medea_point_weight(points, index);
    totals[SIZE] += sign;
    totals[WEIGHT] += weight;
    totals[ERROR] += weight * squared_distance;
#pragma omp simd
    for (size_t j = 0; j < points->dimensions; j++)
        totals[SUMS + j] += weight * point[j];
}

/* The margin is stored as the drift at which it runs out, rounded down. */
static inline void keep_label(medea_lloyd *lloyd, const medea_batch *batch, size_t at)
{
    const uint32_t index = batch->indices[at], label = batch->labels[at];
    const double margin = sqrt(batch->second[at]) - sqrt(batch->first[at]);
    lloyd->labels[index] = label;
    lloyd->margins[index] = (float)((margin + lloyd->drifts[label]) * (1 - 0x1p-22));
}

static void assign_part(medea_lloyd *lloyd, size_t from, size_t to, double *changes)
{
    const medea_points *points = lloyd->points;
    medea_batch batch;
    for (; from < to; from += MEDEA_BATCH) {
        medea_nearest_from(points, from, to, lloyd->centres, lloyd->k, &batch);
        for (size_t at = 0; at < batch.count; at++) {
            double *totals = changes + batch.labels[at] * width_of(lloyd);
            count_point(points, from + at, 1, batch.first[at], totals);
            totals[UTILITY] +=
                medea_point_weight(points, from + at) * (batch.second[at] - batch.first[at]);
            keep_label(lloyd, &batch, at);
        }
    }
}

static void reassign_part(medea_lloyd *lloyd, size_t from, size_t to, double *changes)
{
    const medea_points *points = lloyd->points;
    const size_t width = width_of(lloyd), dimensions = points->dimensions;
    medea_batch batch;
    while (from < to) {
        size_t count = 0;
        for (; from < to && count < MEDEA_BATCH; from++) {
            batch.indices[count] = (uint32_t)from;
            count += lloyd->margins[from] <= lloyd->drifts[lloyd->labels[from]];
        }
        batch.count = count;
        medea_nearest(points, lloyd->centres, lloyd->k, &batch);
        for (size_t at = 0; at < count; at++) {
            const uint32_t index = batch.indices[at], old = lloyd->labels[index];
            keep_label(lloyd, &batch, at);
            if (batch.labels[at] == old)
                continue;
            const double before = medea_squared_distance(
                medea_point(points, index), lloyd->centres + old * dimensions, dimensions);
            count_point(points, index, -1, before, changes + old * width);
            count_point(points, index, 1, batch.first[at], changes + batch.labels[at] * width);
        }
    }
}

/* Runs `work` on every part, and adds what it changed to the totals and the SSE. */
static void sweep(medea_lloyd *lloyd, void (*work)(medea_lloyd *, size_t, size_t, double *))
{
    const size_t parts = lloyd->parts, width = width_of(lloyd), count = lloyd->points->count;
    const size_t stride = part_stride(lloyd, lloyd->k);
    memset(lloyd->changes, 0, parts * stride * sizeof *lloyd->changes);
#pragma omp parallel for schedule(dynamic) if (parts > 1)
    for (size_t part = 0; part < parts; part++)
        work(lloyd, medea_part_start(count, parts, part), medea_part_start(count, parts, part + 1),
             lloyd->changes + part * stride);
    for (size_t part = 0; part < parts; part++) {
        const double *changes = lloyd->changes + part * stride;
        for (size_t at = 0; at < lloyd->k * width; at++)
            lloyd->totals[at] += changes[at];
        for (size_t cluster = 0; cluster < lloyd->k; cluster++)
            lloyd->sse += changes[cluster * width + ERROR];
    }
}

void medea_lloyd_assign(medea_lloyd *lloyd)
{
    const size_t width = width_of(lloyd);
    memset(lloyd->totals, 0, lloyd->k * width * sizeof *lloyd->totals);
    memset(lloyd->drifts, 0, lloyd->k * sizeof *lloyd->drifts);
    lloyd->sse = 0;
    sweep(lloyd, assign_part);
    for (size_t cluster = 0; cluster < lloyd->k; cluster++) {
        lloyd->errors[cluster] = lloyd->totals[cluster * width + ERROR];
        lloyd->utilities[cluster] = lloyd->totals[cluster * width + UTILITY];
    }
}

/* Returns the square of the move. */
static double move_centre(medea_lloyd *lloyd, size_t cluster)
{
    const size_t dimensions = lloyd->points->dimensions;
    const double *totals = lloyd->totals + cluster * width_of(lloyd);
    double *centre = lloyd->centres + cluster * dimensions, squared = 0;
    for (size_t j = 0; totals[SIZE] > 0 && j < dimensions; j++) {
        const double mean = totals[SUMS + j] / totals[WEIGHT];
        squared += (mean - centre[j]) * (mean - centre[j]);
        centre[j] = mean;
    }
    lloyd->sse -= totals[WEIGHT] * squared;
    return squared;
}

static void move_centres(medea_lloyd *lloyd)
{
    double largest = 0, next = 0;
    for (size_t cluster = 0; cluster < lloyd->k; cluster++) {
        const double move = lloyd->moves[cluster] = sqrt(move_centre(lloyd, cluster));
        next = MEDEA_MAX(next, MEDEA_MIN(largest, move));
        largest = MEDEA_MAX(largest, move);
    }
    for (size_t cluster = 0; cluster < lloyd->k; cluster++)
        lloyd->drifts[cluster] +=
            lloyd->moves[cluster] + (lloyd->moves[cluster] == largest ? next : largest);
}

void medea_lloyd_iterate(medea_lloyd *lloyd, double tolerance, size_t max_steps)
{
    /* Subtracting gains leaves rounding error of the size of the SSE that was last measured. */
    double measured = lloyd->sse;
    move_centres(lloyd);
    for (size_t step = 0; step < max_steps && !medea_interrupted(); step++) {
        double before = lloyd->sse;
        if (before < 1e-6 * measured) {
            medea_lloyd_assign(lloyd);
            measured = lloyd->sse;
            before = INFINITY;
        } else {
            sweep(lloyd, reassign_part);
        }
        move_centres(lloyd);
        if (before - lloyd->sse <= tolerance * fabs(lloyd->sse))
            break;
    }
}
