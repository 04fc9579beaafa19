/* A host's answer: what each rank needs to know of the meetings that its members are in. */
#ifndef MEDEA_TRACE_SPREAD_MEETINGS_H
#define MEDEA_TRACE_SPREAD_MEETINGS_H
#include "trace/spread/border.h"

/** `hosted` has only ghosts; `indices[l][i]` is where the keeper of location l has its member i.
 * False if memory runs out. */
bool medea_meetings_put(const medea_blocks *hosted, uint32_t *const *indices, bool for_replay);

/** Starts with only `for_replay` and `blocks`, whose meetings have this rank's members alone. */
typedef struct {
    medea_blocks *blocks;
    bool for_replay;
    medea_ref *members; /* of all meetings so far */
    size_t member_count, member_capacity;
    medea_map refs; /* a member's location to its index here; each has one in a meeting */
} medea_meeting_receipt;

/** Takes the answers of the last exchange. False if memory runs out. */
bool medea_meetings_take(medea_meeting_receipt *self);

/** Ends the receipt, whatever has happened. */
void medea_meetings_settle(medea_meeting_receipt *self);

#endif
