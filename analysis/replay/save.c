#include "analysis/replay/save.h"
#include "store/events.h"
#include "store/matching/blocks.h"
#include "store/runs.h"
#include <math.h>
#include <stdlib.h>

enum { BATCH = 1024 };

typedef struct {
    const medea_replay *replay;
    medea_replay_cursor cursor;
    uint32_t callpath; /* the innermost open one */
    bool is_own;       /* the cursor is this location's, not its master's */
    int64_t last_ns;
} retimer;

static void copy_definitions(const medea_run *from, medea_run *to)
{
    to->format = medea_pool_text(&to->pool, from->format);
    for (size_t i = 0; i < from->location_count; i++) {
        medea_location location = from->locations[i];
        location.event_count = 0;
        location.first_ns = location.last_ns = 0;
        medea_run_add_location(to, &location);
    }
    for (size_t i = 0; i < from->region_count; i++)
        medea_run_add_region(to, &from->regions[i]);
    for (size_t i = 1; i < from->site_count; i++)
        medea_run_add_site(to, &from->sites[i]);
    for (size_t i = 0; i < from->communicator_count; i++)
        medea_run_add_communicator(to, &from->communicators[i]);
    for (size_t i = 0; i < from->metric_count; i++)
        medea_run_add_metric(to, &from->metrics[i]);
    for (size_t i = 0; i < from->parameters.count; i++)
        medea_run_set(to, &to->parameters, from->parameters.items[i].name,
                      from->parameters.items[i].value);
    medea_run_set(to, &to->metadata, "replay_of", from->name);
}

static bool starts_transfer(uint8_t kind)
{
    return kind == MEDEA_EVENT_SEND || kind == MEDEA_EVENT_RECEIVE_POST ||
           kind == MEDEA_EVENT_COLLECTIVE_POST;
}

/* Whether `event` can come only after a step that began at or before it. Within a step, what starts
 * a transfer stays at its beginning and all else moves to its end. */
static bool follows_step(const retimer *self, const medea_step *step, const medea_event *event)
{
    if (event->time_ns > step->from_ns)
        return !starts_transfer(event->kind) && (self->is_own || event->time_ns >= step->to_ns);
    if (step->to_ns > step->from_ns)
        return false;
    const medea_new_times *times = &self->replay->times[self->cursor.location][self->cursor.step];
    if (step->place == self->replay->graph->places->idle)
        return times->to_ns == times->from_ns ||
               (event->kind != MEDEA_EVENT_LEAVE && event->kind != MEDEA_EVENT_TEAM_END);
    const bool ends = event->kind != MEDEA_EVENT_ENTER && event->kind != MEDEA_EVENT_COUNTER &&
                      !starts_transfer(event->kind);
    return ends && (step->place == self->callpath || self->callpath == MEDEA_NONE);
}

static void retime(retimer *self, medea_event *event)
{
    const medea_graph *graph = self->replay->graph;
    const medea_row *row = &graph->rows[self->cursor.location];
    medea_replay_cursor *cursor = &self->cursor;
    medea_replay_advance(self->replay, cursor, event->time_ns);
    while (cursor->step < row->count && row->steps[cursor->step].from_ns <= event->time_ns &&
           follows_step(self, &row->steps[cursor->step], event)) {
        const bool is_call = row->steps[cursor->step].place != graph->places->idle;
        medea_replay_pass(self->replay, cursor);
        if (is_call)
            break;
    }
    if (event->kind == MEDEA_EVENT_ENTER)
        self->callpath = event->callpath;
    else if (event->kind == MEDEA_EVENT_LEAVE)
        self->callpath = graph->places->run->callpaths[event->callpath].parent;
    self->last_ns =
        MEDEA_MAX(self->last_ns, llround(fmin(cursor->new_ns, self->replay->length_ns)));
    event->time_ns = self->last_ns;
}

/* Devices and sensors keep in step with their process's master. */
static uint32_t pacemaker(const medea_graph *graph, uint32_t location)
{
    const medea_location *locations = graph->places->run->locations;
    uint32_t found = location;
    for (uint32_t i = 0; graph->pieces->lanes[location].count == 0 && i < graph->row_count; i++)
        if (graph->pieces->lanes[i].count > 0 &&
            (found == location ||
             (locations[i].process == locations[location].process && locations[i].thread == 0)))
            found = i;
    return found;
}

static medea_status copy_events(const medea_replay *replay, medea_store *source, uint32_t location,
                                medea_sink *sink, medea_error *err)
{
    retimer self = {
        replay, {.location = pacemaker(replay->graph, location)}, .callpath = MEDEA_NONE};
    self.is_own = self.cursor.location == location;
    medea_event batch[BATCH];
    medea_events *cursor = NULL;
    medea_status status =
        medea_events_open(source, replay->graph->places->run, location, &cursor, err);
    for (size_t count = 1; status == MEDEA_OK && count > 0;) {
        const medea_event *events = NULL;
        status = medea_events_next(cursor, &events, &count, err);
        for (size_t i = 0; status == MEDEA_OK && i < count; i++) {
            batch[i % BATCH] = events[i];
            retime(&self, &batch[i % BATCH]);
            if ((i + 1) % BATCH == 0 || i + 1 == count)
                status = sink->events(sink, location, batch, i % BATCH + 1, err);
        }
    }
    medea_events_close(cursor);
    return status == MEDEA_OK ? sink->end_location(sink, location, err) : status;
}

medea_status medea_replay_save(const medea_replay *replay, medea_store *source, medea_store *target,
                               const char *name, const char *changes, medea_error *err)
{
    const medea_run *run = replay->graph->places->run;
    medea_sink *sink = NULL;
    medea_run *copy = NULL;
    medea_status status = medea_store_begin(target, err);
    if (status != MEDEA_OK)
        return status;
    status = medea_store_sink_open(target, &sink, err);
    if (status == MEDEA_OK)
        status = sink->begin_run(sink, name, &copy, err);
    if (status == MEDEA_OK) {
        copy->name = medea_pool_text(&copy->pool, name);
        copy_definitions(run, copy);
        medea_run_set(copy, &copy->metadata, "changes", changes);
        status = copy->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
    }
    for (uint32_t i = 0; status == MEDEA_OK && i < run->location_count; i++)
        if (run->locations[i].event_count > 0)
            status = copy_events(replay, source, i, sink, err);
    if (status == MEDEA_OK)
        status = sink->end_run(sink, err);
    medea_store_sink_close(sink);
    return medea_store_end(target, status, err);
}
