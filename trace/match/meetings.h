/* Grouping: the n-th block of each participant under one key belongs to that key's n-th meeting.
 *
 *     medea_grouping_join for every block, a participant's all in a row;
 *     medea_grouping_close; then medea_meetings_place for each again. */
#ifndef MEDEA_TRACE_MATCH_MEETINGS_H
#define MEDEA_TRACE_MATCH_MEETINGS_H
#include "trace/match/blocks.h"

/** Starts as {.meetings = ...}. */
typedef struct {
    medea_meetings *meetings;
    size_t meeting_capacity;
    medea_map keys;
    struct medea_series *series;
    size_t series_count, series_capacity;
    bool failed;
} medea_grouping;

/** The meeting of the participant's next block; MEDEA_NONE, with `failed`, without memory. */
uint32_t medea_grouping_join(medea_grouping *grouping, uint64_t key, uint32_t participant);

/** Frees the grouping and makes room for the members. False if memory ran out, now or before. */
bool medea_grouping_close(medea_grouping *grouping);

/** Adds a member and its times. `counts` tells whether it can be the last to enter. */
void medea_meetings_place(medea_meetings *meetings, uint32_t index, medea_ref member,
                          int64_t enter_ns, int64_t leave_ns, bool counts);

/** A block with a time to sort by. */
typedef struct {
    int64_t time_ns;
    medea_ref ref;
} medea_timed_ref;

/** Sorts by time, then location and index. */
void medea_timed_refs_sort(medea_timed_ref *items, size_t count);

#endif
