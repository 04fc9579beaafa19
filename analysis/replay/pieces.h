/* A trace cut into pieces: for each thread, the place that it is in at every moment of the run.
 * One pass over the events; 8 bytes a piece, and about a piece for each enter and leave. */
#ifndef MEDEA_ANALYSIS_REPLAY_PIECES_H
#define MEDEA_ANALYSIS_REPLAY_PIECES_H
#include "analysis/replay/lane.h"
#include "analysis/replay/places.h"
#include "store/store.h"

typedef struct {
    medea_lane *lanes; /* by location */
    size_t lane_count;
    int64_t length_ns; /* of the run; above 0 */
} medea_pieces;

/**
 * Release `*out` whatever the outcome.
 *
 * @retval MEDEA_ERR_DATA no thread of the run has events, or no time passes
 */
MEDEA_MUST_USE medea_status medea_pieces_cut(medea_store *store, const medea_places *places,
                                             medea_pieces *out, medea_error *err);
void medea_pieces_release(medea_pieces *pieces);

#endif
