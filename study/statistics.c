#include "study/statistics.h"
#include "analysis/benchmarks/suite.h"
#include "analysis/cluster/phases.h"
#include "analysis/workload/workload.h"
#include <string.h>

static medea_status load(medea_study *study, const medea_source *source, const char *title,
                         medea_result *result, medea_dataset *out, medea_error *err)
{
    const medea_status status = medea_study_load(study, source, result, out, err);
    if (status == MEDEA_OK)
        medea_result_title(result, title, out->table->name);
    return status;
}

/* Adds a column to the source's table. One that has the name already gives way. */
static medea_column *add_column(medea_table *table, const char *name, medea_type type,
                                medea_unit unit)
{
    medea_column *namesake = medea_table_find(table, name);
    const char *other = name;
    while (namesake && !table->pool.failed && medea_table_find(table, other))
        other = medea_pool_format(&table->pool, "source_%s", other);
    if (namesake)
        namesake->name = other;
    return medea_table_add_column(table, name, type, unit);
}

/* Hands the source's table over to the result. Unless rows were filtered out, a row's number is
 * its rowid in an imported table. */
static void hand_over(medea_dataset *data, const medea_source *source, const char *name,
                      medea_result *result)
{
    medea_column *numbers =
        source->where ? NULL : add_column(data->table, "row", MEDEA_INTEGER, MEDEA_UNIT_IDENTIFIER);
    for (size_t row = 0; numbers && row < data->table->row_count; row++)
        numbers->integers[row] = (int64_t)row + 1;
    medea_result_adopt_table(result, name, NULL, MEDEA_SHOW_NONE, data->table);
    data->table = NULL;
}

medea_status medea_study_describe(medea_study *study, medea_source source,
                                  const medea_describe_options *options, medea_result *result,
                                  medea_error *err)
{
    medea_dataset data = {0};
    source.except = options->by;
    medea_status status = load(study, &source, "Statistics", result, &data, err);
    medea_describe_options wanted = *options;
    if (status == MEDEA_OK && !wanted.by && medea_is_benchmark_run(data.run) &&
        medea_table_find(data.table, "name"))
        wanted.by = "name"; /* the times of different benchmarks are no one sample */
    if (status == MEDEA_OK)
        status = medea_describe(&data, &wanted, result, err);
    medea_dataset_release(&data);
    return status;
}

medea_status medea_study_pca(medea_study *study, const medea_source *source,
                             const medea_pca_options *options, bool per_row, medea_result *result,
                             medea_error *err)
{
    medea_dataset data = {0};
    medea_table *scores = NULL;
    medea_status status = load(study, source, "Principal components", result, &data, err);
    if (status == MEDEA_OK)
        status = medea_pca(&data, options, result, per_row ? &scores : NULL, err);
    for (size_t i = 0; scores && i < scores->column_count; i++) {
        medea_column *column =
            add_column(data.table, scores->columns[i].name, MEDEA_REAL, MEDEA_UNIT_NONE);
        if (column)
            memcpy(column->reals, scores->columns[i].reals, scores->row_count * sizeof(double));
    }
    if (scores)
        hand_over(&data, source, "scores", result);
    medea_table_destroy(scores);
    medea_dataset_release(&data);
    return status;
}

/* The clusters of a monitor's series are its phases, in the columns that `analyze` takes. */
static medea_status suit_to_source(medea_dataset *data, medea_cluster_options *options,
                                   medea_result *result, medea_error *err)
{
    if (!medea_is_monitored(data))
        return MEDEA_OK;
    if (options->is_default_method && !options->k && !options->max_k) {
        options->method = MEDEA_PHASES;
        medea_note(result, "Phases are lasting states. `--method kmeans` clusters the intervals "
                           "without regard to their order.");
    }
    if (options->method != MEDEA_PHASES || data->chosen_by_user)
        return MEDEA_OK;
    const medea_status status = medea_workload_choose(data, "series", result, err);
    return status == MEDEA_ERR_DATA ? medea_dataset_choose(data, NULL, NULL, err) : status;
}

medea_status medea_study_cluster(medea_study *study, const medea_source *source,
                                 const medea_cluster_options *options, bool per_row,
                                 medea_result *result, medea_error *err)
{
    medea_dataset data = {0};
    medea_clustering clustering = {0};
    medea_status status = load(study, source, "Clusters", result, &data, err);
    medea_cluster_options wanted = *options;
    if (status == MEDEA_OK)
        status = suit_to_source(&data, &wanted, result, err);
    if (status == MEDEA_OK)
        status = medea_cluster(&data, &wanted, result, &clustering, err);
    if (status == MEDEA_OK && wanted.method == MEDEA_PHASES)
        status = medea_phases(&data, &clustering, result, err);
    if (status == MEDEA_OK && per_row) {
        medea_column *column =
            add_column(data.table, "cluster", MEDEA_INTEGER, MEDEA_UNIT_IDENTIFIER);
        for (size_t row = 0; column && row < data.table->row_count; row++)
            if (clustering.labels[row] != MEDEA_NONE)
                column->integers[row] = clustering.labels[row];
        hand_over(&data, source, "assignments", result);
    }
    medea_clustering_release(&clustering);
    medea_dataset_release(&data);
    return status;
}
