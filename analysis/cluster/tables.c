/* A clustering's numbers, as tables. */
#include "analysis/cluster/internal.h"

enum { MOST_SHOWN_VARIABLES = 10, MOST_SHOWN_CLUSTERS = 20 };

/* Adds a column like one of the source's, under another name if the table has taken that. */
static void add_column_like(medea_table *table, const medea_column *column, medea_type type,
                            medea_pool *pool)
{
    const char *name = column->name;
    while (table && !pool->failed && medea_table_find(table, name))
        name = medea_pool_format(pool, "source_%s", name);
    medea_table_add_column(table, name, type, column->unit);
}

static void add_summary(const medea_cluster_work *work, medea_result *result)
{
    static const char *const structures[] = {"none", "weak", "clear"};
    const medea_clustering *found = &work->found;
    medea_result_value(result, "k", medea_integer(found->k), MEDEA_UNIT_NONE);
    medea_result_value(result, "rows", medea_integer(work->points.count), MEDEA_UNIT_NONE);
    medea_result_value(result, "sse", medea_real(found->sse), MEDEA_UNIT_NONE);
    medea_result_value(result, "explained", medea_real(1 - found->sse / found->total_sse),
                       MEDEA_UNIT_SHARE);
    if (work->options->method == MEDEA_DBSCAN) {
        medea_result_value(result, "noise", medea_integer(found->sizes[0]), MEDEA_UNIT_NONE);
        medea_result_value(result, "eps", medea_real(work->density.radius * work->unit),
                           MEDEA_UNIT_NONE);
        medea_result_value(result, "min_points", medea_integer(work->density.min_points),
                           MEDEA_UNIT_NONE);
    }
    const medea_structure structure = work->choice.candidates ? work->choice.structure
                                      : found->k > 1          ? MEDEA_STRUCTURE_CLEAR
                                                              : MEDEA_STRUCTURE_NONE;
    if (work->choice.candidates || work->options->method == MEDEA_PHASES)
        medea_result_value(result, "structure", medea_string(structures[structure]),
                           MEDEA_UNIT_NONE);
}

static medea_table_show how_much(const medea_cluster_work *work)
{
    return work->found.k <= MOST_SHOWN_CLUSTERS ? MEDEA_SHOW_ALL : MEDEA_SHOW_HEAD;
}

static void add_clusters(const medea_cluster_work *work, medea_result *result)
{
    const medea_clustering *found = &work->found;
    medea_table *table = medea_result_table(result, "clusters", "Clusters", how_much(work),
                                            "cluster:id size:int share:share radius:real");
    if (work->stabilities)
        medea_table_add_column(table, "stability", MEDEA_REAL, MEDEA_UNIT_NONE);
    for (size_t cluster = work->first; cluster <= found->k; cluster++) {
        const double size = (double)found->sizes[cluster];
        MEDEA_ROW(table, medea_integer(cluster), medea_integer(size),
                  medea_real(size / (double)work->points.count),
                  medea_real(sqrt(found->errors[cluster] / size)));
        if (work->stabilities)
            medea_table_set(table, cluster - work->first, 4,
                            medea_real(work->stabilities[cluster]));
    }
}

static void add_centres(const medea_cluster_work *work, medea_result *result)
{
    const medea_prepared *prepared = &work->found.prepared;
    medea_table *table = medea_result_table(
        result, "centres", "Each column within each cluster", MEDEA_SHOW_DETAIL,
        "cluster:id column:text value:real sd:real min:real max:real share:share");
    for (size_t cluster = work->first; cluster <= work->found.k; cluster++)
        for (size_t i = 0; i < prepared->variable_count; i++) {
            const medea_trait *trait = &work->traits[cluster * prepared->variable_count + i];
            MEDEA_ROW(table, medea_integer(cluster),
                      medea_string(prepared->variables[i].column->name), medea_real(trait->mean),
                      medea_real(trait->sd), medea_real(trait->min), medea_real(trait->max),
                      medea_real(trait->share));
        }
}

/* The centres again, for people: side by side, and each column in its unit. */
static void add_means(const medea_cluster_work *work, medea_result *result)
{
    const medea_prepared *prepared = &work->found.prepared;
    const size_t count = MEDEA_MIN(prepared->variable_count, (size_t)MOST_SHOWN_VARIABLES);
    medea_table *table = medea_result_table(
        result, "means", count < prepared->variable_count ? "Means of the first columns" : "Means",
        how_much(work), "cluster:id");
    for (size_t i = 0; i < count; i++)
        add_column_like(table, prepared->variables[i].column, MEDEA_REAL, &result->pool);
    for (size_t cluster = work->first; cluster <= work->found.k; cluster++) {
        medea_value row[1 + MOST_SHOWN_VARIABLES] = {medea_integer(cluster)};
        for (size_t i = 0; i < count; i++)
            row[1 + i] = medea_real(work->traits[cluster * prepared->variable_count + i].mean);
        medea_table_append(table, row, 1 + count);
    }
}

static void add_nearest(const medea_cluster_work *work, medea_result *result)
{
    const medea_dataset *data = work->found.prepared.data;
    const medea_table *source = data->table;
    medea_table *table = medea_result_table(
        result, "nearest",
        medea_pool_format(&result->pool, "The %s nearest each centre", data->noun),
        MEDEA_SHOW_DETAIL, "cluster:id");
    for (size_t i = 0; i < source->column_count; i++)
        add_column_like(table, &source->columns[i], source->columns[i].type, &result->pool);
    for (size_t cluster = 1; cluster <= work->found.k; cluster++) {
        MEDEA_ROW(table, medea_integer(cluster));
        for (size_t i = 0; i < source->column_count; i++)
            medea_table_set(table, cluster - 1, 1 + i,
                            medea_column_value(&source->columns[i], work->found.typical[cluster]));
    }
}

static medea_value finite_or_null(double value)
{
    return isfinite(value) ? medea_real(value) : medea_null();
}

static void add_evidence(const medea_cluster_work *work, medea_result *result)
{
    medea_table *table = medea_result_table(
        result, "evidence", "Evidence for the number of clusters",
        work->choice.max_k <= MOST_SHOWN_CLUSTERS ? MEDEA_SHOW_ALL : MEDEA_SHOW_DETAIL,
        "k:int sse:real calinski_harabasz:real silhouette:real omsr:real groups:int score:int "
        "gap:real");
    for (size_t k = 1; k <= work->choice.max_k; k++) {
        const medea_k_candidate *candidate = &work->choice.candidates[k];
        MEDEA_ROW(table, medea_integer(k), medea_real(candidate->sse * work->unit * work->unit),
                  finite_or_null(candidate->calinski_harabasz),
                  finite_or_null(candidate->silhouette), finite_or_null(candidate->omsr),
                  candidate->groups.likely ? medea_integer(candidate->groups.likely) : medea_null(),
                  isnan(candidate->score) ? medea_null() : medea_integer(candidate->score),
                  finite_or_null(candidate->gap));
    }
}

void medea_cluster_tabulate(const medea_cluster_work *work, medea_result *result)
{
    add_summary(work, result);
    add_clusters(work, result);
    add_means(work, result);
    add_centres(work, result);
    add_nearest(work, result);
    if (work->choice.candidates)
        add_evidence(work, result);
}
