/* The charts with names down one axis: bars and boxes. They lie flat, so that the names can be
 * read. */
#include "base/sort.h"
#include "plots/chart_plan.h"

enum { MOST_NAMES = 40 };

/* One series in one category. Whiskers reach the 5th and 95th percentile. */
typedef struct {
    size_t count;
    double bar; /* the mean, or the count if there is no column */
    double min, low, q1, median, q3, high, max;
} cell;

typedef struct {
    const char *names[MOST_NAMES];
    cell cells[MEDEA_MOST_SERIES][MOST_NAMES];
    size_t count;
    bool averaged;
} listing;

/* `marks` has a bit for each series that draws the row. */
static cell measure(const medea_chart *chart, size_t series, const medea_group *category,
                    const uint32_t *marks, double *values)
{
    const medea_column *column = chart->series[series].column;
    size_t count = 0;
    double mean = 0;
    for (size_t i = 0; i < category->row_count; i++)
        if (marks[category->rows[i]] >> series & 1) {
            values[count] = column ? medea_column_number(column, category->rows[i]) : 0;
            mean += (values[count] - mean) / (double)(count + 1);
            count++;
        }
    medea_sort(values, count);
    return (cell){count,
                  !column ? (double)count
                  : count ? mean
                          : NAN,
                  medea_quantile(values, count, 0),
                  medea_quantile(values, count, 0.05),
                  medea_quantile(values, count, 0.25),
                  medea_quantile(values, count, 0.5),
                  medea_quantile(values, count, 0.75),
                  medea_quantile(values, count, 0.95),
                  medea_quantile(values, count, 1)};
}

/* Without an x column, bars stand for single rows, and a box for all of them. */
static medea_groups find_categories(medea_chart *chart)
{
    const size_t row_count = chart->data->table->row_count;
    if (chart->x)
        return medea_groups_find(chart->data->table, chart->x, &chart->pool);
    const size_t count = chart->kind == MEDEA_CHART_BAR ? row_count : 1;
    medea_group *items = medea_pool_take(&chart->pool, count, sizeof *items);
    size_t *rows = medea_pool_take(&chart->pool, row_count, sizeof *rows);
    if (!items || !rows)
        return (medea_groups){0};
    for (size_t row = 0; row < row_count; row++)
        rows[row] = row;
    for (size_t i = 0; i < count; i++)
        items[i] = (medea_group){.rows = rows + i, .row_count = row_count / count};
    return (medea_groups){items, count, 0};
}

static const char *name_of(medea_chart *chart, const medea_group *category)
{
    if (category->name)
        return category->name;
    return chart->kind == MEDEA_CHART_BOX
               ? ""
               : medea_pool_format(&chart->pool, "%s %zu", chart->data->noun,
                                   category->rows[0] + 1);
}

/* In the table's order if all have room; else the longest bars, or the boxes of most rows. */
static void list_categories(medea_chart *chart, listing *list)
{
    const size_t row_count = chart->data->table->row_count;
    const medea_groups categories = find_categories(chart);
    uint32_t *marks = medea_pool_take(&chart->pool, row_count, sizeof *marks);
    double *values = medea_pool_take(&chart->pool, row_count, sizeof *values);
    double *sizes = medea_pool_take(&chart->pool, categories.count, sizeof *sizes);
    size_t *order = medea_pool_take(&chart->pool, categories.count, sizeof *order);
    if (!marks || !values || !sizes || !order)
        return;
    for (size_t i = 0; i < chart->series_count; i++)
        for (size_t j = 0; j < chart->series[i].group.row_count; j++)
            marks[chart->series[i].group.rows[j]] |= 1U << i;
    list->count =
        MEDEA_MIN(categories.count,
                  MEDEA_MIN(MOST_NAMES, 2 * MOST_NAMES / MEDEA_MAX(chart->series_count, 2)));
    for (size_t i = 0; list->count < categories.count && i < categories.count * chart->series_count;
         i++) {
        const cell one = measure(chart, i % chart->series_count,
                                 &categories.items[i / chart->series_count], marks, values);
        sizes[i / chart->series_count] +=
            chart->kind == MEDEA_CHART_BOX || !one.count ? (double)one.count : fabs(one.bar);
    }
    medea_order_descending(sizes, categories.count, order);
    for (size_t i = 0; i < list->count; i++) {
        list->names[i] = name_of(chart, &categories.items[order[i]]);
        for (size_t j = 0; j < chart->series_count; j++) {
            list->cells[j][i] = measure(chart, j, &categories.items[order[i]], marks, values);
            list->averaged |= list->cells[j][i].count > 1;
        }
    }
    if (list->count < categories.count)
        medea_warn(chart->result, "drew only the %zu %s of %s", list->count,
                   chart->kind == MEDEA_CHART_BAR ? "longest bars" : "boxes with the most values",
                   medea_show_number(categories.count));
}

static void add_bars(medea_figure *figure, const listing *list, size_t series, const char *label)
{
    double lengths[MOST_NAMES];
    for (size_t i = 0; i < list->count; i++)
        lengths[i] = list->cells[series][i].bar;
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_BARS, label, (int)series,
                                            .count = list->count, .y = lengths});
}

static void add_boxes(const medea_chart *chart, medea_figure *figure, const listing *list,
                      size_t series)
{
    const double width = 0.7 / (double)chart->series_count;
    const size_t count = list->count;
    double top[MOST_NAMES], middle[2 * MOST_NAMES], bottom[MOST_NAMES], ends[2 * MOST_NAMES];
    double low[MOST_NAMES], q1[MOST_NAMES], median[MOST_NAMES], q3[MOST_NAMES], high[MOST_NAMES];
    for (size_t i = 0; i < count; i++) {
        const cell *box = &list->cells[series][i];
        middle[i] = middle[count + i] = (double)i - 0.35 + width * ((double)series + 0.5);
        top[i] = middle[i] - 0.45 * width;
        bottom[i] = middle[i] + 0.45 * width;
        ends[i] = box->min;
        low[i] = box->low;
        q1[i] = box->q1;
        median[i] = box->median;
        q3[i] = box->q3;
        high[i] = box->high;
        ends[count + i] = box->max;
    }
    const int colour = (int)series;
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_POINTS, NULL, MEDEA_COLOUR_GREY,
                                            .count = 2 * count, .x = ends, .y = middle});
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_SEGMENTS, NULL, MEDEA_COLOUR_GREY, .count = count,
                                    .x = low, .y = middle, .x2 = high, .y2 = middle});
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_BOXES, chart->series[series].label, colour,
                                    .count = count, .x = q1, .y = top, .x2 = q3, .y2 = bottom});
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_SEGMENTS, NULL, MEDEA_COLOUR_BLACK, .count = count,
                                    .x = median, .y = top, .x2 = median, .y2 = bottom});
}

void medea_chart_categories(medea_chart *chart)
{
    listing *list = medea_pool_take(&chart->pool, 1, sizeof *list);
    if (!list)
        return;
    list_categories(chart, list);
    const bool bars = chart->kind == MEDEA_CHART_BAR,
               means = bars && chart->y_count > 0 && list->averaged;
    medea_axis lengths = chart->y_axis;
    lengths.label = chart->y_count > 0 ? lengths.label : medea_chart_nouns(chart);
    lengths.whole &= !means;
    const char *title =
        medea_pool_format(&chart->pool, "%s%s%s%s", means ? "Mean " : "", lengths.label,
                          chart->x ? " per " : "", chart->x ? chart->x->name : "");
    medea_figure *figure =
        medea_chart_figure(chart, title, lengths,
                           (medea_axis){chart->x ? chart->x->name : NULL, .categories = list->names,
                                        .category_count = list->count});
    for (size_t i = 0; i < chart->series_count; i++) {
        if (bars)
            add_bars(figure, list, i, chart->series[i].label);
        else
            add_boxes(chart, figure, list, i);
    }
    if (!bars)
        medea_note(chart->result, "A box spans the quartiles, with a line at the median. Whiskers "
                                  "reach the 5th and 95th percentile, and dots mark the extremes.");
}
