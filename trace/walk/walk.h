/* The one way through a location's events. It keeps the stack of visits, the pauses and the
 * counters' last readings, and shows only the window of a run that has one.
 *
 *     medea_walk walk;
 *     medea_walk_open(&walk, store, run, location);
 *     for (const medea_event *event; (event = medea_walk_next(&walk));)
 *         ...
 *     status = medea_walk_close(&walk, err);
 *
 * In a window, the visits that are open at its start are entered there, and those open at its end
 * are left there. A visit counts where it began: a later part of it has `extra_visits` of -1. */
#ifndef MEDEA_TRACE_WALK_WALK_H
#define MEDEA_TRACE_WALK_WALK_H
#include "store/events.h"
#include "store/window.h"

typedef struct {
    int64_t enter_ns;
    uint32_t callpath;
} medea_open_visit;

/** Its state is that before the event at hand: a visit is still open at its leave. */
typedef struct {
    const medea_run *run;
    uint32_t location;
    uint32_t callpath; /* the innermost open one, or MEDEA_NONE */
    medea_open_visit *stack;
    size_t depth;
    int64_t previous_ns; /* of the event before */
    double *readings;    /* by metric: the last one, or NaN */
    bool is_paused;
    bool failed; /* set it if memory runs out, and the walk ends soon after */

    const medea_event *current, *next, *end;
    size_t stack_capacity;
    medea_events *cursor;
    struct medea_clipper *clipper;
    medea_status status;
    medea_error error;
} medea_walk;

/** A failure shows as the end of the events, and medea_walk_close tells it. */
void medea_walk_open(medea_walk *walk, medea_store *store, const medea_run *run, uint32_t location);

/** Accepts a walk that is all 0, and leaves it so. */
medea_status medea_walk_close(medea_walk *walk, medea_error *err);

/** For medea_walk_next: false at the end. */
bool medea_walk_refill(medea_walk *walk);

static inline void medea_walk_pass(medea_walk *walk, const medea_event *event)
{
    walk->previous_ns = event->time_ns;
    if (event->kind == MEDEA_EVENT_ENTER) {
        walk->stack[walk->depth++] = (medea_open_visit){event->time_ns, event->callpath};
        walk->callpath = event->callpath;
    } else if (event->kind == MEDEA_EVENT_LEAVE) {
        walk->callpath = --walk->depth > 0 ? walk->stack[walk->depth - 1].callpath : MEDEA_NONE;
    } else if (event->kind == MEDEA_EVENT_COUNTER) {
        walk->readings[event->metric] = event->value;
    } else if (event->kind == MEDEA_EVENT_PAUSE || event->kind == MEDEA_EVENT_RESUME) {
        walk->is_paused = event->kind == MEDEA_EVENT_PAUSE;
    }
}

/** Lends the next event until the next call; NULL at the end. */
static inline const medea_event *medea_walk_next(medea_walk *walk)
{
    if (walk->current)
        medea_walk_pass(walk, walk->current);
    walk->current = walk->next < walk->end || medea_walk_refill(walk) ? walk->next++ : NULL;
    return walk->current;
}

/** How long to make an array at first that gets an item for at most every so many events. Room that
 * stays unused costs no memory, while growing copies all. Beyond the limit, address space would be
 * wasted. */
static inline size_t medea_walk_room(const medea_walk *walk, size_t events_per_item)
{
    return MEDEA_MIN(walk->run->locations[walk->location].event_count / events_per_item, 1 << 19);
}

/** One of several that share a pass over a run. Threads take a process each, or a location each if
 * no consumer has `end_process`. */
typedef struct {
    void *context;
    size_t state_size; /* zeroed for each process, or for each location without `end_process` */
    void (*begin)(void *state, void *context, medea_walk *walk);
    void (*take)(void *state, medea_walk *walk); /* calls medea_walk_batch */
    void (*end)(void *state, medea_walk *walk);  /* also after a failure */
    bool (*end_process)(void *state);            /* optional; false if memory ran out */
} medea_consumer;

/** Shows `take` the events that are decoded. Each consumer so gets a tight loop of its own. */
__attribute__((always_inline)) static inline void
medea_walk_batch(void *state, medea_walk *walk,
                 void (*take)(void *state, medea_walk *walk, const medea_event *event))
{
    for (const medea_event *event = walk->next, *end = walk->end; event < end && !walk->failed;
         event++) {
        take(state, walk, event);
        medea_walk_pass(walk, event);
    }
}

enum { MEDEA_MOST_CONSUMERS = 8 };

/** Decodes each location once, and shows every event to all `consumers`. `task` is for progress. */
MEDEA_MUST_USE medea_status medea_walk_all(medea_store *store, const medea_run *run,
                                           const medea_consumer *consumers, size_t count,
                                           const char *task, medea_error *err);

/** The locations of process p are locations[starts[p] .. starts[p + 1]), its master first.
 * Free both, even after false. */
bool medea_run_by_process(const medea_run *run, uint32_t **locations, uint32_t **starts);

bool medea_has_events(const medea_run *run);

/** Whether the whole run has events on a stream of a device. */
bool medea_has_streams(const medea_run *run);

#endif
