#include "stats/cluster/silhouette.h"
#include "stats/cluster/nearest.h"
#include <math.h>

enum { FEW = 1000 };

medea_silhouette_sample medea_silhouette_draw(const medea_points *points, gsl_rng *random,
                                              medea_pool *pool)
{
    const medea_points few = medea_points_draw(points, FEW, random, NULL, pool);
    float *distances = medea_pool_take(pool, few.count * few.count, sizeof *distances);
    for (size_t a = 0; distances && a < few.count; a++)
        for (size_t b = 0; b < a; b++)
            distances[a * few.count + b] = distances[b * few.count + a] = (float)sqrt(
                medea_squared_distance(medea_point(&few, a), medea_point(&few, b), few.dimensions));
    return (medea_silhouette_sample){few, distances};
}

/* `sums` has the point's summed distance to each cluster, `stride` apart. */
static double silhouette_of(const float *sums, size_t stride, const double *sizes, size_t k,
                            size_t own)
{
    double other = INFINITY;
    for (size_t cluster = 0; cluster < k; cluster++)
        if (cluster != own && sizes[cluster] > 0)
            other = MEDEA_MIN(other, sums[cluster * stride] / sizes[cluster]);
    if (sizes[own] < 2 || other == 0)
        return 0;
    const double within = sums[own * stride] / (sizes[own] - 1);
    return (other - within) / MEDEA_MAX(other, within);
}

bool medea_silhouette(const medea_silhouette_sample *sample, const double *centres, size_t k,
                      double *out)
{
    const size_t count = sample->points.count;
    medea_pool pool = {0};
    uint32_t labels[FEW] = {0};
    double *sizes = medea_pool_take(&pool, k, sizeof *sizes);
    float *sums = medea_pool_take(&pool, k * count, sizeof *sums);
    const bool done = !pool.failed;
    if (done) {
        medea_nearest_label(&sample->points, centres, k, labels);
        for (size_t a = 0; a < count; a++) {
            sizes[labels[a]]++;
            float *sum = sums + labels[a] * count;
            const float *distances = sample->distances + a * count;
#pragma omp simd
            for (size_t b = 0; b < count; b++)
                sum[b] += distances[b];
        }
        double total = 0;
        for (size_t a = 0; a < count; a++)
            total += silhouette_of(sums + a, count, sizes, k, labels[a]);
        *out = total / (double)count;
    }
    medea_pool_release(&pool);
    return done;
}
