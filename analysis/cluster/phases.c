#include "analysis/cluster/phases.h"
#include "base/untimed.h"
#include <string.h>

enum { MOST_POINTS = 600, MOST_SERIES = 8 };

typedef struct {
    const medea_clustering *clustering;
    const medea_column *hosts;
    size_t count, stride; /* one interval in `stride` is drawn */
    double *times;        /* since the first; the row's number if the monitor gives none */
    medea_axis axis;
    medea_pool pool;
} timeline;

static medea_value host_of(const timeline *self, size_t row)
{
    return self->hosts ? medea_column_value(self->hosts, row) : medea_null();
}

static bool same_host(const timeline *self, size_t row, size_t other)
{
    return host_of(self, row).text == host_of(self, other).text;
}

static void find_times(timeline *self, const medea_column *column, bool has_times)
{
    double first = INFINITY;
    for (size_t row = 0; has_times && row < self->count; row++) {
        has_times = !isnan(medea_column_number(column, row));
        first = fmin(first, medea_column_number(column, row));
    }
    for (size_t row = 0; row < self->count; row++)
        self->times[row] = has_times ? medea_column_number(column, row) - first : (double)row;
    self->axis = has_times ? (medea_axis){"time since the first sample", .unit = MEDEA_UNIT_SECONDS}
                           : (medea_axis){"sample", .whole = true};
}

static void list_stretches(const timeline *self, medea_result *result)
{
    const medea_prepared *prepared = &self->clustering->prepared;
    const uint32_t *labels = self->clustering->labels;
    medea_table *table = medea_result_table(
        result, "phases", "Stretches of one phase", MEDEA_SHOW_DETAIL,
        self->axis.whole ? "host:text phase:id from:id to:id intervals:int"
                         : "host:text phase:id from:seconds to:seconds intervals:int");
    size_t stretches = 0, longest = 0, longest_start = 0, longest_last = 0;
    for (size_t start = 0, last; start < self->count; start = last + 1) {
        last = start;
        if (labels[start] == MEDEA_NONE)
            continue;
        size_t count = 0; /* a row without a phase does not end a stretch */
        for (size_t row = start; row < self->count && same_host(self, start, row) &&
                                 (labels[row] == labels[start] || labels[row] == MEDEA_NONE);
             row++) {
            count += labels[row] != MEDEA_NONE;
            last = labels[row] != MEDEA_NONE ? row : last;
        }
        MEDEA_ROW(table, host_of(self, start), medea_integer(labels[start]),
                  medea_real(self->times[start]), medea_real(self->times[last]),
                  medea_integer(count));
        stretches++;
        if (count > longest) {
            longest = count;
            longest_start = start;
            longest_last = last;
        }
    }
    if (self->clustering->k < 2 || longest == 0)
        medea_finding(result, "The series has no lasting phases: no stretch of it differs from the "
                              "rest by enough to matter.");
    else
        medea_headline(
            result,
            "The %s %ss fall into %zu phases in %s stretches; each phase is one cluster. "
            "The longest is of phase %u, from %s to %s.",
            medea_show_number(prepared->row_count), prepared->data->noun, self->clustering->k,
            medea_show_number(stretches), labels[longest_start],
            medea_show(self->times[longest_start], self->axis.unit).text,
            medea_show(self->times[longest_last], self->axis.unit).text);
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

bool medea_is_monitored(const medea_dataset *data)
{
    return data->run && strcmp(data->noun, "interval") == 0;
}

medea_status medea_phases(const medea_dataset *intervals, const medea_clustering *clustering,
                          medea_result *result, medea_error *err)
{
    const size_t count = intervals->table->row_count;
    const bool is_monitored = medea_is_monitored(intervals);
    timeline self = {clustering, is_monitored ? medea_table_find(intervals->table, "host") : NULL,
                     count, .stride = (count + MOST_POINTS - 1) / MOST_POINTS};
    self.times = medea_pool_take(&self.pool, count, sizeof *self.times);
    if (!self.times)
        return medea_fail_memory(err);
    find_times(&self, medea_table_find(intervals->table, "time"),
               is_monitored && !medea_is_untimed(intervals->run));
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
