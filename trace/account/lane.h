/* One thread's pieces. They are most of what a trace's causes take in memory, so a piece keeps only
 * the low 32 bits of its start. The rest changes every 4.3 s, and is kept once for that era. */
#ifndef MEDEA_TRACE_ACCOUNT_LANE_H
#define MEDEA_TRACE_ACCOUNT_LANE_H
#include "trace/account/descheduled.h"

enum { MEDEA_PIECES_PER_MARK = 64 };

typedef struct {
    unsigned place : 29;
    unsigned kind : 3; /* medea_time_kind */
    uint32_t start_bits;
} medea_piece;

typedef struct {
    size_t end_piece; /* the first that is not in it */
    int64_t start_ns;
} medea_era;

/** Piece i lasts from its start to that of piece i + 1. Together they cover the run. */
typedef struct {
    medea_piece *pieces; /* one more gives the end */
    size_t
        count; /* 0 if the location is no thread or stream, has no events, or is another rank's */
    int64_t initialised_ns,
        finalising_ns; /* the end of MPI_Init, the start of MPI_Finalize; or -1 */
    medea_descheduling descheduling;

    medea_era *eras;
    uint32_t *marks; /* the era of every 64th piece */
    size_t capacity, era_count, era_capacity;
    int64_t next_era_ns;
    bool is_bystander; /* a thread that has no part in its process's work on devices */
    bool failed;       /* memory ran out */
} medea_lane;

static inline int64_t medea_lane_start(const medea_lane *lane, size_t piece)
{
    const medea_era *era = &lane->eras[lane->marks[piece / MEDEA_PIECES_PER_MARK]];
    while (era->end_piece <= piece)
        era++;
    return era->start_ns + lane->pieces[piece].start_bits;
}

/** For medea_lane_add: makes room, and begins an era if one is due. */
bool medea_lane_prepare(medea_lane *lane, int64_t start_ns);

/** Appends a piece. Starts ascend from 0, and can be read once the lane is closed. */
static inline void medea_lane_add(medea_lane *lane, int64_t start_ns, uint32_t place, unsigned kind)
{
    if ((lane->count < lane->capacity && start_ns < lane->next_era_ns) ||
        medea_lane_prepare(lane, start_ns))
        lane->pieces[lane->count++] = (medea_piece){place, kind, (uint32_t)start_ns};
}

/** Ends the last piece. False if memory has run out. */
bool medea_lane_close(medea_lane *lane, int64_t end_ns);
void medea_lane_release(medea_lane *lane);

/** The piece that holds `time_ns`, or else the nearest. The lane has pieces. */
size_t medea_lane_find(const medea_lane *lane, int64_t time_ns);

/** The same, and quicker the closer it is to the piece `guess`. */
size_t medea_lane_find_near(const medea_lane *lane, int64_t time_ns, size_t guess);

/** How much of a piece lies between two times. */
static inline int64_t medea_lane_overlap(const medea_lane *lane, size_t piece, int64_t from_ns,
                                         int64_t to_ns)
{
    const int64_t start_ns = medea_lane_start(lane, piece),
                  end_ns = medea_lane_start(lane, piece + 1);
    const int64_t length_ns = MEDEA_MIN(end_ns, to_ns) - MEDEA_MAX(start_ns, from_ns);
    return MEDEA_MAX(length_ns, 0);
}

#endif
