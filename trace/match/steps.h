/* What the files of matching share. Those that return bool give false if memory runs out. */
#ifndef MEDEA_TRACE_MATCH_STEPS_H
#define MEDEA_TRACE_MATCH_STEPS_H
#include "trace/match/blocks.h"

/** Which envelope had each hash last. It finds most that recur, and never grows. Starts as {0}. */
typedef struct {
    uint32_t indices[4096];
} medea_envelope_memo;

/** The index of such an envelope at a location, which may be new. MEDEA_NONE without memory. */
static inline uint32_t medea_envelope_index(medea_location_blocks *at, medea_envelope_memo *memo,
                                            medea_envelope wanted)
{
    const uint64_t hash = medea_mix(medea_pair_key(wanted.peer, wanted.tag) +
                                    medea_mix(wanted.bytes) + wanted.communicator);
    uint32_t *index = &memo->indices[hash % MEDEA_COUNT(memo->indices)];
    const medea_envelope *known = *index < at->envelope_count ? &at->envelopes[*index] : NULL;
    if (known && known->bytes == wanted.bytes && known->peer == wanted.peer &&
        known->communicator == wanted.communicator && known->tag == wanted.tag)
        return *index;
    if (at->envelope_count == MEDEA_NONE ||
        !medea_reserve(at->envelopes, at->envelope_capacity, at->envelope_count + 1))
        return MEDEA_NONE;
    at->envelopes[at->envelope_count] = wanted;
    return *index = (uint32_t)at->envelope_count++;
}

bool medea_messages_pair(medea_blocks *blocks);
/** Marks the receives that overtook others, as linking does, for those who need that earlier. */
bool medea_messages_mark_order(medea_blocks *blocks);
bool medea_collectives_pair(medea_blocks *blocks);

/** Messages are many, so their edges are not stored, but added to `out` when they are asked for. */
bool medea_message_edges(const medea_blocks *blocks, uint32_t location, uint64_t kinds,
                         medea_edges *out);

void medea_location_blocks_release(medea_location_blocks *at);

#endif
