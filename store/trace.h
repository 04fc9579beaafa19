/* A run's events on their way into the store: a track per location, joined at the end. */
#ifndef MEDEA_STORE_TRACE_H
#define MEDEA_STORE_TRACE_H
#include "base/event.h"
#include "store/store.h"

typedef struct medea_trace medea_trace;

/** Borrows `store` and `run`, which has its id. NULL if memory runs out. */
medea_trace *medea_trace_create(medea_store *store, medea_run *run);
void medea_trace_destroy(medea_trace *trace);

/* As the sink's `events` and `end_location`. */
MEDEA_MUST_USE medea_status medea_trace_add(medea_trace *trace, uint32_t location,
                                            const medea_event *events, size_t count,
                                            medea_error *err);
MEDEA_MUST_USE medea_status medea_trace_end_location(medea_trace *trace, uint32_t location,
                                                     medea_error *err);

typedef struct {
    uint64_t events, cells;
    int64_t length_ns;
} medea_trace_totals;

/** Ends all locations. If there were events, it gives the run its call paths, metrics, repairs and
 * locations' times, and stores the profile and the sketches. The outcome is the same in whatever
 * order the locations were fed. */
MEDEA_MUST_USE medea_status medea_trace_finish(medea_trace *trace, medea_trace_totals *out,
                                               medea_error *err);

/** Of a divided run, all ranks call this first. The leader then has all locations, and finishes.
 * The others can read their own events. */
MEDEA_MUST_USE medea_status medea_trace_unite(medea_trace *trace, bool *has_events,
                                              medea_error *err);

#endif
