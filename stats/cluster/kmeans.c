/* Several searches on a sample compete; the winner's centres are then settled on all points. */
#include "stats/cluster/kmeans.h"
#include "base/progress.h"
#include "stats/cluster/nearest.h"
#include "stats/cluster/search.h"
#include "stats/random.h"
#include <math.h>
#include <string.h>

enum { MOST_SEARCHES = 8, MAX_STEPS = 300, SAMPLE_STREAM = 1000 };

/* Fills `costs` with each point's squared distance from k centres that roughly fit, and sums it. */
static double find_rough_costs(const medea_points *points, size_t k, gsl_rng *random, float *costs,
                               medea_pool *pool)
{
    const medea_points few = medea_points_draw(points, 1000 + 20 * k, random, NULL, pool);
    medea_search rough;
    if (!medea_search_start(&rough, &few, k, 1e-2, random, pool))
        return 0;
    medea_search_seed(&rough, k);
#pragma omp parallel for schedule(dynamic, 64)
    for (size_t from = 0; from < points->count; from += MEDEA_BATCH) {
        medea_batch batch;
        medea_nearest_from(points, from, points->count, rough.lloyd.centres, rough.lloyd.k, &batch);
        for (size_t at = 0; at < batch.count; at++)
            costs[from + at] = (float)batch.first[at];
    }
    double total = 0;
    for (size_t i = 0; i < points->count; i++)
        total += costs[i];
    return total;
}

/* A plain sample would miss the rare, distant rows that decide the SSE of skewed data. So half of
 * a point's chance is in proportion to its rough cost, and its weight is the inverse of the chance.
 */
medea_points medea_kmeans_sample(const medea_points *points, size_t k, size_t size, uint64_t seed,
                                 medea_pool *pool)
{
    if (points->count <= size + size / 2)
        return *points;
    const size_t dimensions = points->dimensions, room = size + size / 2;
    medea_random stream;
    gsl_rng *random = medea_random_start(&stream, seed, SAMPLE_STREAM);
    medea_pool scratch = {0};
    float *costs = medea_pool_take(&scratch, points->count, sizeof *costs);
    const double total = costs ? find_rough_costs(points, k, random, costs, &scratch) : 0;
    double *values = medea_pool_take(pool, room * dimensions, sizeof *values);
    double *weights = medea_pool_take(pool, room, sizeof *weights);
    pool->failed |= scratch.failed;

    const double base = (double)size / 2 / (double)points->count;
    const double per_cost = total > 0 ? (double)size / 2 / total : 0;
    size_t count = 0;
    for (size_t i = 0; costs && !pool->failed && i < points->count && count < room; i++) {
        const double chance = MEDEA_MIN(base + per_cost * costs[i], 1);
        if (gsl_rng_uniform(random) >= chance)
            continue;
        memcpy(values + count * dimensions, medea_point(points, i), dimensions * sizeof *values);
        weights[count++] = 1 / chance;
    }
    medea_pool_release(&scratch);
    return (medea_points){values, count, dimensions, weights};
}

/* Small problems are cheap enough to be searched more often. */
static size_t count_searches(const medea_points *sample, size_t k)
{
    const size_t work = sample->count * k * (sample->dimensions + 4);
    return work < 200000 ? MOST_SEARCHES : work < 1000000 ? 4 : 2;
}

static void run_search(medea_search *search, size_t k, const double *hint)
{
    const medea_points *sample = search->lloyd.points;
    if (hint) {
        search->lloyd.k = k;
        memcpy(search->lloyd.centres, hint, k * sample->dimensions * sizeof *hint);
        medea_lloyd_assign(&search->lloyd);
    } else {
        medea_search_seed(search, k);
    }
    medea_search_relocate(search, k, sample->weights ? 2 : 4);
}

/* Leaves the best centres that were found in `lloyd`. False without memory. */
static bool search_sample(const medea_points *sample, size_t k, const double *hint, uint64_t seed,
                          medea_lloyd *lloyd, medea_pool *pool)
{
    const size_t count = count_searches(sample, k);
    medea_search searches[MOST_SEARCHES];
    medea_random streams[MOST_SEARCHES];
    for (size_t i = 0; i < count; i++)
        if (!medea_search_start(&searches[i], sample, k, sample->weights ? 2e-4 : 2e-5,
                                medea_random_start(&streams[i], seed, i), pool))
            return false;
#pragma omp parallel for schedule(dynamic) if (sample->count > 1000)
    for (size_t i = 0; i < count; i++)
        run_search(&searches[i], k, i == 0 ? hint : NULL);
    const medea_lloyd *best = &searches[0].lloyd;
    for (size_t i = 1; i < count; i++)
        best = searches[i].lloyd.sse < best->sse ? &searches[i].lloyd : best;
    lloyd->k = best->k;
    memcpy(lloyd->centres, best->centres, best->k * sample->dimensions * sizeof(double));
    return true;
}

static void move_to_farthest_point(medea_lloyd *lloyd, double *centre)
{
    const medea_points *points = lloyd->points;
    size_t farthest = 0;
    double most = 0;
    for (size_t i = 0; i < points->count; i++) {
        const double squared = medea_squared_distance(
            medea_point(points, i), lloyd->centres + lloyd->labels[i] * points->dimensions,
            points->dimensions);
        if (squared > most) {
            most = squared;
            farthest = i;
        }
    }
    memcpy(centre, medea_point(points, farthest), points->dimensions * sizeof *centre);
}

/* Settles the centres. One that is missing, or left without points, starts at the farthest point.
 */
static void settle_all(medea_lloyd *lloyd, size_t k, double tolerance)
{
    for (size_t round = 0; round <= k && !medea_interrupted(); round++) {
        medea_lloyd_assign(lloyd);
        medea_lloyd_iterate(lloyd, tolerance, MAX_STEPS);
        size_t unused = 0;
        while (unused < lloyd->k && medea_lloyd_size(lloyd, unused) > 0)
            unused++;
        if (unused == k || round == k)
            return;
        move_to_farthest_point(lloyd, lloyd->centres + unused * lloyd->points->dimensions);
        lloyd->k += unused == lloyd->k;
    }
}

/* Hartigan's test counts in that both centres shift when a point changes sides: leaving a cluster
 * of n gains n / (n - 1) of the squared distance, and joining one costs n / (n + 1) of it. */
static bool transfer_point(medea_lloyd *lloyd, size_t index, double *sizes)
{
    const size_t dimensions = lloyd->points->dimensions, from = lloyd->labels[index];
    const double *point = medea_point(lloyd->points, index);
    double *old = lloyd->centres + from * dimensions;
    if (sizes[from] < 2)
        return false;
    size_t to = from;
    double least = medea_squared_distance(point, old, dimensions) * sizes[from] /
                   (sizes[from] - 1) * (1 - 1e-12);
    for (size_t other = 0; other < lloyd->k; other++) {
        const double squared =
            medea_squared_distance(point, lloyd->centres + other * dimensions, dimensions);
        if (other != from && squared * sizes[other] < least * (sizes[other] + 1)) {
            least = squared * sizes[other] / (sizes[other] + 1);
            to = other;
        }
    }
    if (to == from)
        return false;
    sizes[from]--;
    sizes[to]++;
    double *new = lloyd->centres + to *dimensions;
    for (size_t j = 0; j < dimensions; j++) {
        old[j] -= (point[j] - old[j]) / sizes[from];
        new[j] += (point[j] - new[j]) / sizes[to];
    }
    lloyd->labels[index] = (uint32_t)to;
    return true;
}

/* This matters only where clusters are small. */
static void transfer_points(medea_lloyd *lloyd, double *sizes)
{
    enum { MAX_PASSES = 20 };
    for (size_t cluster = 0; cluster < lloyd->k; cluster++)
        sizes[cluster] = (double)medea_lloyd_size(lloyd, cluster);
    bool moved = true;
    for (int pass = 0; moved && pass < MAX_PASSES && !medea_interrupted(); pass++) {
        moved = false;
        for (size_t i = 0; i < lloyd->points->count; i++)
            moved |= transfer_point(lloyd, i, sizes);
    }
}

medea_status medea_kmeans(const medea_points *points, size_t k, const double *hint, uint64_t seed,
                          uint32_t *labels, medea_error *err)
{
    medea_pool pool = {0};
    medea_lloyd lloyd;
    medea_status status = medea_progress("clustering", -1, err);
    const medea_points sample = medea_kmeans_sample(points, k, 8000 + 100 * k, seed, &pool);
    double *sizes = medea_pool_take(&pool, k, sizeof *sizes);
    if (status == MEDEA_OK && !(medea_lloyd_start(&lloyd, points, k, &pool) &&
                                search_sample(&sample, k, hint, seed, &lloyd, &pool)))
        status = medea_fail_memory(err);
    if (status == MEDEA_OK) {
        lloyd.labels = labels;
        settle_all(&lloyd, k, sample.weights ? 1e-6 : 0);
        if (!sample.weights)
            transfer_points(&lloyd, sizes);
        status = medea_progress("clustering", 1, err);
    }
    medea_pool_release(&pool);
    return status;
}
