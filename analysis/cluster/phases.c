#include "analysis/cluster/phases.h"
#include "analysis/dynamics/magnitude.h"
#include "base/text.h"
#include "base/untimed.h"
#include "stats/dynamics/phases.h"
#include <string.h>

enum { MOST_POINTS = 600, MOST_SERIES = 8 };

/* A drift follows time this closely, and makes no jump of this share of its range. */
static const double least_drift_correlation = 0.9, least_jump = 0.15;

/* Phases differ by this share of a series' magnitude. */
static const double least_difference = 0.2;

typedef struct {
    const medea_clustering *clustering;
    const medea_column *hosts;
    size_t count, stride; /* one interval in `stride` is drawn */
    double *times;        /* since the first; the row's number if the monitor gives none */
    medea_axis axis;
    medea_pool pool;
} timeline;

static bool same_host(const timeline *self, size_t row, size_t other)
{
    return medea_column_value(self->hosts, row).text == medea_column_value(self->hosts, other).text;
}

static void find_times(timeline *self, const medea_column *column, bool has_times)
{
    double first = INFINITY;
    for (size_t row = 0; row < self->count; row++) {
        has_times &= !isnan(medea_column_number(column, row));
        first = fmin(first, medea_column_number(column, row));
    }
    for (size_t row = 0; row < self->count; row++)
        self->times[row] = has_times ? medea_column_number(column, row) - first : (double)row;
    self->axis = has_times ? (medea_axis){"time since the first sample", .unit = MEDEA_UNIT_SECONDS}
                           : (medea_axis){"sample", .whole = true};
}

static void list_stretches(const timeline *self, medea_result *result)
{
    const uint32_t *labels = self->clustering->labels;
    medea_table *table = medea_result_table(
        result, "phases", "Stretches of one phase", MEDEA_SHOW_DETAIL,
        self->axis.whole ? "host:text phase:id from:id to:id intervals:int"
                         : "host:text phase:id from:seconds to:seconds intervals:int");
    size_t stretches = 0, longest = 0, longest_start = 0;
    for (size_t start = 0, end; start < self->count; start = end) {
        for (end = start + 1;
             end < self->count && labels[end] == labels[start] && same_host(self, start, end);)
            end++;
        if (labels[start] == MEDEA_NONE)
            continue;
        MEDEA_ROW(table, medea_column_value(self->hosts, start), medea_integer(labels[start]),
                  medea_real(self->times[start]), medea_real(self->times[end - 1]),
                  medea_integer(end - start));
        stretches++;
        if (end - start > longest) {
            longest = end - start;
            longest_start = start;
        }
    }
    if (self->clustering->k < 2 || longest == 0)
        medea_finding(result, "The series has no lasting phases: no stretch of it differs from the "
                              "rest by enough to matter.");
    else
        medea_headline(
            result,
            "The %s intervals fall into %zu phases, the clusters of this report, in %s stretches. "
            "The longest is of phase %u, from %s to %s.",
            medea_show_number(self->count), self->clustering->k, medea_show_number(stretches),
            labels[longest_start], medea_show(self->times[longest_start], self->axis.unit).text,
            medea_show(self->times[longest_start + longest - 1], self->axis.unit).text);
}

/* A point per interval in its phase's colour: at its value of `values`, or else at its phase. */
static void add_points(timeline *self, const double *values, medea_figure *figure)
{
    double x[MOST_POINTS], y[MOST_POINTS];
    for (uint32_t phase = 1; figure && phase <= self->clustering->k; phase++) {
        size_t count = 0;
        for (size_t row = 0; row < self->count; row += self->stride) {
            if (self->clustering->labels[row] == phase) {
                x[count] = self->times[row];
                y[count++] = values ? values[row] : phase;
            }
        }
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_POINTS, NULL, (int)phase - 1,
                                                .count = count, .x = x, .y = y});
    }
}

static void draw_series(timeline *self, const medea_column *column, medea_result *result)
{
    medea_figure *figure = medea_result_figure(
        result, &(medea_figure){.name = medea_pool_format(&self->pool, "series_%s", column->name),
                                .title = column->name,
                                .x = self->axis,
                                .y = {column->name, .unit = column->unit},
                                .small = true});
    double x[MOST_POINTS], y[MOST_POINTS];
    size_t count = 0;
    for (size_t row = 0; row < self->count; row += self->stride) {
        x[count] = self->times[row];
        y[count++] =
            row > 0 && !same_host(self, row, row - self->stride) ? NAN : column->reals[row];
    }
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_LINE, NULL, MEDEA_COLOUR_LIGHT,
                                            .count = count, .x = x, .y = y});
    add_points(self, column->reals, figure);
}

medea_status medea_phases(const medea_dataset *intervals, const medea_clustering *clustering,
                          medea_result *result, medea_error *err)
{
    const size_t count = intervals->table->row_count;
    timeline self = {clustering, medea_table_find(intervals->table, "host"), count,
                     .stride = (count + MOST_POINTS - 1) / MOST_POINTS};
    self.times = medea_pool_take(&self.pool, count, sizeof *self.times);
    if (!self.times)
        return medea_fail_memory(err);
    find_times(&self, medea_table_find(intervals->table, "time"),
               !medea_is_untimed(intervals->run));
    list_stretches(&self, result);
    add_points(
        &self, NULL,
        medea_result_figure(
            result,
            &(medea_figure){
                .name = "phases",
                .title = "Phases over time",
                .caption = "Each interval at its phase. The series below use the same colours.",
                .x = self.axis,
                .y = {"phase", .whole = true, .min = 0.5, .max = (double)clustering->k + 0.5}}));
    for (size_t i = 0; i < MEDEA_MIN(clustering->prepared.variable_count, MOST_SERIES); i++)
        draw_series(&self, clustering->prepared.variables[i].column, result);
    medea_pool_release(&self.pool);
    return MEDEA_OK;
}

static bool drifts(const double *values, size_t count)
{
    double low = NAN, high = NAN, jump = 0, known = 0, mean_row = 0, mean = 0;
    double products = 0, row_squares = 0, squares = 0; /* about the means, by Welford's method */
    for (size_t row = 0; row < count; row++) {
        if (!isfinite(values[row]))
            continue;
        low = fmin(low, values[row]);
        high = fmax(high, values[row]);
        jump = row > 0 ? fmax(jump, fabs(values[row] - values[row - 1])) : 0;
        const double across = (double)row - mean_row, up = values[row] - mean;
        known++;
        mean_row += across / known;
        mean += up / known;
        products += across * (values[row] - mean);
        row_squares += across * ((double)row - mean_row);
        squares += up * (values[row] - mean);
    }
    return fabs(products) > least_drift_correlation * sqrt(row_squares * squares) &&
           jump < least_jump * (high - low);
}

/* A series that only drifts, as free memory does, would cut each phase into an early and a late
 * one. */
static size_t choose_series(const medea_dataset *intervals, medea_phase_series *out,
                            medea_result *result)
{
    const size_t rows = intervals->table->row_count;
    const char *drifting[MEDEA_MOST_PHASE_SERIES] = {0};
    size_t count = 0, drifting_count = 0;
    for (size_t i = 0; i < MEDEA_MIN(intervals->chosen_count, (size_t)MEDEA_MOST_PHASE_SERIES);
         i++) {
        const medea_column *column = intervals->chosen[i];
        const double high = medea_series_magnitude(column->name, column->reals, rows);
        if (drifts(column->reals, rows))
            drifting[drifting_count++] = column->name;
        else if (high > 0)
            out[count++] = (medea_phase_series){column->reals, least_difference * high};
    }
    medea_text text = {0};
    medea_text_add_some(&text, drifting, drifting_count, MOST_SERIES);
    if (drifting_count > 0)
        medea_note(result, "The phases leave out what only drifts over time: %s.",
                   medea_text_string(&text));
    medea_text_release(&text);
    return count;
}

medea_status medea_phase_classes(const medea_dataset *intervals, medea_result *result,
                                 medea_clustering *out, medea_error *err)
{
    medea_phase_series series[MEDEA_MOST_PHASE_SERIES];
    const size_t count = choose_series(intervals, series, result);
    medea_pool pool = {0};
    medea_phasing found;
    const medea_status status =
        medea_phases_find(series, count, intervals->table->row_count, &pool, &found)
            ? medea_cluster(intervals,
                            &(medea_cluster_options){.k = found.count, .labels = found.labels},
                            result, out, err)
            : medea_fail_memory(err);
    medea_pool_release(&pool);
    return status;
}
