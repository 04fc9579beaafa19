#include "analysis/components/stream.h"
#include "base/progress.h"
#include "store/callpaths.h"
#include <stdlib.h>
#include <string.h>

enum { MESSAGES_SENT, MESSAGES_RECEIVED, BYTES_SENT, BYTES_RECEIVED, BYTES_WRITTEN, BYTES_READ };
static const char *const traffic_names[] = {"messages_sent",  "messages_received", "bytes_sent",
                                            "bytes_received", "io_bytes_written",  "io_bytes_read"};

static void count_bytes(const medea_stream *stream, double *tally, int which, uint64_t bytes)
{
    if (bytes != MEDEA_UNKNOWN_BYTES)
        medea_tally_add(stream->run, tally, stream->traffic[which], (double)bytes);
}

void medea_stream_count(const medea_stream *stream, const medea_event *event, double *tally)
{
    const medea_run *run = stream->run;
    const bool is_send = event->kind == MEDEA_EVENT_SEND, is_io = event->kind == MEDEA_EVENT_IO;
    if (is_send || event->kind == MEDEA_EVENT_RECEIVE) {
        medea_tally_add(run, tally, stream->traffic[is_send ? MESSAGES_SENT : MESSAGES_RECEIVED],
                        1);
        count_bytes(stream, tally, is_send ? BYTES_SENT : BYTES_RECEIVED, event->bytes);
    } else if (is_io || event->kind == MEDEA_EVENT_COLLECTIVE) {
        count_bytes(stream, tally, is_io ? BYTES_WRITTEN : BYTES_SENT, event->bytes);
        count_bytes(stream, tally, is_io ? BYTES_READ : BYTES_RECEIVED, event->bytes_received);
    } else if (event->kind == MEDEA_EVENT_LEAVE) {
        medea_tally_add(run, tally, stream->visits, 1 + (double)event->extra_visits);
    } else if (event->kind == MEDEA_EVENT_COUNTER) {
        const bool is_total = run->metrics[event->metric].kind == MEDEA_METRIC_TOTAL;
        const double value = event->value - (is_total ? stream->readings[event->metric] : 0);
        if (!isnan(value))
            medea_tally_add(run, tally, event->metric, value);
    }
}

void medea_stream_start_tally(const medea_stream *stream, double *tally)
{
    medea_tally_clear(stream->run, tally);
    for (size_t i = 0; i < stream->run->metric_count; i++)
        if (isnan(tally[MEDEA_ACTIVITY_COUNT + i]))
            tally[MEDEA_ACTIVITY_COUNT + i] = stream->readings[i];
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

static void follow(medea_stream *self, const medea_event *event)
{
    self->previous_ns = event->time_ns;
    if (event->kind == MEDEA_EVENT_COUNTER)
        self->readings[event->metric] = event->value;
    else if (event->kind == MEDEA_EVENT_LEAVE && self->depth > 0)
        self->depth--;
    else if (event->kind != MEDEA_EVENT_ENTER)
        return;
    else if (medea_reserve(self->stack, self->stack_capacity, self->depth + 1))
        self->stack[self->depth++] = (medea_open_visit){event->callpath, event->time_ns};
    else
        self->pool.failed = true;
}

static void clear_state(medea_stream *self)
{
    if (self->state && self->kind->release)
        self->kind->release(self->state);
    if (self->state)
        memset(self->state, 0, self->kind->state_size);
    medea_events_close(self->cursor);
    self->cursor = NULL;
}

static medea_status begin_location(medea_stream *self, medea_error *err)
{
    self->depth = 0;
    self->previous_ns = self->run->locations[self->location].first_ns;
    for (size_t i = 0; i < self->run->metric_count; i++)
        self->readings[i] = NAN;
    const medea_status status = medea_progress(
        "making components", (double)self->location / (double)self->run->location_count, err);
    return status == MEDEA_OK
               ? medea_events_open(self->store, self->run, self->location, &self->cursor, err)
               : status;
}

/* Turns the next chunk of events into rows; there may be none. */
static medea_status read_chunk(medea_stream *self, medea_error *err)
{
    const medea_event *events = NULL;
    size_t count = 0;
    medea_status status = self->cursor ? MEDEA_OK : begin_location(self, err);
    if (status == MEDEA_OK)
        status = medea_events_next(self->cursor, &events, &count, err);
    if (status != MEDEA_OK)
        return status;
    self->next_row = self->batch->row_count = 0;
    for (size_t i = 0; i < count && !self->pool.failed; i++) {
        self->kind->take(self, &events[i]);
        follow(self, &events[i]);
    }
    if (count == 0) {
        self->kind->take(self, NULL);
        clear_state(self);
        self->location++;
    }
    return self->pool.failed || self->batch->failed ? medea_fail_memory(err) : MEDEA_OK;
}

static medea_status next_row(medea_rows *rows, const medea_value **row, medea_error *err)
{
    medea_stream *self = (medea_stream *)rows;
    *row = NULL;
    while (self->next_row == self->batch->row_count) {
        if (self->location == self->run->location_count)
            return MEDEA_OK;
        const medea_status status = read_chunk(self, err);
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
    clear_state(self);
    medea_activities_release(&self->activities);
    medea_table_destroy(self->batch);
    medea_pool_release(&self->pool);
    free(self->stack);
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
                           .visits = medea_run_find_metric(run, "visits")};
    *source->activities = (medea_activities){0};
    for (size_t i = 0; i < MEDEA_COUNT(traffic_names); i++)
        self->traffic[i] = medea_run_find_metric(run, traffic_names[i]);
    self->batch = medea_table_create(
        "components",
        medea_pool_format(&self->pool, "run:text location:id rank:id %s", kind->columns));
    if (kind->has_tally)
        medea_tally_add_columns(run, kind->by_activity, self->batch);
    self->rows = (medea_rows){self->batch, next_row, close_rows};
    self->paths = medea_callpath_texts(run, &self->pool);
    self->state = medea_pool_take(&self->pool, 1, kind->state_size);
    self->readings = medea_pool_take(&self->pool, run->metric_count, sizeof *self->readings);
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
