/* A component per burst: a stretch of computation between two calls that are something else. */
#include "analysis/components/stream.h"
#include <stdlib.h>

typedef struct {
    double *tally;
    bool is_open;
    int64_t start_ns, longest_ns;
    uint32_t longest; /* the call path of its longest piece, which names it */
    medea_value after;
} burst;

static bool computes(const medea_stream *stream, uint32_t callpath)
{
    return callpath == MEDEA_NONE
               ? medea_computes_outside(&stream->run->locations[stream->location])
               : stream->activities.of_callpath[callpath] == MEDEA_COMPUTATION;
}

static void begin(medea_stream *stream, burst *self, int64_t time_ns, medea_value after)
{
    *self = (burst){self->tally, .is_open = true, .start_ns = time_ns, .after = after};
    medea_stream_start_tally(stream, self->tally);
}

static void end(medea_stream *stream, burst *self, int64_t time_ns, medea_value before)
{
    if (self->is_open && time_ns > self->start_ns) {
        const medea_value values[] = {medea_stream_region(stream, self->longest), self->after,
                                      before, medea_real((double)self->start_ns / 1e9)};
        self->tally[MEDEA_COMPUTATION] = (double)(time_ns - self->start_ns) / 1e9;
        medea_stream_emit(stream, values, MEDEA_COUNT(values), self->tally);
    }
    self->is_open = false;
}

static uint32_t callpath_after(const medea_stream *stream, const medea_event *event)
{
    if (event->kind == MEDEA_EVENT_ENTER)
        return event->callpath;
    if (event->kind == MEDEA_EVENT_LEAVE)
        return stream->walk.depth > 1 ? stream->walk.stack[stream->walk.depth - 2].callpath
                                      : MEDEA_NONE;
    return stream->walk.callpath;
}

static medea_value call_name(const medea_stream *stream, uint32_t callpath)
{
    return callpath == MEDEA_NONE ? medea_null() : medea_stream_region(stream, callpath);
}

static void take(medea_stream *stream, const medea_event *event)
{
    burst *self = stream->state;
    if (!event) {
        end(stream, self, stream->walk.previous_ns, medea_null());
        return;
    }
    if (!self->tally && !(self->tally = calloc(medea_tally_size(stream->run), sizeof(double)))) {
        stream->pool.failed = true;
        return;
    }
    const uint32_t current = stream->walk.callpath, next = callpath_after(stream, event);
    if (self->is_open) {
        medea_stream_count(stream, event, self->tally);
        if (event->time_ns - stream->walk.previous_ns >= self->longest_ns) {
            self->longest_ns = event->time_ns - stream->walk.previous_ns;
            self->longest = current;
        }
    }
    const bool is_paused = event->kind == MEDEA_EVENT_PAUSE ||
                           (stream->walk.is_paused && event->kind != MEDEA_EVENT_RESUME);
    if (is_paused || !computes(stream, next))
        end(stream, self, event->time_ns, next == current ? medea_null() : call_name(stream, next));
    else if (!self->is_open)
        begin(stream, self, event->time_ns,
              next == current ? medea_null() : call_name(stream, current));
}

static void release(void *state)
{
    free(((burst *)state)->tally);
}

medea_status medea_open_bursts(const medea_component_source *source, medea_rows **out,
                               medea_error *err)
{
    static const medea_stream_kind kind = {
        .columns = "region:text previous_call:text next_call:text enter:instant",
        .has_tally = true,
        .state_size = sizeof(burst),
        .take = take,
        .release = release};
    return medea_stream_open(source, &kind, out, err);
}
