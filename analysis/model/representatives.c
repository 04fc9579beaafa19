/* A few real rows that stand for all, as a benchmark set. */
#include "analysis/cluster/cluster.h"
#include "analysis/model/source.h"

/* Makes each cluster's typical row the one nearest its mean in the original units, not on the
 * logarithmic scale: then weighted sums over the chosen rows come close to the true totals. */
static void choose_rows(medea_clustering *clustering, double *means, double *least)
{
    const medea_prepared *prepared = &clustering->prepared;
    const size_t width = prepared->variable_count;
    for (size_t i = 0; i < prepared->row_count; i++) {
        const size_t row = medea_prepared_row(prepared, i), k = clustering->labels[row];
        for (size_t v = 0; v < width; v++)
            means[k * width + v] +=
                prepared->variables[v].column->reals[row] / (double)clustering->sizes[k];
        least[k] = INFINITY;
    }
    for (size_t i = width; i < (clustering->k + 1) * width; i++)
        means[i] = medea_variable_scale(&prepared->variables[i % width], means[i]);
    for (size_t i = 0; i < prepared->row_count; i++) {
        const size_t row = medea_prepared_row(prepared, i), k = clustering->labels[row];
        double distance = 0;
        for (size_t v = 0; v < width; v++) {
            const double gap = medea_prepared_value(prepared, i, v) - means[k * width + v];
            distance += gap * gap;
        }
        if (distance < least[k]) {
            least[k] = distance;
            clustering->typical[k] = row;
        }
    }
}

static bool has_values(const medea_column *column, const size_t *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (medea_column_value(column, rows[i]).type != MEDEA_NULL)
            return true;
    return false;
}

static void list_representatives(const medea_table *source, const medea_clustering *clustering,
                                 medea_result *result)
{
    const size_t *rows = clustering->typical + 1, count = clustering->k;
    medea_table *table = medea_result_table(result, "representatives", "Representatives",
                                            MEDEA_SHOW_HEAD, "row:id weight:share");
    for (size_t i = 0; i < count; i++)
        MEDEA_ROW(
            table, medea_integer(rows[i] + 1),
            medea_real((double)clustering->sizes[i + 1] / (double)clustering->prepared.row_count));
    for (size_t c = 0; table && c < source->column_count; c++) {
        const medea_column *column = &source->columns[c];
        const char *name = medea_table_find(table, column->name)
                               ? medea_pool_format(&result->pool, "source_%s", column->name)
                               : column->name;
        if (has_values(column, rows, count) &&
            medea_table_add_column(table, name, column->type, column->unit))
            for (size_t i = 0; i < count; i++)
                medea_table_set(table, i, table->column_count - 1,
                                medea_column_value(column, rows[i]));
    }
}

static void compare_means(const medea_clustering *clustering, medea_result *result)
{
    const medea_prepared *prepared = &clustering->prepared;
    medea_table *table =
        medea_result_table(result, "means", "Means of all, and of the representatives",
                           MEDEA_SHOW_HEAD, "column:text mean:real weighted_mean:real");
    for (size_t v = 0; v < prepared->variable_count; v++) {
        const medea_column *column = prepared->variables[v].column;
        double mean = 0, weighted = 0;
        for (size_t i = 0; i < prepared->row_count; i++)
            mean += column->reals[medea_prepared_row(prepared, i)] / (double)prepared->row_count;
        for (size_t k = 1; k <= clustering->k; k++)
            weighted += column->reals[clustering->typical[k]] *
                        ((double)clustering->sizes[k] / (double)prepared->row_count);
        MEDEA_ROW(table, medea_string(column->name), medea_real(mean), medea_real(weighted));
    }
}

static void explain(const medea_dataset *data, const medea_clustering *clustering, size_t wanted,
                    medea_result *result)
{
    const size_t used = clustering->prepared.row_count;
    if (used < data->table->row_count)
        medea_warn(result, "the representatives do not stand for %s with a missing value",
                   medea_show_count(data->table->row_count - used, data->noun));
    if (clustering->k < wanted)
        medea_warn(result, "only %s can be picked, as the others are the same",
                   medea_show_count(clustering->k, data->noun));
    medea_headline(result,
                   "The %s %ss are represented by %zu of them, each the nearest to the mean of a "
                   "cluster and weighted by its size. The clusters explain %s of the variance.",
                   medea_show_number(used), data->noun, clustering->k,
                   medea_show_share(fmax(0, 1 - clustering->sse / clustering->total_sse)));
}

medea_status medea_model_represent(const medea_dataset *data, const medea_model_options *options,
                                   medea_result *result, medea_error *err)
{
    const medea_column *pair[2];
    const medea_dataset part = medea_model_features(data, pair);
    const medea_cluster_options wanted = {
        .prepare.scale = MEDEA_SCALE_AUTO, .k = options->representatives, .seed = options->seed};
    medea_clustering clustering = {0};
    const medea_status status = medea_cluster(&part, &wanted, NULL, &clustering, err);
    if (status != MEDEA_OK)
        return status;
    medea_pool pool = {0};
    double *means = medea_pool_take(&pool, (clustering.k + 1) * part.chosen_count, sizeof *means);
    double *least = medea_pool_take(&pool, clustering.k + 1, sizeof *least);
    const bool has_room = means && least;
    if (has_room) {
        choose_rows(&clustering, means, least);
        explain(data, &clustering, options->representatives, result);
        list_representatives(data->table, &clustering, result);
        compare_means(&clustering, result);
    }
    medea_pool_release(&pool);
    medea_clustering_release(&clustering);
    return has_room ? MEDEA_OK : medea_fail_memory(err);
}
