/* Running the method that was asked for: on all rows, and on halves of them to judge stability. */
#include "analysis/cluster/internal.h"
#include "stats/cluster/kmeans.h"
#include "stats/random.h"

enum { RESAMPLES = 20, FIRST_STREAM = 6000 };

static size_t most_clusters(const medea_cluster_work *work)
{
    const size_t usual = (size_t)fmin(fmax(2 * sqrt((double)work->points.count), 10), 100);
    return work->options->max_k ? work->options->max_k : usual;
}

static medea_status choose_k(medea_cluster_work *work, size_t *k, medea_error *err)
{
    /* Where several k are nearly as good, the user's seed should not pick among them. */
    const uint64_t seed = 0;
    medea_choice *choice = &work->choice;
    if (!medea_choice_start(choice, &work->points, most_clusters(work), &work->pool))
        return medea_fail_memory(err);
    medea_status status = work->tree.merges
                              ? medea_choice_try_tree(choice, &work->tree, err)
                              : medea_choice_try_kmeans(choice, &work->points, seed, err);
    if (status == MEDEA_OK)
        status = medea_choice_make(choice, &work->points, seed, err);
    *k = choice->k;
    return status;
}

/* The k that was asked for, or as many as there can be. */
static medea_status take_k(const medea_cluster_work *work, medea_result *result, size_t *k,
                           medea_error *err)
{
    *k = medea_points_distinct(&work->points, work->options->k);
    if (*k == 0)
        return medea_fail_memory(err);
    if (*k < work->options->k)
        medea_warn(result, "%zu clusters were asked for, but there are only %zu distinct %ss",
                   work->options->k, *k, work->found.prepared.data->noun);
    return MEDEA_OK;
}

static medea_status run_kmeans(medea_cluster_work *work, medea_result *result, size_t *k,
                               medea_error *err)
{
    const medea_cluster_options *options = work->options;
    const medea_status status = options->k ? take_k(work, result, k, err) : choose_k(work, k, err);
    if (status != MEDEA_OK)
        return status;
    const double *hint = options->k ? NULL : work->choice.candidates[*k].centres;
    return medea_kmeans(&work->points, *k, hint, options->seed, work->labels, err);
}

static medea_status run_ward(medea_cluster_work *work, medea_result *result, size_t *k,
                             medea_error *err)
{
    const medea_cluster_options *options = work->options;
    medea_status status =
        medea_ward(&work->points, options->k, options->seed, &work->pool, &work->tree, err);
    if (status == MEDEA_OK)
        status = options->k ? take_k(work, result, k, err) : choose_k(work, k, err);
    if (status != MEDEA_OK)
        return status;
    if (work->tree.cells)
        medea_warn(result,
                   "with over %s %ss, Ward's method starts from %s small groups of similar ones",
                   medea_show_number(MEDEA_WARD_MAX_LEAVES), work->found.prepared.data->noun,
                   medea_show_number(work->tree.leaves.count));
    medea_tree_cut(&work->tree, *k, work->labels);
    return MEDEA_OK;
}

static medea_status run_dbscan(medea_cluster_work *work, size_t *k, medea_error *err)
{
    work->density = (medea_density){work->options->eps / work->unit, work->options->min_points};
    const medea_status status = medea_dbscan(&work->points, &work->density, work->labels, k, err);
    if (status == MEDEA_OK && *k > MEDEA_MAX_CLUSTERS)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "DBSCAN finds %zu clusters, and the limit is %d; raise --eps (%g) or "
                          "--min-points (%zu)",
                          *k, MEDEA_MAX_CLUSTERS, work->density.radius * work->unit,
                          work->density.min_points);
    return status;
}

medea_status medea_cluster_label(medea_cluster_work *work, medea_result *result, size_t *k,
                                 medea_error *err)
{
    switch (work->options->method) {
    case MEDEA_WARD:
        return run_ward(work, result, k, err);
    case MEDEA_DBSCAN:
        return run_dbscan(work, k, err);
    default:
        return run_kmeans(work, result, k, err);
    }
}

/* Clusters half of the points as all of them were. */
static medea_status label_half(const medea_cluster_work *work, const medea_points *half,
                               uint64_t seed, uint32_t *labels, medea_pool *pool, medea_error *err)
{
    size_t k;
    if (work->options->method == MEDEA_DBSCAN) {
        medea_density density = {work->density.radius, work->density.min_points / 2 + 1};
        return medea_dbscan(half, &density, labels, &k, err);
    }
    k = medea_points_distinct(half, work->found.k);
    if (k == 0)
        return medea_fail_memory(err);
    if (work->options->method == MEDEA_KMEANS)
        return medea_kmeans(half, k, NULL, seed, labels, err);
    medea_tree tree;
    const medea_status status = medea_ward(half, k, seed, pool, &tree, err);
    if (status == MEDEA_OK)
        medea_tree_cut(&tree, k, labels);
    return status;
}

/* Adds to each cluster's `stabilities` the Jaccard index of its closest match among the new labels,
 * and 1 to its `trials`, unless the half has none of its points. */
static bool add_matches(medea_cluster_work *work, const uint32_t *origins, const uint32_t *labels,
                        size_t count, double *trials, medea_pool *pool)
{
    const size_t k = work->found.k;
    double *old_sizes = medea_pool_take(pool, k + 1, sizeof *old_sizes);
    double *best = medea_pool_take(pool, k + 1, sizeof *best);
    uint32_t *new_sizes = medea_pool_take(pool, count, sizeof *new_sizes);
    medea_map overlaps = {0};
    bool done = !pool->failed;
    for (size_t i = 0; done && i < count; i++) {
        const uint32_t old = work->labels[origins[i]];
        old_sizes[old]++;
        if (labels[i] == MEDEA_NOISE)
            continue;
        new_sizes[labels[i]]++;
        uint64_t *overlap = medea_map_insert(&overlaps, medea_pair_key(old, labels[i]), 0);
        if ((done = overlap != NULL))
            ++*overlap;
    }
    for (size_t i = 0; done && i < overlaps.capacity; i++) {
        const medea_map_slot *slot = &overlaps.slots[i];
        if (!slot->used)
            continue;
        const size_t old = slot->key >> 32;
        const double both = (double)slot->value;
        best[old] =
            fmax(best[old], both / (old_sizes[old] + new_sizes[(uint32_t)slot->key] - both));
    }
    for (size_t cluster = 1; done && cluster <= k; cluster++) {
        work->stabilities[cluster] += best[cluster];
        trials[cluster] += old_sizes[cluster] > 0;
    }
    medea_map_release(&overlaps);
    return done;
}

static medea_status resample(medea_cluster_work *work, size_t number, double *trials,
                             medea_error *err)
{
    const size_t count = (work->points.count + 1) / 2;
    medea_pool pool = {0};
    medea_random stream;
    gsl_rng *random = medea_random_start(&stream, work->options->seed, FIRST_STREAM + number);
    uint32_t *origins = medea_pool_take(&pool, count, sizeof *origins);
    uint32_t *labels = medea_pool_take(&pool, count, sizeof *labels);
    const medea_points half = medea_points_draw(&work->points, count, random, origins, &pool);
    medea_status status = pool.failed
                              ? medea_fail_memory(err)
                              : label_half(work, &half, gsl_rng_get(random), labels, &pool, err);
    if (status == MEDEA_OK && !add_matches(work, origins, labels, count, trials, &pool))
        status = medea_fail_memory(err);
    medea_pool_release(&pool);
    return status;
}

/* Hennig (2007): a cluster is stable if clustering a resample finds nearly the same rows again. */
medea_status medea_cluster_find_stabilities(medea_cluster_work *work, medea_error *err)
{
    const size_t k = work->found.k;
    double *trials = medea_pool_take(&work->pool, k + 1, sizeof *trials);
    work->stabilities = medea_pool_take(&work->pool, k + 1, sizeof *work->stabilities);
    if (work->pool.failed)
        return medea_fail_memory(err);
    medea_status status = MEDEA_OK;
    for (size_t number = 0; status == MEDEA_OK && number < RESAMPLES; number++)
        status = resample(work, number, trials, err);
    for (size_t cluster = 0; cluster <= k; cluster++)
        work->stabilities[cluster] =
            trials[cluster] > 0 ? work->stabilities[cluster] / trials[cluster] : NAN;
    return status;
}
