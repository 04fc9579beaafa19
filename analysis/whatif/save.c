#include "analysis/whatif/save.h"
#include "trace/walk/copy.h"
#include <math.h>

typedef struct {
    const medea_replay *replay;
    medea_replay_cursor cursor;
    uint32_t location;
    bool is_own; /* the cursor is this location's, not its master's */
    int64_t last_ns;
} retimer;

static bool starts_transfer(uint8_t kind)
{
    return kind == MEDEA_EVENT_SEND || kind == MEDEA_EVENT_RECEIVE_POST ||
           kind == MEDEA_EVENT_COLLECTIVE_POST;
}

static bool is_pause(const medea_graph *graph, const medea_step *step)
{
    return step->place == graph->places->idle || step->place == graph->places->gap;
}

/* Whether `event` can come only after a step that began at or before it. Within a step, what starts
 * a transfer stays at its beginning and all else moves to its end. */
static bool follows_step(const retimer *self, const medea_step *step, uint32_t callpath,
                         const medea_event *event)
{
    if (event->time_ns > step->from_ns)
        return !starts_transfer(event->kind) && (self->is_own || event->time_ns >= step->to_ns);
    if (step->to_ns > step->from_ns)
        return false;
    const medea_new_times *times = &self->replay->times[self->cursor.location][self->cursor.step];
    if (is_pause(self->replay->graph, step))
        return times->to_ns == times->from_ns ||
               (event->kind != MEDEA_EVENT_LEAVE && event->kind != MEDEA_EVENT_TEAM_END);
    const bool ends = event->kind != MEDEA_EVENT_ENTER && event->kind != MEDEA_EVENT_COUNTER &&
                      !starts_transfer(event->kind);
    return ends && (step->place == callpath || callpath == MEDEA_NONE);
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

static int64_t retime(void *context, const medea_walk *walk, const medea_event *event)
{
    retimer *self = context;
    const medea_graph *graph = self->replay->graph;
    if (self->location != walk->location) {
        const uint32_t pace = pacemaker(graph, walk->location);
        *self = (retimer){
            self->replay, {.location = pace}, walk->location, .is_own = pace == walk->location};
    }
    const medea_row *row = &graph->rows[self->cursor.location];
    medea_replay_cursor *cursor = &self->cursor;
    medea_replay_advance(self->replay, cursor, event->time_ns);
    while (cursor->step < row->count && row->steps[cursor->step].from_ns <= event->time_ns &&
           follows_step(self, &row->steps[cursor->step], walk->callpath, event)) {
        const bool is_call = !is_pause(graph, &row->steps[cursor->step]);
        medea_replay_pass(self->replay, cursor);
        if (is_call)
            break;
    }
    self->last_ns =
        MEDEA_MAX(self->last_ns, llround(fmin(cursor->new_ns, self->replay->length_ns)));
    return self->last_ns;
}

medea_status medea_replay_save(const medea_replay *replay, medea_store *source, medea_store *target,
                               const char *name, const char *changes, medea_error *err)
{
    const medea_run *run = replay->graph->places->run;
    const medea_fact facts[] = {{"replay_of", run->name}, {"changes", changes}};
    retimer self = {replay, .location = MEDEA_NONE};
    return medea_trace_copy(source, run, target,
                            &(medea_copy_options){name, facts, MEDEA_COUNT(facts), retime, &self},
                            err);
}
