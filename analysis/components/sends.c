/* A component per message, as its sender saw it. The table `messages` has both ends. */
#include "analysis/components/stream.h"
#include <stdlib.h>

typedef struct {
    medea_event *events; /* the sends of the open call, which wait for its end */
    size_t count, capacity;
} sends;

static void emit(medea_stream *stream, const medea_event *send, int64_t enter_ns, double seconds)
{
    const uint32_t callpath = stream->walk.callpath;
    const medea_value values[] = {
        send->peer == MEDEA_NONE ? medea_null() : medea_integer(send->peer),
        medea_string(callpath == MEDEA_NONE ? MEDEA_OUTSIDE : stream->paths[callpath]),
        medea_stream_region(stream, callpath),
        medea_integer(send->tag),
        medea_real((double)enter_ns / 1e9),
        medea_real(seconds),
        send->bytes == MEDEA_UNKNOWN_BYTES ? medea_null() : medea_integer(send->bytes)};
    medea_stream_emit(stream, values, MEDEA_COUNT(values), NULL);
}

static void take(medea_stream *stream, const medea_event *event)
{
    sends *self = stream->state;
    const uint32_t callpath = stream->walk.callpath;
    if (event && event->kind == MEDEA_EVENT_SEND) {
        /* Without a call around it, the time that a send took is unknown. */
        if (callpath == MEDEA_NONE || stream->activities.of_callpath[callpath] == MEDEA_COMPUTATION)
            emit(stream, event, event->time_ns, NAN);
        else if (medea_reserve(self->events, self->capacity, self->count + 1)) {
            self->events[self->count] = *event;
            self->events[self->count++].sequence = stream->walk.depth;
        } else
            stream->pool.failed = true;
    } else if (event && event->kind == MEDEA_EVENT_LEAVE) {
        const int64_t enter_ns = stream->walk.stack[stream->walk.depth - 1].enter_ns;
        size_t first = self->count;
        while (first > 0 && self->events[first - 1].sequence == stream->walk.depth)
            first--;
        for (size_t i = first; i < self->count; i++) /* they share the call's time */
            emit(stream, &self->events[i], enter_ns,
                 (double)(event->time_ns - enter_ns) / 1e9 / (double)(self->count - first));
        self->count = first;
    }
}

static void release(void *state)
{
    free(((sends *)state)->events);
}

medea_status medea_open_sends(const medea_component_source *source, medea_rows **out,
                              medea_error *err)
{
    static const medea_stream_kind kind = {
        .columns = "receiver:id callpath:text region:text tag:id enter:instant execution:seconds "
                   "bytes:bytes",
        .state_size = sizeof(sends),
        .take = take,
        .release = release};
    return medea_stream_open(source, &kind, out, err);
}
