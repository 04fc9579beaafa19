#include "trace/account/forks.h"

typedef struct {
    const medea_role *roles;
    const medea_window *window;
    medea_map *by_location;
    medea_fork_watch watch;
} fork_timer;

static void begin(void *state, void *context, medea_walk *walk)
{
    fork_timer *self = state;
    *self = *(const fork_timer *)context;
    self->watch.is_master = medea_computes_outside(&walk->run->locations[walk->location]);
}

static inline void take(void *state, medea_walk *walk, const medea_event *event)
{
    fork_timer *self = state;
    if (self->watch.in_runtime && !walk->is_paused) {
        uint64_t *sum_ns = medea_map_insert(&self->by_location[walk->location], walk->callpath, 0);
        walk->failed |= !sum_ns;
        if (sum_ns)
            *sum_ns += (uint64_t)medea_span_overlap(medea_window_at(self->window, walk->location),
                                                    walk->previous_ns, event->time_ns);
    }
    medea_fork_watch_pass(&self->watch, event->kind,
                          event->kind == MEDEA_EVENT_LEAVE && self->roles[event->region].parallel);
}

static void take_batch(void *state, medea_walk *walk)
{
    medea_walk_batch(state, walk, take);
}

medea_status medea_forks_sum(medea_store *store, const medea_run *run, const medea_role *roles,
                             medea_map *by_location, medea_error *err)
{
    fork_timer first = {roles, run->window, .by_location = by_location};
    for (size_t i = 0; i < run->callpath_count; i++)
        first.watch.names_teams |= roles[run->callpaths[i].region].parallel;
    if (!first.watch.names_teams || !medea_has_events(run))
        return MEDEA_OK;
    const medea_consumer timer = {&first, sizeof first, begin, .take = take_batch};
    return medea_walk_all(store, medea_whole_run(run), &timer, 1, "timing forks and joins", err);
}
