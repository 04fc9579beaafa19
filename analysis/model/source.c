#include "analysis/model/source.h"
#include "analysis/cluster/cluster.h"
#include "analysis/model/split.h"
#include <string.h>

enum {
    LEAST_CLUSTER = 10,
    MOST_AUTOMATIC_CLUSTERS = 8,
    ROWS_PER_AUTOMATIC_CLUSTER = 50,
    MOST_SPLITS = 4
};

/* What users ask for and use. How long a job waits is the scheduler's doing. */
static const char *const job_columns[] = {
    "run_time", "processors", "requested_time",  "requested_processors",
    "cpu_time", "memory",     "requested_memory"};

static bool has_numbers(const medea_table *table, const char *name)
{
    const medea_column *column = medea_table_find(table, name);
    for (size_t row = 0; column && column->type != MEDEA_TEXT && row < table->row_count; row++)
        if (isfinite(medea_column_number(column, row)))
            return strcmp(column->name, name) == 0;
    return false;
}

medea_status medea_model_choose(medea_dataset *data, medea_error *err)
{
    const medea_table *table = data->table;
    if (data->chosen_by_user || !has_numbers(table, "submit_time") ||
        !has_numbers(table, "run_time") || !has_numbers(table, "processors"))
        return MEDEA_OK;
    medea_text list = {0};
    for (size_t i = 0; i < MEDEA_COUNT(job_columns); i++)
        if (has_numbers(table, job_columns[i]))
            medea_text_format(&list, "%s,", job_columns[i]);
    const medea_status status =
        list.failed ? medea_fail_memory(err) : medea_dataset_choose(data, list.data, NULL, err);
    medea_text_release(&list);
    data->noun = "job";
    return status;
}

medea_dataset medea_model_features(const medea_dataset *data, const medea_column **pair)
{
    medea_dataset part = *data;
    size_t found = 0;
    for (size_t i = 0; i < data->chosen_count && found < 2; i++)
        if (!strcmp(data->chosen[i]->name, "run_time") ||
            !strcmp(data->chosen[i]->name, "processors"))
            pair[found++] = data->chosen[i];
    part.chosen_by_user = false;
    if (found == 2) {
        part.chosen = pair;
        part.chosen_count = 2;
        part.chosen_by_user = true;
    }
    return part;
}

static bool takes_part(const medea_dataset *part, bool is_job, size_t row)
{
    size_t known = 0;
    for (size_t i = 0; i < part->chosen_count; i++)
        known += isfinite(part->chosen[i]->reals[row]) != 0;
    return is_job ? known == part->chosen_count : known > 0;
}

/* Among the first `kept` clusters, and by the values that the row has. */
static uint32_t nearest_cluster(const medea_clustering *clustering, size_t kept, size_t row)
{
    const medea_prepared *prepared = &clustering->prepared;
    double least = INFINITY;
    uint32_t nearest = 1;
    for (uint32_t cluster = 1; cluster <= kept; cluster++) {
        double distance = 0;
        for (size_t i = 0; i < prepared->variable_count; i++) {
            const medea_variable *variable = &prepared->variables[i];
            const double gap = medea_variable_scale(variable, variable->column->reals[row]) -
                               clustering->centres[cluster * prepared->variable_count + i];
            distance += isfinite(gap) ? gap * gap : 0;
        }
        nearest = distance < least ? cluster : nearest;
        least = fmin(least, distance);
    }
    return nearest;
}

static void divide(const medea_dataset *part, bool is_job, medea_clustering *clustering,
                   medea_partition *out)
{
    size_t kept = 1, filled[MEDEA_MOST_MODEL_CLUSTERS + 1] = {0};
    while (kept < clustering->k && clustering->sizes[kept + 1] >= LEAST_CLUSTER)
        kept++;
    uint32_t *labels = clustering->labels;
    for (size_t row = 0; row < part->table->row_count; row++) {
        if (labels[row] > kept)
            labels[row] =
                takes_part(part, is_job, row) ? nearest_cluster(clustering, kept, row) : 0;
        filled[labels[row]]++;
    }
    for (size_t i = 1; i <= kept; i++) {
        out->starts[i] = out->starts[i - 1] + filled[i];
        filled[i] = out->starts[i - 1];
    }
    for (size_t row = 0; row < part->table->row_count; row++)
        if (labels[row] > 0)
            out->rows[filled[labels[row]]++] = row;
    out->cluster_count = kept;
    out->row_count = out->starts[kept];
}

medea_status medea_model_partition(const medea_dataset *data, const medea_model_options *options,
                                   medea_pool *pool, medea_result *result, medea_partition *out,
                                   medea_error *err)
{
    const medea_column *pair[2];
    const medea_dataset part = medea_model_features(data, pair);
    const bool is_job = part.chosen == pair;
    size_t usable = 0;
    for (size_t row = 0; row < data->table->row_count; row++)
        usable += takes_part(&part, is_job, row);
    if (usable < LEAST_CLUSTER)
        return medea_fail(err, MEDEA_ERR_DATA, "%s: a model needs %d %ss with values, not %zu",
                          data->table->name, LEAST_CLUSTER, data->noun, usable);
    if (usable < data->table->row_count)
        medea_warn(result, "left out %s of %s %ss for lack of %s",
                   medea_show_number(data->table->row_count - usable),
                   medea_show_number(data->table->row_count), data->noun,
                   is_job ? "a run time or processors" : "all values");
    const size_t most =
        MEDEA_MIN(usable / ROWS_PER_AUTOMATIC_CLUSTER, (size_t)MOST_AUTOMATIC_CLUSTERS);
    /* Jobs form no clear clusters, but several are needed to get the long and wide ones right,
     * which make most of the load. */
    const size_t usual = most < 2 ? 1 : is_job ? most : 0;
    const medea_cluster_options wanted = {.prepare.scale = MEDEA_SCALE_AUTO,
                                          .k = options->k ? options->k : usual,
                                          .max_k = MEDEA_MAX(most, 2),
                                          .seed = options->seed};
    medea_clustering clustering = {0};
    *out = (medea_partition){.rows = medea_pool_take(pool, usable, sizeof *out->rows)};
    medea_status status =
        out->rows ? medea_cluster(&part, &wanted, NULL, &clustering, err) : medea_fail_memory(err);
    if (status == MEDEA_OK)
        divide(&part, is_job, &clustering, out);
    if (status == MEDEA_OK && is_job && options->k == 0) {
        const bool starts_with_runs = strcmp(pair[0]->name, "run_time") == 0;
        status = medea_partition_split(out, pair[!starts_with_runs]->reals,
                                       pair[starts_with_runs]->reals, MOST_SPLITS, err);
    }
    if (status == MEDEA_OK && out->cluster_count < options->k)
        medea_warn(result, "the model has %zu cluster%s, not %zu, as each needs %d %ss of its own",
                   out->cluster_count, medea_plural(out->cluster_count), options->k, LEAST_CLUSTER,
                   data->noun);
    medea_clustering_release(&clustering);
    return status;
}
