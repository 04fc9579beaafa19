#include "stats/cluster/separation.h"
#include "stats/cluster/nearest.h"
#include "stats/random.h"
#include <math.h>
#include <string.h>

enum { FEW = 1000, MANY = 8000, STREAM = 2000 };

/* A valley holds at most this share of the points at its lower rim. */
static const double VALLEY_DEPTH = 0.8;

/* Clusters this many radii apart are distinct even if they have too few points for that test. Among
 * few points in few dimensions, chance alone leaves wider gaps. */
static const double WIDE_GAP = 6;

static void measure_distances(medea_separation *self)
{
    const medea_points *few = &self->few;
    for (size_t a = 0; a < few->count; a++)
        for (size_t b = 0; b < a; b++)
            self->distances[a * few->count + b] = self->distances[b * few->count + a] = (float)sqrt(
                medea_squared_distance(medea_point(few, a), medea_point(few, b), few->dimensions));
}

medea_status medea_separation_start(medea_separation *separation, const medea_points *points,
                                    size_t max_k, uint64_t seed, medea_pool *pool, medea_error *err)
{
    medea_random stream;
    gsl_rng *random = medea_random_start(&stream, seed, STREAM);
    medea_separation self = {.axis_count = MEDEA_MIN(points->dimensions, max_k)};
    self.many = medea_points_draw(points, MANY, random, NULL, pool);
    self.few = medea_points_draw(points, FEW, random, NULL, pool);
    self.distances = medea_pool_take(pool, self.few.count * self.few.count, sizeof(float));
    self.rotated = medea_pool_take(pool, self.many.count * self.axis_count, sizeof(double));
    const medea_status status = pool->failed ? medea_fail_memory(err)
                                             : medea_points_axes(&self.many, pool, &self.axes, err);
    if (status != MEDEA_OK)
        return status;
    measure_distances(&self);
    for (size_t i = 0; i < self.many.count; i++) {
        double scores[MEDEA_MAX_DIMENSIONS];
        medea_point_project(&self.axes, medea_point(&self.many, i), self.axis_count, scores);
        for (size_t axis = 0; axis < self.axis_count; axis++)
            self.rotated[axis * self.many.count + i] = scores[axis];
    }
    *separation = self;
    return MEDEA_OK;
}

/* Labels the points, and counts each cluster's. */
static void label_points(const medea_points *points, const double *centres, size_t k,
                         uint32_t *labels, double *sizes)
{
    medea_batch batch;
    for (size_t from = 0; from < points->count; from += MEDEA_BATCH) {
        medea_nearest_from(points, from, points->count, centres, k, &batch);
        for (size_t at = 0; at < batch.count; at++)
            sizes[labels[from + at] = batch.labels[at]]++;
    }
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

bool medea_silhouette(const medea_separation *separation, const double *centres, size_t k,
                      double *out)
{
    const size_t count = separation->few.count;
    medea_pool pool = {0};
    uint32_t labels[FEW] = {0};
    double *sizes = medea_pool_take(&pool, k, sizeof *sizes);
    float *sums = medea_pool_take(&pool, k * count, sizeof *sums);
    const bool done = !pool.failed;
    if (done) {
        label_points(&separation->few, centres, k, labels, sizes);
        for (size_t a = 0; a < count; a++) {
            float *sum = sums + labels[a] * count;
            const float *distances = separation->distances + a * count;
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

/* The clusters along the first k - 1 axes: further ones would mostly add noise to distances. */
typedef struct {
    const double *points; /* [axis][point] */
    size_t count, axes, k;
    double *centres;
    double *radii, usual_radius;  /* root mean squares */
    double *to_first, *to_second; /* per point, squared distances to two centres */
    double significance;
} landscape;

static void measure_radii(landscape *land, const uint32_t *labels, const double *sizes)
{
    double total = 0;
    for (size_t axis = 0; axis < land->axes; axis++)
        for (size_t i = 0; i < land->count; i++) {
            const double offset =
                land->points[axis * land->count + i] - land->centres[labels[i] * land->axes + axis];
            land->radii[labels[i]] += offset * offset;
        }
    for (size_t cluster = 0; cluster < land->k; cluster++) {
        total += land->radii[cluster];
        land->radii[cluster] = sqrt(land->radii[cluster] / fmax(sizes[cluster] - 1, 1));
    }
    land->usual_radius = sqrt(total / fmax((double)land->count - (double)land->k, 1));
}

static double squared_span(const landscape *land, size_t a, size_t b)
{
    return medea_squared_distance(land->centres + a * land->axes, land->centres + b * land->axes,
                                  land->axes);
}

static void measure_from(const landscape *land, size_t cluster, double *squared)
{
    memset(squared, 0, land->count * sizeof *squared);
    for (size_t axis = 0; axis < land->axes; axis++) {
        const double *values = land->points + axis * land->count;
        const double centre = land->centres[cluster * land->axes + axis];
#pragma omp simd
        for (size_t i = 0; i < land->count; i++)
            squared[i] += (values[i] - centre) * (values[i] - centre);
    }
}

/* The points within `radius` of the place that is `share` of the way from the first centre to the
 * second. Stewart's theorem gives a point's distance from it. */
static double count_near(const landscape *land, double span, double share, double radius)
{
    const double limit = radius * radius + share * (1 - share) * span * span;
    size_t count = 0;
    for (size_t i = 0; i < land->count; i++)
        count += (1 - share) * land->to_first[i] + share * land->to_second[i] <= limit;
    return (double)count;
}

/* In a single cloud, a ball between two places holds no fewer points than the emptier of them. */
static bool are_distinct(const landscape *land, size_t a, size_t b)
{
    const double span = sqrt(squared_span(land, a, b));
    const double chance = 1 + (double)(land->k * land->k) / (double)(land->count * land->axes) / 2;
    if (span > WIDE_GAP * chance * fmax(land->usual_radius, fmax(land->radii[a], land->radii[b])))
        return true;
    const double radius = fmax(span / 4, fmin(land->radii[a], land->radii[b]));
    measure_from(land, a, land->to_first);
    measure_from(land, b, land->to_second);
    const double rim = fmin(count_near(land, span, 0, radius), count_near(land, span, 1, radius));
    double valley = rim;
    for (int step = -1; step <= 1; step++)
        valley = fmin(valley, count_near(land, span, 0.5 + 0.15 * step, radius));
    return valley < VALLEY_DEPTH * rim && rim - valley > land->significance * sqrt(rim + valley);
}

/* Tests the edges of the centres' minimum spanning tree, as Prim's method finds them. `spans` holds
 * how far each centre is from the tree, or -1 once it is part of it, and `links` to where. */
static size_t count_groups(const landscape *land, double *spans, size_t *links)
{
    size_t groups = 1;
    for (size_t added = 0, size = 1; size < land->k; size++) {
        size_t next = land->k;
        spans[added] = -1;
        for (size_t other = 0; other < land->k; other++) {
            if (spans[other] < 0)
                continue;
            const double span = squared_span(land, added, other);
            if (size == 1 || span < spans[other]) {
                spans[other] = span;
                links[other] = added;
            }
            next = next == land->k || spans[other] < spans[next] ? other : next;
        }
        groups += are_distinct(land, next, links[next]);
        added = next;
    }
    return groups;
}

size_t medea_distinct_groups(const medea_separation *separation, const double *centres, size_t k,
                             double significance)
{
    const medea_points *many = &separation->many;
    medea_pool pool = {0};
    landscape land = {separation->rotated, many->count, MEDEA_MIN(separation->axis_count, k - 1),
                      .k = k, .significance = significance};
    land.centres = medea_pool_take(&pool, k * land.axes, sizeof(double));
    land.radii = medea_pool_take(&pool, k, sizeof(double));
    land.to_first = medea_pool_take(&pool, many->count, sizeof(double));
    land.to_second = medea_pool_take(&pool, many->count, sizeof(double));
    uint32_t *labels = medea_pool_take(&pool, many->count, sizeof *labels);
    double *sizes = medea_pool_take(&pool, k, sizeof *sizes);
    double *spans = medea_pool_take(&pool, k, sizeof *spans);
    size_t *links = medea_pool_take(&pool, k, sizeof *links), groups = 0;
    if (!pool.failed) {
        for (size_t cluster = 0; cluster < k; cluster++)
            medea_point_project(&separation->axes, centres + cluster * many->dimensions, land.axes,
                                land.centres + cluster * land.axes);
        label_points(many, centres, k, labels, sizes);
        measure_radii(&land, labels, sizes);
        groups = count_groups(&land, spans, links);
    }
    medea_pool_release(&pool);
    return groups;
}
