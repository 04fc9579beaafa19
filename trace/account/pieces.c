#include "trace/account/pieces.h"
#include <stdlib.h>

typedef struct {
    const medea_places *places;
    medea_lane *lane; /* NULL for a location that has none */
    medea_map *forks;
    medea_span span; /* that those count in */
    int64_t length_ns;
    int64_t done_ns; /* the pieces reach this far */
    uint32_t place;  /* of the last one */
    size_t team_depth;
    uint32_t descheduled; /* the metric */
    bool is_master, is_stream, names_teams, in_runtime;
} cutter;

static inline void extend(cutter *self, uint32_t place, int64_t time_ns)
{
    medea_lane *lane = self->lane;
    if (time_ns <= self->done_ns)
        return;
    if (place != self->place)
        medea_lane_add(lane, self->done_ns, place, self->places->items[place].kind);
    self->place = place;
    self->done_ns = time_ns;
}

/* Where the thread was until `event`. */
static inline uint32_t place_before(const cutter *self, const medea_walk *walk,
                                    const medea_event *event)
{
    const medea_places *places = self->places;
    if (walk->is_paused)
        return places->paused;
    if (self->in_runtime)
        return places->runtime;
    if (walk->callpath == MEDEA_NONE && !self->is_master && self->team_depth == 0)
        return self->is_stream ? places->gap : places->idle;
    if (event->kind == MEDEA_EVENT_ENTER)
        return places->before[event->callpath];
    return walk->callpath == MEDEA_NONE ? places->outside : walk->callpath;
}

/* The runtime has a thread from the fork to the parallel region, and from there to the join. */
static void follow(cutter *self, const medea_event *event)
{
    switch (event->kind) {
    case MEDEA_EVENT_ENTER:
        self->in_runtime = false;
        if (self->places->items[event->callpath].finalises && self->lane->finalising_ns < 0)
            self->lane->finalising_ns = event->time_ns;
        break;
    case MEDEA_EVENT_LEAVE:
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
        break;
    }
}

static void add_fork_time(const cutter *self, medea_walk *walk, int64_t until_ns)
{
    uint64_t *sum_ns = medea_map_insert(self->forks, walk->callpath, 0);
    walk->failed |= !sum_ns;
    if (sum_ns)
        *sum_ns += (uint64_t)medea_span_overlap(self->span, self->done_ns, until_ns);
}

static bool changes_place(uint8_t kind)
{
    return kind <= MEDEA_EVENT_LEAVE ||
           (kind >= MEDEA_EVENT_FORK && kind <= MEDEA_EVENT_TEAM_END) ||
           kind == MEDEA_EVENT_PAUSE || kind == MEDEA_EVENT_RESUME;
}

static bool has_lane(const medea_location *location)
{
    return medea_is_accounted(location) && location->event_count > 0;
}

static void begin(void *state, void *context, medea_walk *walk)
{
    const medea_pieces *pieces = context;
    const medea_location *where = &walk->run->locations[walk->location];
    cutter *self = state;
    if (!has_lane(where) || pieces->length_ns == 0)
        return;
    *self = (cutter){pieces->places,
                     &pieces->lanes[walk->location],
                     &pieces->forks[walk->location],
                     medea_pieces_span_at(pieces, walk->location),
                     pieces->length_ns,
                     .place = MEDEA_NONE,
                     .descheduled = medea_descheduled_metric(walk->run),
                     .is_master = medea_computes_outside(where),
                     .is_stream = medea_is_stream(where),
                     .names_teams = pieces->names_teams};
    self->lane->initialised_ns = self->lane->finalising_ns = -1;
    walk->failed |=
        !medea_reserve(self->lane->pieces, self->lane->capacity, medea_walk_room(walk, 1));
    extend(self, self->places->idle, where->first_ns);
}

static inline void take(void *state, medea_walk *walk, const medea_event *event)
{
    cutter *self = state;
    if (self->lane && changes_place(event->kind)) {
        if (self->in_runtime && !walk->is_paused)
            add_fork_time(self, walk, event->time_ns);
        extend(self, place_before(self, walk, event), MEDEA_MIN(event->time_ns, self->length_ns));
        follow(self, event);
    } else if (self->lane && event->kind == MEDEA_EVENT_COUNTER &&
               event->metric == self->descheduled) {
        walk->failed |= !medea_descheduling_add(&self->lane->descheduling, event);
    }
}

static void take_batch(void *state, medea_walk *walk)
{
    medea_walk_batch(state, walk, take);
}

/* What a location did after it was cut off is not recorded. */
static void end(void *state, medea_walk *walk)
{
    cutter *self = state;
    const medea_location *where = &walk->run->locations[walk->location];
    if (!self->lane)
        return;
    extend(self, place_before(self, walk, &(medea_event){.kind = MEDEA_EVENT_LEAVE}),
           where->last_ns);
    extend(self, where->state == MEDEA_LOCATION_CUT_OFF ? self->places->paused : self->places->idle,
           self->length_ns);
    walk->failed |= !medea_lane_close(self->lane, self->length_ns);
}

medea_consumer medea_pieces_cutter(medea_pieces *pieces)
{
    return (medea_consumer){pieces, sizeof(cutter), begin, take_batch, .end = end};
}

bool medea_pieces_begin(const medea_places *places, medea_pieces *out)
{
    const medea_run *run = medea_whole_run(places->run);
    *out = (medea_pieces){.lanes = calloc(run->location_count + 1, sizeof *out->lanes),
                          .forks = calloc(run->location_count + 1, sizeof *out->forks),
                          .window = places->run->window,
                          .places = places};
    out->lane_count = out->lanes && out->forks ? run->location_count : 0;
    bool has_lanes = false;
    for (size_t i = 0; i < run->location_count; i++) {
        has_lanes |= has_lane(&run->locations[i]);
        if (run->locations[i].kind != MEDEA_LOCATION_SENSOR)
            out->length_ns = MEDEA_MAX(out->length_ns, run->locations[i].last_ns);
    }
    out->length_ns = has_lanes ? out->length_ns : 0;
    out->span = medea_span_common(out->window ? out->window->span : MEDEA_ALL_TIME,
                                  (medea_span){0, out->length_ns});
    for (size_t i = 0; i < places->count; i++)
        out->names_teams |= places->items[i].is_parallel;
    return out->lanes && out->forks;
}

bool medea_pieces_sum(const medea_pieces *pieces,
                      void (*add)(void *context, uint32_t location, double *sums), void *context,
                      double *sums, size_t count)
{
    bool ok = true;
#pragma omp parallel reduction(&& : ok) if (medea_is_worth_threads(medea_whole_run(pieces->places->run)))
    {
        double *own = calloc(count + 1, sizeof *own);
        ok = own != NULL;
#pragma omp for schedule(dynamic) nowait
        for (uint32_t i = 0; i < pieces->lane_count; i++)
            if (own && pieces->lanes[i].count > 0)
                add(context, i, own);
#pragma omp critical(medea_pieces)
        for (size_t i = 0; own && i < count; i++)
            sums[i] += own[i];
        free(own);
    }
    return ok;
}

void medea_pieces_release(medea_pieces *pieces)
{
    for (size_t i = 0; i < pieces->lane_count; i++) {
        medea_lane_release(&pieces->lanes[i]);
        medea_map_release(&pieces->forks[i]);
    }
    free(pieces->lanes);
    free(pieces->forks);
    *pieces = (medea_pieces){0};
}
