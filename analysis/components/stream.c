#include "analysis/components/stream.h"
#include "base/progress.h"
#include "store/callpaths.h"
#include <stdlib.h>
#include <string.h>

enum { BATCH_ROWS = 256 };

void medea_stream_count(const medea_stream *stream, const medea_event *event, double *tally)
{
    medea_amount amounts[MEDEA_MOST_AMOUNTS];
    const size_t count = medea_event_amounts(&stream->metrics, &stream->walk, event, amounts);
    for (size_t i = 0; i < count; i++)
        medea_tally_add(stream->run, tally, amounts[i].metric, amounts[i].value);
}

void medea_stream_start_tally(const medea_stream *stream, double *tally)
{
    medea_tally_clear(stream->run, tally);
    for (size_t i = 0; i < stream->run->metric_count; i++)
        if (isnan(tally[MEDEA_ACTIVITY_COUNT + i]))
            tally[MEDEA_ACTIVITY_COUNT + i] = stream->walk.readings[i];
}

void medea_stream_emit(medea_stream *stream, const medea_value *values, size_t count,
                       const double *tally)
{
    medea_value *row = stream->values;
    row[0] = medea_string(stream->run->name);
    row[1] = medea_integer(stream->location);
    row[2] = medea_integer(stream->run->locations[stream->location].process);
    memcpy(row + 3, values, count * sizeof *values);
    if (tally)
        medea_tally_values(stream->run, stream->kind->by_activity, tally, row + 3 + count);
    medea_table_append(stream->batch, row, stream->batch->column_count);
}

medea_value medea_stream_region(const medea_stream *stream, uint32_t callpath)
{
    const medea_run *run = stream->run;
    return medea_string(callpath == MEDEA_NONE
                            ? MEDEA_OUTSIDE
                            : run->regions[run->callpaths[callpath].region].name);
}

static medea_status end_location(medea_stream *self, medea_error *err)
{
    if (self->state && self->kind->release)
        self->kind->release(self->state);
    if (self->state)
        memset(self->state, 0, self->kind->state_size);
    self->location++;
    return medea_walk_close(&self->walk, err);
}

/* Turns the next events into rows; there may be none. */
static medea_status read_batch(medea_stream *self, medea_error *err)
{
    medea_status status = MEDEA_OK;
    if (!self->walk.run) {
        status = medea_progress("making components",
                                (double)self->location / (double)self->run->location_count, err);
        medea_walk_open(&self->walk, self->store, self->run, self->location);
    }
    self->next_row = self->batch->row_count = 0;
    while (status == MEDEA_OK && self->walk.run && self->batch->row_count < BATCH_ROWS &&
           !self->pool.failed && !self->batch->failed) {
        const medea_event *event = medea_walk_next(&self->walk);
        self->kind->take(self, event);
        if (!event)
            status = end_location(self, err);
    }
    return self->pool.failed || self->batch->failed ? medea_fail_memory(err) : status;
}

static medea_status next_row(medea_rows *rows, const medea_value **row, medea_error *err)
{
    medea_stream *self = (medea_stream *)rows;
    *row = NULL;
    while (self->next_row == self->batch->row_count) {
        if (self->location == self->run->location_count)
            return MEDEA_OK;
        const medea_status status = read_batch(self, err);
        if (status != MEDEA_OK)
            return status;
    }
    for (size_t i = 0; i < self->batch->column_count; i++)
        self->values[i] = medea_column_value(&self->batch->columns[i], self->next_row);
    self->next_row++;
    *row = self->values;
    return MEDEA_OK;
}

static void close_rows(medea_rows *rows)
{
    medea_stream *self = (medea_stream *)rows;
    end_location(self, NULL);
    medea_regions_release(&self->activities);
    medea_table_destroy(self->batch);
    medea_pool_release(&self->pool);
    free(self);
}

medea_status medea_stream_open(const medea_component_source *source, const medea_stream_kind *kind,
                               medea_rows **out, medea_error *err)
{
    const medea_run *run = source->run;
    medea_stream *self = malloc(sizeof *self);
    if (!self)
        return medea_fail_memory(err);
    *self = (medea_stream){.kind = kind,
                           .store = source->store,
                           .run = run,
                           .activities = *source->activities,
                           .metrics = medea_trace_metrics_of(run)};
    *source->activities = (medea_regions){0};
    self->batch = medea_table_create(
        "components",
        medea_pool_format(&self->pool, "run:text location:id rank:id %s", kind->columns));
    if (kind->has_tally)
        medea_tally_add_columns(run, kind->by_activity, self->batch);
    self->rows = (medea_rows){self->batch, next_row, close_rows};
    self->paths = medea_callpath_texts(run, &self->pool);
    self->state = medea_pool_take(&self->pool, 1, kind->state_size);
    if (self->batch)
        self->values =
            medea_pool_take(&self->pool, self->batch->column_count, sizeof *self->values);
    if (!self->batch || self->batch->failed || self->pool.failed) {
        close_rows(&self->rows);
        return medea_fail_memory(err);
    }
    *out = &self->rows;
    return MEDEA_OK;
}
