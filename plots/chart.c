/* Dividing a chart's rows into series, and setting up its axes. */
#include "base/cdf_figure.h"
#include "base/sort.h"
#include "base/text.h"
#include "plots/chart_plan.h"

const char *medea_chart_nouns(medea_chart *chart)
{
    return medea_pool_format(&chart->pool, "%ss", chart->data->noun);
}

medea_figure *medea_chart_figure(medea_chart *chart, const char *title, medea_axis x, medea_axis y)
{
    if (chart->by)
        title = medea_pool_format(&chart->pool, "%s, by %s", title, chart->by->name);
    return medea_result_figure(chart->result, &(medea_figure){"plot", title, .x = x, .y = y});
}

static medea_group all_rows(medea_chart *chart)
{
    medea_group all = {
        .rows = medea_pool_take(&chart->pool, chart->data->table->row_count, sizeof *all.rows)};
    for (; all.rows && all.row_count < chart->data->table->row_count; all.row_count++)
        all.rows[all.row_count] = all.row_count;
    return all;
}

static bool is_skewed(const medea_column *column, const medea_group *all)
{
    medea_pool pool = {0};
    double *values = medea_pool_take(&pool, all->row_count, sizeof *values);
    const bool skewed =
        values && column->unit != MEDEA_UNIT_INSTANT && column->unit != MEDEA_UNIT_IDENTIFIER &&
        medea_suits_log_axis(values, medea_group_sorted_values(all, column, values));
    medea_pool_release(&pool);
    return skewed;
}

static bool is_whole(const medea_column *column, size_t row_count)
{
    for (size_t row = 0; row < row_count; row++)
        if (fabs(fmod(medea_column_number(column, row), 1)) > 0)
            return false;
    return true;
}

/* An axis for `columns`, logarithmic if `may_log` and they are all skewed. */
static medea_axis axis_for(medea_chart *chart, const medea_column *const *columns, size_t count,
                           bool may_log, const medea_group *all)
{
    medea_axis axis = {.unit = count ? columns[0]->unit : MEDEA_UNIT_NONE,
                       .log = may_log && count > 0,
                       .whole = true};
    medea_text label = {0};
    for (size_t i = 0; i < count; i++) {
        medea_text_add_separator(&label, i, count);
        medea_text_add(&label, columns[i]->name);
        axis.unit = columns[i]->unit == axis.unit ? axis.unit : MEDEA_UNIT_NONE;
        axis.log = axis.log && is_skewed(columns[i], all);
        axis.whole = axis.whole && is_whole(columns[i], all->row_count);
    }
    axis.label = medea_text_keep(&label, &chart->pool);
    return axis;
}

/* Bars and boxes have one axis of numbers, so any --log means that one. */
static void set_axes(medea_chart *chart, medea_chart_log log, const medea_group *all)
{
    const bool one_sample = chart->kind <= MEDEA_CHART_CDF, named = chart->kind >= MEDEA_CHART_BAR;
    const bool may_log = log == MEDEA_LOG_SUITABLE && chart->kind != MEDEA_CHART_LINE &&
                         chart->kind != MEDEA_CHART_BAR;
    const bool log_x = log == MEDEA_LOG_X || log == MEDEA_LOG_XY,
               log_y = log == MEDEA_LOG_Y || log == MEDEA_LOG_XY;
    chart->x_axis = chart->x && !named ? axis_for(chart, &chart->x, 1, may_log, all)
                                       : (medea_axis){chart->data->noun, .whole = true};
    chart->y_axis = axis_for(chart, chart->y, chart->y_count, may_log, all);
    chart->x_axis.log |= log_x && !one_sample && !named;
    chart->y_axis.log |= named ? log_x || log_y : one_sample ? log_x : log_y;
    chart->log_counts = log_y;
}

/* As many groups as have room, the largest of them, in their own order. */
static medea_groups largest_groups(medea_chart *chart, size_t room)
{
    medea_groups groups = medea_groups_find(chart->data->table, chart->by, &chart->pool);
    double *sizes = medea_pool_take(&chart->pool, groups.count, sizeof *sizes);
    size_t *order = medea_pool_take(&chart->pool, groups.count, sizeof *order), kept = 0;
    if (groups.ungrouped > 0)
        medea_warn(chart->result, "left out %s with no %s",
                   medea_show_count(groups.ungrouped, chart->data->noun), chart->by->name);
    if (!sizes || !order || groups.count <= room)
        return groups;
    medea_warn(chart->result, "drew only the %zu largest of %s groups", room,
               medea_show_number(groups.count));
    for (size_t i = 0; i < groups.count; i++)
        sizes[i] = (double)groups.items[i].row_count;
    medea_order_descending(sizes, groups.count, order);
    for (size_t i = room; i < groups.count; i++)
        groups.items[order[i]].row_count = 0;
    for (size_t i = 0; i < groups.count; i++)
        if (groups.items[i].row_count > 0)
            groups.items[kept++] = groups.items[i];
    groups.count = kept;
    return groups;
}

typedef struct {
    size_t missing, not_positive;
} omissions;

static void add_series(medea_chart *chart, const medea_column *column, const medea_group *group,
                       omissions *omitted)
{
    const bool named = chart->kind >= MEDEA_CHART_BAR;
    const bool drops_zeros = chart->y_axis.log && !named && chart->kind != MEDEA_CHART_CDF;
    medea_chart_series series = {
        group->name,
        column,
        {.rows = medea_pool_take(&chart->pool, group->row_count, sizeof(size_t))}};
    for (size_t i = 0; series.group.rows && i < group->row_count; i++) {
        const size_t row = group->rows[i];
        const double x = !named ? medea_chart_x(chart, row)
                         : chart->x && medea_column_value(chart->x, row).type == MEDEA_NULL ? NAN
                                                                                            : 1;
        const double y = column ? medea_column_number(column, row) : 1;
        if (!isfinite(x) || !isfinite(y))
            omitted->missing++;
        else if ((chart->x_axis.log && x <= 0) || (drops_zeros && y <= 0))
            omitted->not_positive++;
        else
            series.group.rows[series.group.row_count++] = row;
    }
    if (chart->by && chart->by->type != MEDEA_TEXT)
        series.label = medea_pool_format(&chart->pool, "%s %s", chart->by->name, group->name);
    if (column && chart->y_count > 1)
        series.label = chart->by
                           ? medea_pool_format(&chart->pool, "%s, %s", column->name, series.label)
                           : column->name;
    if (series.group.row_count > 0)
        chart->series[chart->series_count++] = series;
}

static medea_status divide_rows(medea_chart *chart, medea_group *all, medea_error *err)
{
    const size_t columns = MEDEA_MAX(chart->y_count, 1);
    const medea_groups groups =
        chart->by ? largest_groups(chart, MEDEA_MOST_SERIES / columns) : (medea_groups){all, 1, 0};
    omissions omitted = {0};
    if (chart->pool.failed)
        return medea_fail_memory(err);
    for (size_t i = 0; i < groups.count * columns; i++)
        add_series(chart, chart->y[i % columns], &groups.items[i / columns], &omitted);
    if (chart->series_count == 0 && !chart->pool.failed)
        return medea_fail(err, MEDEA_ERR_DATA, "%s: nothing to draw, as no %s has %s",
                          chart->data->table->name, chart->data->noun,
                          omitted.not_positive ? "the positive values that a logarithmic axis needs"
                                               : "values in those columns");
    if (omitted.missing > 0)
        medea_warn(chart->result, "left out %s missing or infinite value%s",
                   medea_show_number(omitted.missing), medea_plural(omitted.missing));
    if (omitted.not_positive > 0)
        medea_warn(chart->result,
                   "left out %s of 0 or less, which a logarithmic axis cannot show; see --log",
                   medea_show_count(omitted.not_positive, "value"));
    return chart->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}

medea_status medea_chart_add(medea_dataset *data, const medea_chart_options *options,
                             medea_result *result, medea_error *err)
{
    static void (*const draw[])(medea_chart *) = {medea_chart_histogram,  medea_chart_cdf,
                                                  medea_chart_scatter,    medea_chart_line,
                                                  medea_chart_categories, medea_chart_categories};
    medea_chart chart = {.data = data, .result = result};
    medea_status status = medea_chart_choose(&chart, options, err);
    if (status == MEDEA_OK) {
        medea_group all = all_rows(&chart);
        set_axes(&chart, options->log, &all);
        status = divide_rows(&chart, &all, err);
    }
    if (status == MEDEA_OK)
        draw[chart.kind](&chart);
    return medea_pool_finish(&chart.pool, status, err);
}
