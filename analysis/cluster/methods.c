/* Running the method that was asked for. */
#include "analysis/cluster/internal.h"
#include "stats/cluster/kmeans.h"
#include "stats/random.h"

static size_t most_clusters(const medea_cluster_work *work)
{
    const size_t usual = (size_t)fmin(fmax(2 * sqrt((double)work->points.count), 10), 100);
    return work->options->max_k ? work->options->max_k : usual;
}

/* Leaves the points that k is to be chosen on. */
static medea_status drop_noise(medea_cluster_work *work, medea_error *err)
{
    bool is_noise[MEDEA_MAX_VARIABLES], has_noise = false;
    medea_cluster_place(work, MEDEA_POINTS_BLURRED);
    const medea_status status =
        medea_find_noise_dimensions(&work->points, most_clusters(work), is_noise, err);
    for (size_t j = 0; status == MEDEA_OK && j < work->points.dimensions; j++) {
        /* Ranks miss the dependence of a column that is mostly 0. */
        is_noise[j] &= !work->blurs[j].has_ruled_zeros;
        has_noise |= is_noise[j];
    }
    if (!has_noise)
        return status;
    work->is_noise =
        medea_pool_copy(&work->pool, is_noise, work->points.dimensions, sizeof *is_noise);
    medea_cluster_place(work, MEDEA_POINTS_BLURRED);
    return work->is_noise ? MEDEA_OK : medea_fail_memory(err);
}

static medea_status choose_k(medea_cluster_work *work, medea_error *err)
{
    const bool by_tree = work->options->method == MEDEA_WARD;
    medea_pool pool = {0};
    medea_tree tree;
    medea_status status = drop_noise(work, err);
    if (status == MEDEA_OK && by_tree)
        status = medea_ward(&work->points, 0, 0, &pool, &tree, err);
    if (status == MEDEA_OK)
        status = medea_choose_k(&work->points, by_tree ? &tree : NULL, most_clusters(work),
                                &work->pool, &work->choice, err);
    medea_pool_release(&pool);
    return status;
}

/* The k that was asked for or chosen, or as many as there can be. */
static medea_status take_k(const medea_cluster_work *work, medea_result *result, size_t *k,
                           medea_error *err)
{
    *k = medea_points_distinct(&work->points, work->options->k ? work->options->k : work->choice.k);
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
    const medea_status status = take_k(work, result, k, err);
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
        status = take_k(work, result, k, err);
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

/* Rows that were dropped still take time, so they count for how long a phase lasts. */
static medea_status run_phases(medea_cluster_work *work, medea_result *result, size_t *k,
                               medea_error *err)
{
    const medea_prepared *prepared = &work->found.prepared;
    medea_phasing found;
    medea_cluster_choose_series(work, result);
    if (!medea_phases_find(work->series, work->series_count, prepared->data->table->row_count,
                           &work->pool, &found))
        return medea_fail_memory(err);
    for (size_t i = 0; i < work->points.count; i++)
        work->labels[i] = found.labels[medea_prepared_row(prepared, i)];
    *k = found.count;
    return MEDEA_OK;
}

medea_status medea_cluster_label(medea_cluster_work *work, medea_result *result, size_t *k,
                                 medea_error *err)
{
    const bool chooses = work->options->k == 0 && (work->options->method == MEDEA_KMEANS ||
                                                   work->options->method == MEDEA_WARD);
    const medea_status status = chooses ? choose_k(work, err) : MEDEA_OK;
    if (status != MEDEA_OK)
        return status;
    medea_cluster_place(work, MEDEA_POINTS_USED);
    switch (work->options->method) {
    case MEDEA_WARD:
        return run_ward(work, result, k, err);
    case MEDEA_DBSCAN:
        return run_dbscan(work, k, err);
    case MEDEA_PHASES:
        return run_phases(work, result, k, err);
    default:
        return run_kmeans(work, result, k, err);
    }
}

bool medea_cluster_judge_gaps(medea_cluster_work *work)
{
    if (work->found.k > MEDEA_MAX_AUTOMATIC_CLUSTERS)
        return true;
    medea_pool pool = {0};
    medea_random stream;
    medea_cluster_place(work, MEDEA_POINTS_BLURRED);
    const medea_points sample = medea_points_draw(&work->points, MEDEA_JUDGED_POINTS,
                                                  medea_random_start(&stream, 0, 0), NULL, &pool);
    medea_cluster_place(work, MEDEA_POINTS_ALL);
    const bool done = !pool.failed && medea_valleys_find(&sample, work->centres + sample.dimensions,
                                                         work->found.k, &work->groups);
    medea_pool_release(&pool);
    return done;
}
