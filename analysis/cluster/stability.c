/* Hennig (2007): a cluster is stable if clustering a random half of the rows finds nearly the same
 * rows together again. */
#include "analysis/cluster/internal.h"
#include "base/progress.h"
#include "stats/cluster/search.h"
#include "stats/random.h"
#include <string.h>

/* Unless the user asks, stability is left out where it would take longer than all the rest. */
enum { MOST_CLUSTERS = 100, MOST_HALVED_ROWS = 20000 };

enum { RESAMPLES = 20, DRAWN_ROWS = 1500, DRAWN_PER_CLUSTER = 20, FIRST_STREAM = 6000 };

typedef struct {
    medea_points points;
    uint32_t *old, *new; /* labels */
    size_t *rows;        /* of the table */
} resample;

/* DBSCAN counts rows, and so do phases. */
static bool needs_whole_half(const medea_cluster_work *work)
{
    return work->options->method == MEDEA_DBSCAN || work->options->method == MEDEA_PHASES;
}

/* Large clusters give fewer than half of their rows, each of which then weighs more. A plain sample
 * would miss the small ones. */
static double chance_of(const medea_cluster_work *work, size_t cluster)
{
    const double drawn = DRAWN_PER_CLUSTER + (double)DRAWN_ROWS / (double)work->found.k;
    return needs_whole_half(work) ? 0.5 : fmin(drawn / (double)work->found.sizes[cluster], 0.5);
}

/* Draws each cluster's rows by selection sampling (Knuth's algorithm S). */
static resample draw(const medea_cluster_work *work, gsl_rng *random, medea_pool *pool)
{
    const size_t k = work->found.k, dimensions = work->points.dimensions,
                 *sizes = work->found.sizes;
    size_t *left = medea_pool_copy(pool, sizes, k + 1, sizeof *left), count = 0;
    size_t *wanted = medea_pool_take(pool, k + 1, sizeof *wanted);
    for (size_t cluster = work->first; wanted && cluster <= k; cluster++)
        count += wanted[cluster] = (size_t)ceil(chance_of(work, cluster) * (double)sizes[cluster]);
    double *values = medea_pool_take(pool, count * dimensions, sizeof *values);
    double *weights = medea_pool_take(pool, count, sizeof *weights);
    const resample half = {{values, count, dimensions, weights},
                           medea_pool_take(pool, count, sizeof *half.old),
                           medea_pool_take(pool, count, sizeof *half.new),
                           medea_pool_take(pool, count, sizeof *half.rows)};
    for (size_t i = 0, taken = 0; left && wanted && !pool->failed && taken < count; i++) {
        const uint32_t cluster = work->labels[i];
        if (gsl_rng_uniform(random) * (double)left[cluster]-- >= (double)wanted[cluster])
            continue;
        wanted[cluster]--;
        memcpy(values + taken * dimensions, medea_point(&work->points, i),
               dimensions * sizeof *values);
        weights[taken] = 1 / chance_of(work, cluster);
        half.rows[taken] = medea_prepared_row(&work->found.prepared, i);
        half.old[taken++] = cluster;
    }
    return half;
}

static bool find_phases(const medea_cluster_work *work, resample *half, medea_pool *pool)
{
    const size_t count = half->points.count;
    medea_phase_series series[MEDEA_MOST_PHASE_SERIES] = {0};
    for (size_t j = 0; j < work->series_count; j++) {
        double *values = medea_pool_take(pool, count, sizeof *values);
        for (size_t i = 0; values && i < count; i++)
            values[i] = work->series[j].values[half->rows[i]];
        series[j] = work->series[j];
        series[j].values = values;
    }
    medea_phasing found;
    if (pool->failed || !medea_phases_find(series, work->series_count, count, pool, &found))
        return false;
    half->new = found.labels;
    return true;
}

/* Clusters the resample as all rows were. */
static medea_status label(const medea_cluster_work *work, resample *half, gsl_rng *random,
                          medea_pool *pool, medea_error *err)
{
    size_t k = work->found.k;
    if (work->options->method == MEDEA_DBSCAN) {
        medea_density density = {work->density.radius, work->density.min_points / 2 + 1};
        return medea_dbscan(&half->points, &density, half->new, &k, err);
    }
    if (work->options->method == MEDEA_PHASES)
        return find_phases(work, half, pool) ? MEDEA_OK : medea_fail_memory(err);
    if (work->options->method == MEDEA_WARD) {
        medea_tree tree;
        const medea_status status = medea_ward(&half->points, k, 0, pool, &tree, err);
        if (status == MEDEA_OK)
            medea_tree_cut(&tree, k, half->new);
        return status;
    }
    medea_search search;
    if (!medea_search_start(&search, &half->points, k, 3e-4, random, pool))
        return medea_fail_memory(err);
    medea_search_seed(&search, k);
    medea_search_relocate(&search, k, 2);
    half->new = search.lloyd.labels;
    return MEDEA_OK;
}

/* Adds to each cluster's stability its share of the Jaccard index of its closest new cluster. */
static bool add_matches(medea_cluster_work *work, const resample *half, medea_pool *pool)
{
    const size_t k = work->found.k, count = half->points.count;
    double *old_sizes = medea_pool_take(pool, k + 1, sizeof *old_sizes);
    double *best = medea_pool_take(pool, k + 1, sizeof *best);
    double *new_sizes = medea_pool_take(pool, count, sizeof *new_sizes);
    medea_map overlaps = {0};
    bool done = !pool->failed;
    for (size_t i = 0; done && i < count; i++) {
        old_sizes[half->old[i]] += half->points.weights[i];
        if (half->new[i] == MEDEA_NOISE)
            continue;
        new_sizes[half->new[i]] += half->points.weights[i];
        uint64_t *overlap =
            medea_map_insert(&overlaps, medea_pair_key(half->old[i], half->new[i]), 0);
        if ((done = overlap != NULL))
            ++*overlap;
    }
    for (size_t i = 0; done && i < overlaps.capacity; i++) {
        const medea_map_slot *slot = &overlaps.slots[i];
        if (!slot->used)
            continue;
        const size_t old = slot->key >> 32;
        const double both = (double)slot->value / chance_of(work, old);
        best[old] =
            fmax(best[old], both / (old_sizes[old] + new_sizes[(uint32_t)slot->key] - both));
    }
    for (size_t cluster = 1; done && cluster <= k; cluster++)
        work->stabilities[cluster] += best[cluster];
    medea_map_release(&overlaps);
    return done;
}

static medea_status try_resample(medea_cluster_work *work, size_t number, medea_error *err)
{
    medea_pool pool = {0};
    medea_random stream;
    gsl_rng *random = medea_random_start(&stream, work->options->seed, FIRST_STREAM + number);
    resample half = draw(work, random, &pool);
    medea_status status =
        pool.failed ? medea_fail_memory(err) : label(work, &half, random, &pool, err);
    if (status == MEDEA_OK && !add_matches(work, &half, &pool))
        status = medea_fail_memory(err);
    medea_pool_release(&pool);
    return status == MEDEA_OK ? medea_progress("resampling", (double)number / RESAMPLES, err)
                              : status;
}

medea_status medea_cluster_find_stabilities(medea_cluster_work *work, medea_error *err)
{
    const size_t k = work->found.k;
    const bool is_quick =
        k <= MOST_CLUSTERS && (!needs_whole_half(work) || work->points.count <= MOST_HALVED_ROWS);
    if (!work->options->stability && (k < 2 || !is_quick))
        return MEDEA_OK;
    work->stabilities = medea_pool_take(&work->pool, k + 1, sizeof *work->stabilities);
    medea_status status = work->stabilities ? MEDEA_OK : medea_fail_memory(err);
    if (work->is_noise)
        medea_cluster_place(work, MEDEA_POINTS_USED);
    for (size_t number = 0; status == MEDEA_OK && number < RESAMPLES; number++)
        status = try_resample(work, number, err);
    for (size_t cluster = 0; status == MEDEA_OK && cluster <= k; cluster++)
        work->stabilities[cluster] =
            cluster ? fmin(work->stabilities[cluster] / RESAMPLES, 1) : NAN;
    if (work->is_noise)
        medea_cluster_place(work, MEDEA_POINTS_ALL);
    return status;
}
