#include "analysis/replay/pieces.h"
#include "base/progress.h"
#include "store/events.h"
#include <stdlib.h>

typedef struct {
    const medea_places *places;
    medea_lane *lane;
    int64_t done_ns;   /* the pieces reach this far */
    uint32_t callpath; /* the innermost open one */
    size_t team_depth;
    bool is_master, names_teams, in_runtime, is_paused;
} cutter;

static void extend(cutter *self, uint32_t place, int64_t time_ns)
{
    medea_lane *lane = self->lane;
    if (time_ns <= self->done_ns)
        return;
    if (lane->count == 0 || lane->pieces[lane->count - 1].place != place)
        medea_lane_add(lane, self->done_ns, place, false);
    self->done_ns = time_ns;
}

/* Where the thread was until `event`. */
static uint32_t place_before(const cutter *self, const medea_event *event)
{
    const medea_places *places = self->places;
    if (self->is_paused)
        return places->paused;
    if (self->in_runtime)
        return places->runtime;
    if (self->callpath == MEDEA_NONE && !self->is_master && self->team_depth == 0)
        return places->idle;
    if (event->kind == MEDEA_EVENT_ENTER)
        return places->before[event->callpath];
    return self->callpath == MEDEA_NONE ? places->outside : self->callpath;
}

/* The runtime has a thread from the fork to the parallel region, and from there to the join. */
static void follow(cutter *self, const medea_event *event)
{
    switch (event->kind) {
    case MEDEA_EVENT_ENTER:
        self->callpath = event->callpath;
        self->in_runtime = false;
        if (self->places->items[event->callpath].finalises && self->lane->finalising_ns < 0)
            self->lane->finalising_ns = event->time_ns;
        break;
    case MEDEA_EVENT_LEAVE:
        self->callpath = self->places->run->callpaths[event->callpath].parent;
        self->in_runtime = self->team_depth > 0 && self->places->items[event->callpath].is_parallel;
        if (self->places->items[event->callpath].initialises)
            self->lane->initialised_ns = event->time_ns;
        break;
    case MEDEA_EVENT_FORK:
    case MEDEA_EVENT_JOIN:
        self->in_runtime = event->kind == MEDEA_EVENT_FORK;
        break;
    case MEDEA_EVENT_TEAM_BEGIN:
        self->team_depth++;
        self->in_runtime = self->names_teams;
        break;
    case MEDEA_EVENT_TEAM_END:
        self->team_depth -= self->team_depth > 0;
        self->in_runtime = self->is_master || self->team_depth > 0;
        break;
    default:
        self->is_paused = event->kind == MEDEA_EVENT_PAUSE;
    }
}

static bool changes_place(uint8_t kind)
{
    return kind <= MEDEA_EVENT_LEAVE ||
           (kind >= MEDEA_EVENT_FORK && kind <= MEDEA_EVENT_TEAM_END) ||
           kind == MEDEA_EVENT_PAUSE || kind == MEDEA_EVENT_RESUME;
}

static medea_status cut_lane(medea_store *store, cutter self, uint32_t location, int64_t length_ns,
                             medea_error *err)
{
    const medea_location *where = &self.places->run->locations[location];
    self.is_master = medea_computes_outside(where);
    extend(&self, self.places->idle, where->first_ns);
    medea_events *cursor = NULL;
    medea_status status = medea_events_open(store, self.places->run, location, &cursor, err);
    for (size_t count = 1; status == MEDEA_OK && count > 0;) {
        const medea_event *events = NULL;
        status = medea_events_next(cursor, &events, &count, err);
        for (size_t i = 0; status == MEDEA_OK && i < count; i++) {
            if (changes_place(events[i].kind)) {
                extend(&self, place_before(&self, &events[i]),
                       MEDEA_MIN(events[i].time_ns, length_ns));
                follow(&self, &events[i]);
            }
        }
    }
    medea_events_close(cursor);
    if (status != MEDEA_OK)
        return status;
    extend(&self, place_before(&self, &(medea_event){.kind = MEDEA_EVENT_LEAVE}), where->last_ns);
    extend(&self, self.places->idle, length_ns);
    return medea_lane_close(self.lane, length_ns) ? MEDEA_OK : medea_fail_memory(err);
}

static bool has_lane(const medea_location *location)
{
    return medea_is_present_thread(location) && location->event_count > 0;
}

static medea_status cut_lanes(medea_store *store, const medea_places *places, medea_pieces *out,
                              medea_error *err)
{
    bool names_teams = false;
    for (size_t i = 0; i < places->count; i++)
        names_teams |= places->items[i].is_parallel;
    medea_status status = MEDEA_OK;
#pragma omp parallel for schedule(dynamic) if (medea_is_worth_threads(places->run))
    for (uint32_t i = 0; i < out->lane_count; i++) {
        const cutter start = {places, &out->lanes[i], .callpath = MEDEA_NONE,
                              .names_teams = names_teams};
        out->lanes[i].initialised_ns = out->lanes[i].finalising_ns = -1;
        medea_error own;
        medea_status done = medea_progress("following threads", i / (double)out->lane_count, &own);
        if (done == MEDEA_OK && has_lane(&places->run->locations[i]) &&
            medea_is_kept(places->run, i))
            done = cut_lane(store, start, i, out->length_ns, &own);
        if (done != MEDEA_OK) {
#pragma omp critical(medea_pieces)
            status = medea_fail(err, done, "%s", own.message);
        }
    }
    return status;
}

medea_status medea_pieces_cut(medea_store *store, const medea_places *places, medea_pieces *out,
                              medea_error *err)
{
    const medea_run *run = places->run;
    bool has_threads = false;
    *out = (medea_pieces){0};
    for (const medea_location *at = run->locations; at < run->locations + run->location_count;
         at++) {
        has_threads |= has_lane(at);
        if (at->event_count > 0)
            out->length_ns = MEDEA_MAX(out->length_ns, at->last_ns);
    }
    if (!has_threads)
        return medea_fail(err, MEDEA_ERR_DATA, "%s is not a trace of threads or ranks", run->name);
    if (out->length_ns == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "no time passes in %s", run->name);
    out->lanes = calloc(run->location_count, sizeof *out->lanes);
    if (!out->lanes)
        return medea_fail_memory(err);
    out->lane_count = run->location_count;
    return cut_lanes(store, places, out, err);
}

void medea_pieces_release(medea_pieces *pieces)
{
    for (size_t i = 0; i < pieces->lane_count; i++)
        medea_lane_release(&pieces->lanes[i]);
    free(pieces->lanes);
    *pieces = (medea_pieces){0};
}
