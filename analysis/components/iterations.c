/* A run's history as rows: one for each iteration, or for each value of each series. */
#include "analysis/components/internal.h"
#include "analysis/dynamics/history.h"
#include "analysis/profile/sums.h"
#include "trace/walk/walk.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 1500 };

static medea_status load(const medea_component_source *source, medea_history *out, medea_error *err)
{
    const medea_stored_run stored = {source->store, source->run,
                                     .kind = medea_has_events(source->run) ? "trace" : "profile"};
    const medea_status status =
        medea_history_load(&stored, &(medea_history_options){0}, NULL, out, err);
    if (status == MEDEA_OK && out->count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "%s: %s", source->run->name,
                          medea_history_absence(&stored));
    return status;
}

static double *add_column(medea_table *table, const char *name, medea_unit unit, double initial)
{
    while (medea_table_find(table, name) && !table->pool.failed)
        name = medea_pool_format(&table->pool, "%s_", name);
    medea_column *column = medea_table_add_column(table, name, MEDEA_REAL, unit);
    for (size_t row = 0; column && row < table->row_count; row++)
        column->reals[row] = initial;
    return column ? column->reals : NULL;
}

/* Sums the series into a column for each region's time, or for each other metric. */
static void add_sums(const medea_history *history, bool of_regions, medea_table *table)
{
    const medea_run *run = history->run;
    double **columns = medea_pool_take(
        &table->pool, MEDEA_MAX(run->region_count + 1, history->metric_count), sizeof *columns);
    for (const medea_history_series *at = history->series;
         columns && at < history->series + history->series_count; at++) {
        const medea_metric *metric = &history->metrics[at->metric];
        const bool adds_up = medea_metric_adds_up(metric);
        double **sums =
            &columns[!of_regions                  ? at->metric
                     : at->callpath == MEDEA_NONE ? run->region_count
                                                  : run->callpaths[at->callpath].region];
        if (of_regions != (at->metric == history->time) ||
            (!*sums && table->column_count > MOST_COLUMNS))
            continue;
        if (!*sums)
            *sums = add_column(
                table, of_regions ? medea_history_region(history, at->callpath) : metric->name,
                medea_history_unit(history, at->metric), adds_up ? 0 : NAN);
        for (size_t t = 0; *sums && t < history->count; t++)
            (*sums)[t] =
                adds_up
                    ? (*sums)[t] + at->values[t]
                    : (metric->kind == MEDEA_METRIC_LEVEL ? fmax : fmin)((*sums)[t], at->values[t]);
    }
}

medea_status medea_open_iterations(const medea_component_source *source, medea_rows **out,
                                   medea_error *err)
{
    medea_history history;
    medea_status status = load(source, &history, err);
    medea_table *table =
        status == MEDEA_OK
            ? medea_table_create("components",
                                 "run:text iteration:id time:seconds imbalance:seconds")
            : NULL;
    for (size_t i = 0; table && i < history.count; i++)
        MEDEA_ROW(table, medea_string(source->run->name), medea_integer(history.numbers[i]));
    if (table && !table->failed) {
        medea_history_durations(&history, table->columns[2].reals);
        (void)medea_history_imbalance(&history, table->columns[3].reals);
        add_sums(&history, false, table);
        add_sums(&history, true, table);
    }
    if (status == MEDEA_OK &&
        (!table || table->failed || table->pool.failed || history.pool.failed)) {
        medea_table_destroy(table);
        status = medea_fail_memory(err);
    }
    if (status == MEDEA_OK && !(*out = medea_rows_adopt(table)))
        status = medea_fail_memory(err);
    medea_history_release(&history);
    return status;
}

typedef struct {
    medea_rows rows;
    medea_table *shape;
    medea_history history;
    size_t next;
    medea_value values[7];
} series_rows;

static medea_status next_value(medea_rows *rows, const medea_value **row, medea_error *err)
{
    (void)err;
    series_rows *self = (series_rows *)rows;
    const medea_history *history = &self->history;
    *row = NULL;
    if (self->next == history->series_count * history->count)
        return MEDEA_OK;
    const medea_history_series *series = &history->series[self->next / history->count];
    const size_t index = self->next++ % history->count;
    const bool is_level = !medea_metric_adds_up(&history->metrics[series->metric]);
    const medea_value values[] = {
        medea_string(history->run->name),
        medea_integer(series->location),
        medea_string(is_level ? NULL : medea_history_region(history, series->callpath)),
        medea_string(series->callpath == MEDEA_NONE ? NULL : history->paths[series->callpath]),
        medea_string(history->metrics[series->metric].name),
        medea_integer(history->numbers[index]),
        medea_real(series->values[index])};
    *row = memcpy(self->values, values, sizeof values);
    return MEDEA_OK;
}

static void close_series(medea_rows *rows)
{
    series_rows *self = (series_rows *)rows;
    medea_history_release(&self->history);
    medea_table_destroy(self->shape);
    free(self);
}

medea_status medea_open_series(const medea_component_source *source, medea_rows **out,
                               medea_error *err)
{
    series_rows *self = calloc(1, sizeof *self);
    if (!self)
        return medea_fail_memory(err);
    self->shape = medea_table_create(
        "components",
        "run:text location:id region:text callpath:text metric:text iteration:id value:real");
    self->rows = (medea_rows){self->shape, next_value, close_series};
    const medea_status status =
        self->shape ? load(source, &self->history, err) : medea_fail_memory(err);
    if (status == MEDEA_OK)
        *out = &self->rows;
    else
        close_series(&self->rows);
    return status;
}
