/* What to draw of a table, as far as the options leave it open. */
#include "base/text.h"
#include "plots/chart_plan.h"

enum { NARROW_TABLE = 6 }; /* such as a query's result, where every column was asked for */

/* The columns to choose from, in order, without those that already have a part. */
typedef struct {
    const medea_column **items;
    size_t count;
    bool narrow;
} candidates;

static bool is_measured(const medea_column *column)
{
    return column->type != MEDEA_TEXT && column->unit != MEDEA_UNIT_IDENTIFIER &&
           column->unit != MEDEA_UNIT_INSTANT;
}

static bool is_name(const medea_column *column)
{
    return column->type == MEDEA_TEXT || column->unit == MEDEA_UNIT_IDENTIFIER;
}

static medea_status find_column(medea_chart *chart, const char *name, const medea_column **out,
                                medea_error *err)
{
    medea_column *column = NULL;
    const medea_status status =
        name ? medea_dataset_column(chart->data, name, &column, err) : MEDEA_OK;
    *out = column;
    return status;
}

static medea_status find_candidates(medea_chart *chart, const char *list, candidates *out,
                                    medea_error *err)
{
    const medea_table *table = chart->data->table;
    size_t count = 0;
    const char **names = medea_split(&chart->pool, list, ',', &count);
    count = list ? count : table->column_count;
    *out = (candidates){medea_pool_take(&chart->pool, count, sizeof *out->items), 0,
                        list || count <= NARROW_TABLE};
    if (!out->items || chart->pool.failed)
        return medea_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        const medea_column *column = list ? NULL : &table->columns[i];
        const medea_status status = list ? find_column(chart, names[i], &column, err) : MEDEA_OK;
        if (status != MEDEA_OK || !column)
            return status;
        const bool constant =
            !list && column->type == MEDEA_TEXT && column->words.count == 1 && table->row_count > 1;
        bool free = column != chart->x && column != chart->by && !constant &&
                    table->row_count > 0 && !medea_column_is_blank(table, column);
        for (size_t j = 0; j < chart->y_count; j++)
            free &= column != chart->y[j];
        if (free)
            out->items[out->count++] = column;
    }
    return MEDEA_OK;
}

/* The columns must hold numbers; the dataset words the refusal. */
static medea_status take_y(medea_chart *chart, const char *list, medea_error *err)
{
    const medea_status status = medea_dataset_choose(chart->data, list, NULL, err);
    if (status == MEDEA_OK && chart->y_count + chart->data->chosen_count > MEDEA_MOST_SERIES)
        return medea_fail(err, MEDEA_ERR_USAGE, "at most %d columns fit in one figure",
                          MEDEA_MOST_SERIES);
    for (size_t i = 0; status == MEDEA_OK && i < chart->data->chosen_count; i++)
        chart->y[chart->y_count++] = chart->data->chosen[i];
    return status;
}

/* The first measurement, and of a narrow table the others in its unit. Else any numbers. */
static void choose_y(medea_chart *chart, candidates from, bool several)
{
    for (size_t i = 0; i < from.count && chart->y_count < MEDEA_MOST_SERIES; i++)
        if (from.items[i] != chart->x && is_measured(from.items[i]) &&
            (chart->y_count == 0 ||
             (several && from.narrow && from.items[i]->unit == chart->y[0]->unit)))
            chart->y[chart->y_count++] = from.items[i];
    for (size_t i = 0; i < from.count && chart->y_count == 0 && chart->kind != MEDEA_CHART_BAR; i++)
        if (from.items[i] != chart->x && from.items[i]->type != MEDEA_TEXT)
            chart->y[chart->y_count++] = from.items[i];
}

static size_t count_measured(candidates from)
{
    size_t count = 0;
    for (size_t i = 0; i < from.count; i++)
        count += is_measured(from.items[i]);
    return count;
}

static void choose_x(medea_chart *chart, candidates from)
{
    const size_t measured = count_measured(from) + chart->y_count;
    const bool named = chart->kind == MEDEA_CHART_BAR || chart->kind == MEDEA_CHART_BOX;
    const bool paired = chart->kind == MEDEA_CHART_SCATTER || chart->kind == MEDEA_CHART_LINE;
    if (named && chart->by) {
        chart->x = chart->by;
        chart->by = NULL;
    }
    if (chart->kind == MEDEA_CHART_SUITABLE && from.narrow && from.count > 0 &&
        chart->y_count == 0 && (from.count > 1 || from.items[0]->type == MEDEA_TEXT))
        chart->x = from.items[0];
    for (size_t i = 0; !chart->x && i < from.count; i++) {
        const medea_column *column = from.items[i];
        if (named && from.narrow &&
            (is_name(column) || (chart->kind == MEDEA_CHART_BAR && i == 0 && measured > 1)))
            chart->x = column;
        if (paired && (is_measured(column) ? measured > 1
                                           : column->type != MEDEA_TEXT && measured > 0 &&
                                                 (from.narrow || (chart->kind == MEDEA_CHART_LINE &&
                                                                  !is_name(column)))))
            chart->x = column;
    }
}

/* Whether no group has a value of x twice; with `rising`, whether x only ever grows in each. */
static bool is_key(medea_chart *chart, bool rising)
{
    const medea_table *table = chart->data->table;
    if (!rising)
        return medea_groups_find(table, chart->x, &chart->pool).count *
                   (chart->by ? medea_groups_find(table, chart->by, &chart->pool).count : 1) >=
               table->row_count;
    const medea_groups groups =
        chart->by ? medea_groups_find(table, chart->by, &chart->pool) : (medea_groups){.count = 1};
    for (size_t i = 0; i < groups.count; i++) {
        const size_t *rows = groups.items ? groups.items[i].rows : NULL;
        for (size_t j = 1; j < (rows ? groups.items[i].row_count : table->row_count); j++)
            if (medea_chart_x(chart, rows ? rows[j] : j) <=
                medea_chart_x(chart, rows ? rows[j - 1] : j - 1))
                return false;
    }
    return true;
}

static medea_chart_kind suitable_kind(medea_chart *chart, bool has_y)
{
    if (chart->x && is_name(chart->x))
        return !has_y || is_key(chart, false) ? MEDEA_CHART_BAR : MEDEA_CHART_BOX;
    if (chart->x && has_y)
        return is_key(chart, true) ? MEDEA_CHART_LINE : MEDEA_CHART_SCATTER;
    return chart->by || chart->y_count > 1 ? MEDEA_CHART_CDF : MEDEA_CHART_HISTOGRAM;
}

static medea_status settle_columns(medea_chart *chart, const medea_chart_options *options,
                                   candidates from, medea_error *err)
{
    const bool counts = chart->kind == MEDEA_CHART_BAR && options->x && !from.narrow;
    if (chart->x && chart->kind <= MEDEA_CHART_CDF) {
        const medea_column *x = chart->x;
        chart->x = NULL;
        if (!is_name(x) || chart->by || (options->x && chart->y_count == 0))
            return take_y(chart, x->name, err);
        chart->by = x;
    }
    if (chart->kind == MEDEA_CHART_BOX && chart->x && is_measured(chart->x) &&
        chart->y_count == 0) {
        chart->y[chart->y_count++] = chart->x;
        chart->x = NULL;
    }
    if (chart->y_count == 0 && !counts && !(options->x && options->kind == MEDEA_CHART_SUITABLE))
        choose_y(chart, from,
                 chart->kind == MEDEA_CHART_LINE || chart->kind == MEDEA_CHART_BAR ||
                     (options->columns && chart->kind != MEDEA_CHART_SCATTER));
    if (chart->y_count == 0 && !(chart->kind == MEDEA_CHART_BAR && chart->x))
        return medea_fail(err, MEDEA_ERR_DATA, "%s has no%s column of numbers to draw",
                          chart->data->table->name, chart->x ? " other" : "");
    if (chart->x && chart->kind <= MEDEA_CHART_LINE && chart->x->type == MEDEA_TEXT)
        return medea_fail(
            err, MEDEA_ERR_DATA,
            "%s: column '%s' holds text, so it can name bars or boxes but not be an axis",
            chart->data->table->name, chart->x->name);
    return MEDEA_OK;
}

medea_status medea_chart_choose(medea_chart *chart, const medea_chart_options *options,
                                medea_error *err)
{
    candidates from = {0};
    chart->kind = options->kind;
    medea_status status = find_column(chart, options->x, &chart->x, err);
    if (status == MEDEA_OK)
        status = find_column(chart, options->by, &chart->by, err);
    if (status == MEDEA_OK && options->y)
        status = take_y(chart, options->y, err);
    if (status == MEDEA_OK)
        status = find_candidates(chart, options->columns, &from, err);
    if (status != MEDEA_OK)
        return status;
    if (!chart->x)
        choose_x(chart, from);
    if (chart->kind == MEDEA_CHART_SUITABLE) {
        const bool more = !options->x && chart->x && count_measured(from) > is_measured(chart->x);
        chart->kind = suitable_kind(chart, chart->y_count > 0 || more);
    }
    return settle_columns(chart, options, from, err);
}
