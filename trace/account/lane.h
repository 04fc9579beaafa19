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

static inline const medea_era *medea_lane_era(const medea_lane *lane, size_t piece)
{
    const medea_era *era = &lane->eras[lane->marks[piece / MEDEA_PIECES_PER_MARK]];
    while (era->end_piece <= piece)
        era++;
    return era;
}

static inline int64_t medea_lane_start(const medea_lane *lane, size_t piece)
{
    return medea_lane_era(lane, piece)->start_ns + lane->pieces[piece].start_bits;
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

/** A position in a loop over the pieces of a span:
 *
 *     for (medea_lane_cursor at = medea_lane_within(lane, span); medea_lane_next(&at);)
 *         ... at.piece->kind, at.end_ns - at.start_ns ... */
typedef struct {
    const medea_piece *piece;
    int64_t start_ns, end_ns; /* of its part within the span, which is never empty */

    int64_t limit_ns;
    const medea_piece *next;
    const medea_era *era;
    size_t left_in_era;
} medea_lane_cursor;

/** `first` is the piece that holds the start of the span. */
static inline medea_lane_cursor medea_lane_from(const medea_lane *lane, size_t first,
                                                medea_span span)
{
    const medea_era *era = medea_lane_era(lane, first);
    return (medea_lane_cursor){.end_ns = MEDEA_MAX(span.start_ns, 0),
                               .limit_ns =
                                   MEDEA_MIN(span.end_ns, medea_lane_start(lane, lane->count)),
                               .next = lane->pieces + first,
                               .era = era,
                               .left_in_era = era->end_piece - first};
}

/** The lane has pieces. */
static inline medea_lane_cursor medea_lane_within(const medea_lane *lane, medea_span span)
{
    return medea_lane_from(lane, medea_lane_find(lane, span.start_ns), span);
}

static inline bool medea_lane_next(medea_lane_cursor *at)
{
    if (at->end_ns >= at->limit_ns)
        return false;
    at->piece = at->next++;
    if (__builtin_expect(--at->left_in_era == 0, 0)) {
        at->era++;
        at->left_in_era = at->era->end_piece - at->era[-1].end_piece;
    }
    at->start_ns = at->end_ns;
    at->end_ns = MEDEA_MIN(at->era->start_ns + at->next->start_bits, at->limit_ns);
    return true;
}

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
