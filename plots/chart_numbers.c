/* The charts with numbers along both axes: histograms, CDFs, scatter plots and lines. */
#include "base/cdf_figure.h"
#include "base/sort.h"
#include "plots/chart_plan.h"

enum { MOST_BINS = 60, MOST_POINTS = 4000, LINE_STRETCHES = 600, DOTTED_POINTS = 40 };

static const char *distribution_title(medea_chart *chart)
{
    return medea_pool_format(&chart->pool, "Distribution of %s", chart->y_axis.label);
}

/* Fills edges[0..count], and returns the count: Rice's rule. Bins of whole numbers each hold
 * equally many of them, or on a logarithmic axis at least one, lest the bars form a comb. */
static size_t choose_bins(const medea_chart *chart, double *edges)
{
    const medea_axis *axis = &chart->y_axis;
    double min = INFINITY, max = -INFINITY, largest = 0;
    for (const medea_chart_series *series = chart->series;
         series < chart->series + chart->series_count; series++) {
        largest = fmax(largest, (double)series->group.row_count);
        for (size_t i = 0; i < series->group.row_count; i++) {
            min = fmin(min, medea_column_number(series->column, series->group.rows[i]));
            max = fmax(max, medea_column_number(series->column, series->group.rows[i]));
        }
    }
    const double wanted = min == max ? 1 : fmin(ceil(2 * cbrt(largest)) + 1, MOST_BINS);
    const bool whole = axis->whole && fmax(-min, max) < 1e15;
    const double rim = whole ? 0.5 : min < max ? 0 : min != 0 ? fabs(min) / 20 : 0.5;
    const double width = (max + rim) / wanted - (min - rim) / wanted;
    size_t count = 0;
    edges[0] = min - rim;
    for (int i = 1; i <= wanted && edges[count] < max + rim; i++) {
        double edge = axis->log ? exp(log(edges[0]) + (log(max + rim) - log(edges[0])) * i / wanted)
                                : edges[0] + i * (whole ? ceil(width) : width);
        edge = whole ? round(edge - 0.5) + 0.5 : edge;
        if (edge > edges[count] || count == 0)
            edges[++count] = edge;
    }
    return count;
}

static size_t bin_of(const double *edges, size_t count, double value)
{
    size_t low = 0;
    for (size_t high = count; high - low > 1;)
        *(value < edges[(low + high) / 2] ? &high : &low) = (low + high) / 2;
    return low;
}

/* Several series show shares, so that groups of unlike sizes can be compared. */
void medea_chart_histogram(medea_chart *chart)
{
    const bool several = chart->series_count > 1;
    const medea_axis counts = {medea_chart_nouns(chart),
                               several ? MEDEA_UNIT_SHARE : MEDEA_UNIT_NONE,
                               .log = chart->log_counts, .whole = !several};
    medea_figure *figure =
        medea_chart_figure(chart, distribution_title(chart), chart->y_axis, counts);
    double edges[MOST_BINS + 1];
    const size_t count = choose_bins(chart, edges);
    for (size_t i = 0; i < chart->series_count; i++) {
        const medea_chart_series *series = &chart->series[i];
        double heights[MOST_BINS] = {0}, bases[MOST_BINS] = {0};
        for (size_t j = 0; j < series->group.row_count; j++)
            heights[bin_of(edges, count,
                           medea_column_number(series->column, series->group.rows[j]))] +=
                several ? 1 / (double)series->group.row_count : 1;
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_BOXES, series->label, (int)i,
                                                .translucent = several, .count = count, .x = edges,
                                                .x2 = edges + 1, .y = bases, .y2 = heights});
    }
}

void medea_chart_cdf(medea_chart *chart)
{
    const medea_axis shares = {medea_chart_nouns(chart), MEDEA_UNIT_SHARE, .log = chart->log_counts,
                               .from_zero = true};
    medea_figure *figure =
        medea_chart_figure(chart, distribution_title(chart), chart->y_axis, shares);
    double *sorted = medea_pool_take(&chart->pool, chart->data->table->row_count, sizeof *sorted);
    for (size_t i = 0; sorted && i < chart->series_count; i++) {
        const medea_chart_series *series = &chart->series[i];
        medea_figure_add_cdf(figure, sorted,
                             medea_group_sorted_values(&series->group, series->column, sorted),
                             series->label, (int)i);
    }
}

typedef struct {
    double *x, *y;
    size_t count;
} points;

static points take_points(medea_chart *chart, const medea_chart_series *series)
{
    points all = {medea_pool_take(&chart->pool, series->group.row_count, sizeof(double)),
                  medea_pool_take(&chart->pool, series->group.row_count, sizeof(double)), 0};
    for (; all.x && all.y && all.count < series->group.row_count; all.count++) {
        all.x[all.count] = medea_chart_x(chart, series->group.rows[all.count]);
        all.y[all.count] = medea_column_number(series->column, series->group.rows[all.count]);
    }
    return all;
}

static void keep_point(points *kept, points from, size_t index)
{
    kept->x[kept->count] = from.x[index];
    kept->y[kept->count++] = from.y[index];
}

/* The positions of the least and the greatest of values[first..end). */
static void find_extremes(const double *values, size_t first, size_t end, size_t out[2])
{
    out[0] = out[1] = first;
    for (size_t i = first; i < end; i++) {
        out[0] = values[i] < values[out[0]] ? i : out[0];
        out[1] = values[i] > values[out[1]] ? i : out[1];
    }
}

/* One point from anywhere in each `stride`, so that no period of the data hides, and the extremes.
 */
static points sample_points(points all, size_t stride)
{
    size_t ends[4];
    find_extremes(all.x, 0, all.count, ends);
    find_extremes(all.y, 0, all.count, ends + 2);
    points kept = {all.x, all.y, 0};
    for (size_t i = 0; i < all.count; i++)
        if (i % stride == medea_mix(i / stride) % stride || i == ends[0] || i == ends[1] ||
            i == ends[2] || i == ends[3])
            keep_point(&kept, all, i);
    return kept;
}

static medea_figure *figure_against_x(medea_chart *chart, const char *prefix)
{
    const char *title = medea_pool_format(&chart->pool, "%s%s against %s", prefix,
                                          chart->y_axis.label, chart->x_axis.label);
    return medea_chart_figure(chart, title, chart->x_axis, chart->y_axis);
}

void medea_chart_scatter(medea_chart *chart)
{
    medea_figure *figure = figure_against_x(chart, "");
    size_t total = 0, drawn = 0;
    for (size_t i = 0; i < chart->series_count; i++)
        total += chart->series[i].group.row_count;
    for (size_t i = 0; i < chart->series_count; i++) {
        const points kept =
            sample_points(take_points(chart, &chart->series[i]), (total - 1) / MOST_POINTS + 1);
        drawn += kept.count;
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_POINTS, chart->series[i].label, (int)i,
                                                .count = kept.count, .x = kept.x, .y = kept.y});
    }
    if (drawn < total)
        medea_note(chart->result, "A sample of %s of the %s points is drawn, with the extremes.",
                   medea_show_number(drawn), medea_show_number(total));
}

/* In order of x, with the mean of y where x repeats. */
static points order_points(medea_chart *chart, points all)
{
    size_t *order = medea_pool_take(&chart->pool, all.count, sizeof *order);
    points line = {medea_pool_take(&chart->pool, all.count, sizeof(double)),
                   medea_pool_take(&chart->pool, all.count, sizeof(double)), 0};
    if (!order || !line.x || !line.y)
        return (points){0};
    medea_order_descending(all.x, all.count, order);
    for (size_t i = all.count, repeats = 1; i-- > 0;) {
        if (line.count > 0 && line.x[line.count - 1] == all.x[order[i]]) {
            line.y[line.count - 1] +=
                (all.y[order[i]] - line.y[line.count - 1]) / (double)++repeats;
        } else {
            keep_point(&line, all, order[i]);
            repeats = 1;
        }
    }
    return line;
}

/* The lowest and highest point of each stretch of the axis: at that width, the same picture. */
static points thin_line(points line, bool log_x)
{
    if (line.count <= 2 * LINE_STRETCHES)
        return line;
    const double min = line.x[0], max = line.x[line.count - 1];
    points kept = {line.x, line.y, 1};
    for (size_t stretch = 1, first = 1, end = 1; stretch <= LINE_STRETCHES;
         stretch++, first = end) {
        const double share = (double)stretch / LINE_STRETCHES;
        const double limit =
            log_x ? pow(min, 1 - share) * pow(max, share) : (1 - share) * min + share * max;
        while (end + 1 < line.count && line.x[end] <= limit)
            end++;
        size_t ends[2];
        find_extremes(line.y, first, end, ends);
        if (end > first)
            keep_point(&kept, line, MEDEA_MIN(ends[0], ends[1]));
        if (ends[0] != ends[1])
            keep_point(&kept, line, MEDEA_MAX(ends[0], ends[1]));
    }
    keep_point(&kept, line, line.count - 1);
    return kept;
}

void medea_chart_line(medea_chart *chart)
{
    points lines[MEDEA_MOST_SERIES];
    const size_t count = chart->series_count;
    bool averaged = false;
    for (size_t i = 0; i < count; i++) {
        lines[i] = order_points(chart, take_points(chart, &chart->series[i]));
        averaged |= lines[i].count < chart->series[i].group.row_count;
    }
    medea_figure *figure = figure_against_x(chart, averaged ? "Mean " : "");
    for (size_t i = 0; i < count; i++) {
        const points kept = thin_line(lines[i], chart->x_axis.log);
        medea_figure_add(figure, &(medea_layer){kept.count <= DOTTED_POINTS ? MEDEA_MARK_LINE_POINTS
                                                                            : MEDEA_MARK_LINE,
                                                chart->series[i].label, (int)i, .count = kept.count,
                                                .x = kept.x, .y = kept.y});
    }
}
