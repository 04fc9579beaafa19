/* A run's events on their way into the store: a track per location, joined at the end. */
#ifndef MEDEA_STORE_TRACE_H
#define MEDEA_STORE_TRACE_H
#include "store/track.h"

typedef struct medea_trace {
    medea_track_commons commons;
    medea_track **tracks; /* by location; NULL until it has events */
    size_t track_count, track_capacity;

    /* For finishing. */
    int64_t origin_ns;
    uint32_t *callpaths; /* by shared path */
    uint32_t time_metric, visits_metric;
    uint32_t *metrics; /* by usage; MEDEA_NONE leaves it out */
    size_t usage_count;
    medea_pool pool;
} medea_trace;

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

/* For a trace that is imported in parts. */

/** Ends the tracks, leaves only those that exist in the list, and finds the origin. */
MEDEA_MUST_USE medea_status medea_trace_end_tracks(medea_trace *trace, medea_trace_totals *totals,
                                                   medea_error *err);

/** In place of finishing: numbers the call paths just so that the events can be read. */
MEDEA_MUST_USE medea_status medea_trace_make_readable(medea_trace *trace, medea_error *err);

#endif
