#include "analysis/workload/workload.h"
#include "analysis/cluster/phases.h"
#include "analysis/describe/describe.h"
#include "analysis/fit/fit.h"
#include "analysis/pca/pca.h"

enum { MOST_CLASSES = 10, MOST_CUT_CLASSES = 6, LEAST_CLASS_SIZE = 3, MOST_FITTED = 6 };

/* Rows without gaps between them are still cut into the fewest classes that explain this much. */
static const double enough_explained = 0.8;

/* If nothing varies, there is still something to describe. */
static medea_status describe_parameters(medea_dataset *data, const char *kind, medea_result *result,
                                        medea_error *err)
{
    medea_status status = medea_workload_choose(data, kind, result, err);
    if (status == MEDEA_ERR_DATA && strcmp(kind, "series") == 0)
        status = medea_dataset_choose(data, NULL, NULL, err);
    return status == MEDEA_OK ? medea_describe(data, &(medea_describe_options){0}, result, err)
                              : status;
}

static size_t practical_class_count(const medea_result *result, size_t first_item, size_t row_count)
{
    const medea_table *evidence = NULL;
    for (const medea_item *item = result->items + first_item;
         item < result->items + result->item_count; item++)
        if (item->kind == MEDEA_ITEM_TABLE && medea_ends_with(item->name, "evidence"))
            evidence = item->table;
    size_t count = 1;
    while (evidence && count < MEDEA_MIN(evidence->row_count, MOST_CUT_CLASSES) &&
           (count + 1) * LEAST_CLASS_SIZE <= row_count &&
           medea_value_number(medea_table_value(evidence, "sse", count - 1)) >
               (1 - enough_explained) * medea_value_number(medea_table_value(evidence, "sse", 0)))
        count++;
    return count;
}

static medea_status find_classes(const medea_dataset *data, bool cuts_anyway, uint64_t seed,
                                 medea_result *result, medea_clustering *out, medea_error *err)
{
    const size_t start = result->item_count;
    medea_cluster_options options = {
        .prepare.scale = MEDEA_SCALE_AUTO, .max_k = MOST_CLASSES, .seed = seed};
    const medea_status status = medea_cluster(data, &options, result, out, err);
    if (status != MEDEA_OK || out->k > 1 || !cuts_anyway ||
        (options.k = practical_class_count(result, start, out->prepared.row_count)) < 2)
        return status;
    medea_clustering_release(out);
    medea_result_truncate(result, start);
    return medea_cluster(data, &options, result, out, err);
}

void medea_workload_characterize(medea_dataset *data, const char *kind, uint64_t seed,
                                 medea_outline *outline)
{
    medea_result *result = outline->result;
    medea_error *err = &outline->error;
    const bool is_table = strcmp(kind, "table") == 0, is_series = strcmp(kind, "series") == 0;
    if (!MEDEA_STEP(outline, "parameters", "The workload's parameters",
                    describe_parameters(data, kind, result, err)))
        return;
    const medea_pca_options scaled = {.prepare.scale = MEDEA_SCALE_AUTO};
    if (data->chosen_count > 1 &&
        MEDEA_STEP(outline, "pca", "Principal components",
                   medea_pca(data, &scaled, result, NULL, err)) &&
        !is_table)
        medea_outline_demote(outline);
    medea_clustering classes = {0};
    if (MEDEA_STEP(outline, "clusters", "Workload classes",
                   is_series
                       ? medea_cluster(
                             data, &(medea_cluster_options){.method = MEDEA_PHASES, .seed = seed},
                             result, &classes, err)
                       : find_classes(data, !is_table, seed, result, &classes, err)) &&
        is_series)
        (void)MEDEA_STEP(outline, "phases", "Phases", medea_phases(data, &classes, result, err));
    medea_clustering_release(&classes);
    data->chosen_count = MEDEA_MIN(data->chosen_count, MOST_FITTED);
    if (MEDEA_STEP(
            outline, "fits", "Distributions",
            medea_fit(data, &(medea_fit_options){.quick = true, .seed = seed}, result, err)) &&
        !is_table)
        medea_outline_demote(outline);
}
