/* A trace cut into pieces: for each thread, the place that it is in at every moment of the run.
 * One pass over the events; 12 bytes a piece, and about a piece for each enter and leave. */
#ifndef MEDEA_ANALYSIS_REPLAY_PIECES_H
#define MEDEA_ANALYSIS_REPLAY_PIECES_H
#include "analysis/replay/places.h"
#include "store/store.h"

typedef struct {
    unsigned place : 31;
    unsigned waits : 1; /* set once the waits are known */
} medea_piece;

/** Piece i lasts from starts[i] to starts[i + 1]. Together they cover the run. */
typedef struct {
    int64_t *starts;
    medea_piece *pieces;
    size_t count; /* 0 if the location is no thread, has no events, or is another rank's */
    int64_t initialised_ns,
        finalising_ns; /* the end of MPI_Init, the start of MPI_Finalize; or -1 */
} medea_lane;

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

/** The piece that holds `time_ns`, or else the nearest. The lane has pieces. */
size_t medea_lane_find(const medea_lane *lane, int64_t time_ns);

/** How much of a piece lies between two times. */
static inline int64_t medea_lane_overlap(const medea_lane *lane, size_t piece, int64_t from_ns,
                                         int64_t to_ns)
{
    const int64_t length_ns =
        MEDEA_MIN(lane->starts[piece + 1], to_ns) - MEDEA_MAX(lane->starts[piece], from_ns);
    return MEDEA_MAX(length_ns, 0);
}

#endif
