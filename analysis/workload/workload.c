#include "analysis/workload/workload.h"
#include "analysis/cluster/phases.h"
#include "analysis/components/components.h"
#include "analysis/describe/describe.h"
#include "analysis/fit/fit.h"
#include "analysis/pca/pca.h"
#include "stats/random.h"

enum {
    MOST_CLASSES = 10,
    MOST_CUT_CLASSES = 6,
    LEAST_CLASS_SIZE = 3,
    MOST_FITTED = 6,
    MOST_SAMPLED = 100000
};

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
                   is_series ? medea_phase_classes(data, result, &classes, err)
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

/* Fills a new column of `sample` with an even sample of one column of the components. */
static medea_status sample_components(const medea_stored_run *run, const char *by,
                                      const char *rules, const char *column, gsl_rng *random,
                                      medea_column *sample, size_t *seen, medea_error *err)
{
    medea_rows *rows = NULL;
    medea_status status = medea_components_open(run->store, run->run, run->kind,
                                                medea_granularity_find(by), rules, &rows, err);
    const size_t at = status == MEDEA_OK
                          ? (size_t)(medea_table_find(rows->shape, column) - rows->shape->columns)
                          : 0;
    const medea_value *row = NULL;
    while (status == MEDEA_OK && (status = rows->next(rows, &row, err)) == MEDEA_OK && row) {
        if (row[at].type == MEDEA_NULL)
            continue;
        const size_t place =
            ++*seen <= MOST_SAMPLED ? *seen - 1 : (size_t)(gsl_rng_uniform(random) * (double)*seen);
        if (place < MOST_SAMPLED)
            sample->reals[place] = medea_value_number(row[at]);
    }
    medea_rows_close(rows);
    return status;
}

medea_status medea_workload_events(const medea_stored_run *run, bool messages, const char *rules,
                                   uint64_t seed, medea_result *result, medea_error *err)
{
    medea_dataset data = {.table =
                              medea_table_create(run->run->name, messages ? "message_size:size"
                                                                          : "burst_time:seconds"),
                          .noun = messages ? "message" : "burst"};
    medea_random random;
    size_t seen = 0;
    medea_status status =
        medea_table_resize(data.table, MOST_SAMPLED) ? MEDEA_OK : medea_fail_memory(err);
    if (status == MEDEA_OK)
        status = sample_components(run, data.noun, rules, messages ? "bytes" : "execution",
                                   medea_random_start(&random, seed, 0), data.table->columns, &seen,
                                   err);
    if (status == MEDEA_OK && seen == 0)
        status = medea_fail(err, MEDEA_ERR_DATA, "%s has no %s", run->run->name,
                            messages ? "message of a known size" : "computation");
    if (status == MEDEA_OK) {
        data.table->row_count = MEDEA_MIN(seen, MOST_SAMPLED);
        status = medea_dataset_choose(&data, NULL, NULL, err);
    }
    if (status == MEDEA_OK)
        status = medea_fit(&data, &(medea_fit_options){.quick = true, .seed = seed}, result, err);
    if (status == MEDEA_OK && seen > MOST_SAMPLED)
        medea_note(result, "The fit is to a random %s of the %s %ss.",
                   medea_show_number(MOST_SAMPLED), medea_show_number(seen), data.noun);
    medea_dataset_release(&data);
    return status;
}
