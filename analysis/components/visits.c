/* A component per visit, with what happened in the visit itself and not in those that it made. */
#include "analysis/components/stream.h"
#include <stdlib.h>

typedef struct {
    double *tallies; /* one per open visit */
    size_t capacity;
} visits;

static void emit(medea_stream *stream, int64_t leave_ns, const double *tally)
{
    const medea_open_visit *visit = &stream->walk.stack[stream->walk.depth - 1];
    const medea_value values[] = {
        medea_string(stream->paths[visit->callpath]), medea_stream_region(stream, visit->callpath),
        medea_string(medea_activity_name(stream->activities.of_callpath[visit->callpath])),
        medea_real((double)visit->enter_ns / 1e9),
        medea_real((double)(leave_ns - visit->enter_ns) / 1e9)};
    medea_stream_emit(stream, values, MEDEA_COUNT(values), tally);
}

static void take(medea_stream *stream, const medea_event *event)
{
    visits *self = stream->state;
    const size_t size = medea_tally_size(stream->run), depth = stream->walk.depth;
    if (event && depth > 0) {
        double *tally = self->tallies + (depth - 1) * size;
        tally[stream->activities.of_callpath[stream->walk.callpath]] +=
            (double)(event->time_ns - stream->walk.previous_ns) / 1e9;
        medea_stream_count(stream, event, tally);
        if (event->kind == MEDEA_EVENT_LEAVE)
            emit(stream, event->time_ns, tally);
    }
    if (!event || event->kind != MEDEA_EVENT_ENTER)
        return;
    if (medea_reserve(self->tallies, self->capacity, (depth + 1) * size))
        medea_stream_start_tally(stream, self->tallies + depth * size);
    else
        stream->pool.failed = true;
}

static void release(void *state)
{
    free(((visits *)state)->tallies);
}

medea_status medea_open_visits(const medea_component_source *source, medea_rows **out,
                               medea_error *err)
{
    static const medea_stream_kind kind = {
        .columns = "callpath:text region:text activity:text enter:instant inclusive:seconds",
        .has_tally = true,
        .by_activity = true,
        .state_size = sizeof(visits),
        .take = take,
        .release = release};
    return medea_stream_open(source, &kind, out, err);
}
