/* The steps of a clustering, in order. */
#include "analysis/cluster/internal.h"
#include <stdlib.h>

static medea_status find_clusters(medea_cluster_work *work, medea_result *result, medea_error *err)
{
    size_t k = 0;
    const medea_status status = medea_cluster_label(work, result, &k, err);
    if (status == MEDEA_OK && work->is_noise)
        medea_cluster_place(work, MEDEA_POINTS_ALL);
    return status == MEDEA_OK && !medea_cluster_measure(work, k) ? medea_fail_memory(err) : status;
}

static medea_status check_options(const medea_cluster_options *options, medea_error *err)
{
    if (options->k > MEDEA_MAX_CLUSTERS || options->max_k > MEDEA_MAX_AUTOMATIC_CLUSTERS ||
        options->min_points > MEDEA_MAX_MIN_POINTS)
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "the limits are --k %d, --max-k %d, --min-points %d", MEDEA_MAX_CLUSTERS,
                          MEDEA_MAX_AUTOMATIC_CLUSTERS, MEDEA_MAX_MIN_POINTS);
    if (options->method == MEDEA_DBSCAN && (options->k || options->max_k))
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "DBSCAN finds the number of clusters itself; steer it with --eps and "
                          "--min-points");
    if (options->method == MEDEA_PHASES && (options->k || options->max_k))
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "--method phases finds the number of phases itself; --k and --max-k need "
                          "kmeans or ward");
    if (options->method != MEDEA_DBSCAN && (options->eps > 0 || options->min_points))
        return medea_fail(err, MEDEA_ERR_USAGE, "--eps and --min-points need --method dbscan");
    return MEDEA_OK;
}

static medea_status present(medea_cluster_work *work, medea_result *result, medea_error *err)
{
    if (!medea_cluster_find_traits(work))
        return medea_fail_memory(err);
    medea_cluster_tabulate(work, result);
    if (!medea_cluster_tell(work, result) ||
        (work->tree.merges && !medea_cluster_add_dendrogram(work, result)))
        return medea_fail_memory(err);
    return result->wants_figures ? medea_cluster_draw(work, result, err) : MEDEA_OK;
}

medea_status medea_cluster(const medea_dataset *data, const medea_cluster_options *options,
                           medea_result *result, medea_clustering *out, medea_error *err)
{
    medea_cluster_work work = {.options = options};
    medea_status status = check_options(options, err);
    if (status == MEDEA_OK)
        status = medea_prepare(data, &options->prepare, result, &work.found.prepared, err);
    if (status == MEDEA_OK)
        status = medea_cluster_frame(&work, err);
    if (status == MEDEA_OK)
        status = find_clusters(&work, result, err);
    if (status == MEDEA_OK && result)
        status = medea_cluster_find_stabilities(&work, err);
    if (status == MEDEA_OK && result && options->k && !medea_cluster_judge_gaps(&work))
        status = medea_fail_memory(err);
    if (status == MEDEA_OK && result)
        status = present(&work, result, err);
    if (status == MEDEA_OK && out)
        *out = work.found;
    else
        medea_clustering_release(&work.found);
    medea_pool_release(&work.pool);
    return status;
}

void medea_clustering_release(medea_clustering *clustering)
{
    medea_prepared_release(&clustering->prepared);
    free(clustering->labels);
    free(clustering->sizes);
    free(clustering->centres);
    free(clustering->typical);
    free(clustering->errors);
    *clustering = (medea_clustering){0};
}
