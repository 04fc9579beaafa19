/* A trace cut into pieces: for each thread, the place that it is in at every moment of the run, and
 * the kind of that time. 8 bytes a piece, and about a piece for each enter and leave. */
#ifndef MEDEA_TRACE_ACCOUNT_PIECES_H
#define MEDEA_TRACE_ACCOUNT_PIECES_H
#include "trace/account/lane.h"
#include "trace/account/places.h"
#include "trace/walk/walk.h"

typedef struct {
    medea_lane *lanes; /* by location */
    size_t lane_count;
    /* By location, then by call path or MEDEA_NONE: the nanoseconds in the window in which OpenMP's
     * runtime forks or joins. No region shows them, so a profile has them as the caller's own. */
    medea_map *forks;
    int64_t length_ns;          /* of the whole run, which the lanes cover */
    medea_span span;            /* what is asked about: the window, or else all that */
    const medea_window *window; /* or NULL */
    const medea_places *places;
    bool names_teams; /* the trace has regions for its teams */
} medea_pieces;

/** Prepares the lanes for the consumer below. False if memory runs out; release them even then. */
bool medea_pieces_begin(const medea_places *places, medea_pieces *out);
medea_consumer medea_pieces_cutter(medea_pieces *pieces);
void medea_pieces_release(medea_pieces *pieces);

/** Adds to `sums[0..count)` what `add` finds for each location that has pieces, in threads. Sums of
 * whole numbers do not depend on how many there are. False if memory runs out. */
bool medea_pieces_sum(const medea_pieces *pieces,
                      void (*add)(void *context, uint32_t location, double *sums), void *context,
                      double *sums, size_t count);

/** The length of what is asked about. */
static inline double medea_pieces_seconds(const medea_pieces *pieces)
{
    return (double)(pieces->span.end_ns - pieces->span.start_ns) / 1e9;
}

/** A location's part of that. */
static inline medea_span medea_pieces_span_at(const medea_pieces *pieces, uint32_t location)
{
    return medea_span_common(medea_window_at(pieces->window, location),
                             (medea_span){0, pieces->length_ns});
}

#endif
