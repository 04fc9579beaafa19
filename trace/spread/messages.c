/* A send goes to the rank that keeps its receiver, and is matched there like any other. The
 * receives come back in the order in which the sends went out. */
#include "trace/spread/border.h"

/* What travels of a message's end, beside its calls and a send's envelope. */
typedef struct {
    int64_t time_ns, overtook;
} ghost_end;

/* The rank that matches a send of this rank's, if that is another; else MEDEA_NONE. */
static inline uint32_t matcher_of(const medea_blocks *blocks, uint32_t location,
                                  const medea_message_end *send)
{
    const uint32_t peer = medea_envelope_of(blocks, location, send)->peer;
    if (send->cancelled || medea_blocks_master(blocks, peer) == MEDEA_NONE ||
        medea_keeps_process(blocks->run, peer))
        return MEDEA_NONE;
    return blocks->run->keepers[peer];
}

/* Only the user's patterns ask for the call in which the other end of a message completes. */
static inline void put_end(const medea_blocks *blocks, uint32_t location,
                           const medea_message_end *end, bool with_end_call, medea_parcel *parcel)
{
    medea_block_span span = MEDEA_SPAN(location, end);
    span.end_call = with_end_call ? span.end_call : MEDEA_NONE;
    medea_span_put(blocks, span, parcel);
    const ghost_end ghost = {end->time_ns, end->overtook};
    MEDEA_PUT(parcel, ghost);
}

/* Returns the ghost, or MEDEA_NO_REF if memory runs out. */
static inline medea_ref take_end(medea_blocks *blocks, bool is_send, medea_ref partner,
                                 medea_parcel *parcel)
{
    medea_block_span span;
    if (!medea_span_take(blocks, parcel, &span))
        return MEDEA_NO_REF;
    medea_location_blocks *at = &blocks->locations[span.location];
    medea_message_end **ends = is_send ? &at->sends : &at->receives;
    size_t *count = is_send ? &at->send_count : &at->receive_count;
    if (!medea_ghosts_reserve(*ends, *count))
        return MEDEA_NO_REF;
    ghost_end ghost;
    MEDEA_TAKE(parcel, ghost);
    (*ends)[*count] = (medea_message_end){.time_ns = ghost.time_ns,
                                          .start_call = span.start_call,
                                          .end_call = span.end_call,
                                          .end_location = span.end_location,
                                          .overtook = ghost.overtook,
                                          .partner = partner};
    return (medea_ref){span.location, (uint32_t)(*count)++};
}

static void put_sends(const medea_blocks *blocks, uint32_t location)
{
    const medea_location_blocks *at = &blocks->locations[location];
    for (size_t i = 0; i < at->send_count; i++) {
        const uint32_t rank = matcher_of(blocks, location, &at->sends[i]);
        if (rank == MEDEA_NONE)
            continue;
        put_end(blocks, location, &at->sends[i], false, medea_ranks_to(rank));
        MEDEA_PUT(medea_ranks_to(rank), at->envelopes[at->sends[i].envelope]);
    }
}

static bool take_send(medea_blocks *blocks, medea_envelope_memo *memo, medea_parcel *parcel)
{
    const medea_ref ghost = take_end(blocks, true, MEDEA_NO_REF, parcel);
    if (ghost.index == MEDEA_NONE)
        return false;
    medea_envelope envelope;
    MEDEA_TAKE(parcel, envelope);
    medea_message_end *send = medea_blocks_at(blocks, sends, ghost);
    send->envelope = medea_envelope_index(&blocks->locations[ghost.location], memo, envelope);
    return send->envelope != MEDEA_NONE;
}

static bool take_sends(medea_blocks *blocks)
{
    medea_envelope_memo memo = {0};
    for (uint32_t rank = 0; rank < medea_rank_count(); rank++)
        while (medea_parcel_has_more(medea_ranks_from(rank)))
            if (!take_send(blocks, &memo, medea_ranks_from(rank)))
                return false;
    medea_ranks_discard();
    return true;
}

static void put_receives(const medea_blocks *blocks, uint32_t sender, bool with_order)
{
    const medea_location_blocks *at = &blocks->locations[sender];
    medea_parcel *parcel = medea_ranks_to(medea_keeper(blocks->run, sender));
    for (size_t i = 0; i < at->send_count; i++) {
        medea_partners_prefetch(blocks, at->sends, at->send_count, i, true, true);
        const medea_ref partner = at->sends[i].partner;
        const bool is_matched = partner.index != MEDEA_NONE;
        MEDEA_PUT(parcel, is_matched);
        if (is_matched)
            put_end(blocks, partner.location, medea_blocks_at(blocks, receives, partner),
                    with_order, parcel);
    }
}

static bool take_receives(medea_blocks *blocks, uint32_t sender)
{
    const medea_location_blocks *at = &blocks->locations[sender];
    for (uint32_t i = 0; i < at->send_count; i++) {
        const uint32_t rank = matcher_of(blocks, sender, &at->sends[i]);
        bool is_matched = false;
        if (rank != MEDEA_NONE)
            MEDEA_TAKE(medea_ranks_from(rank), is_matched);
        if (!is_matched)
            continue;
        at->sends[i].partner =
            take_end(blocks, false, (medea_ref){sender, i}, medea_ranks_from(rank));
        if (at->sends[i].partner.index == MEDEA_NONE)
            return false;
    }
    return true;
}

medea_status medea_border_match_messages(medea_blocks *blocks, bool with_order, medea_error *err)
{
    const medea_run *run = blocks->run;
    for (uint32_t i = 0; i < run->location_count; i++)
        if (medea_is_kept(run, i))
            put_sends(blocks, i);
    medea_status status = medea_ranks_exchange(MEDEA_OK, err);
    if (status == MEDEA_OK && !(take_sends(blocks) && medea_messages_pair(blocks) &&
                                (!with_order || medea_messages_mark_order(blocks))))
        status = medea_fail_memory(err);
    for (uint32_t i = 0; status == MEDEA_OK && i < run->location_count; i++)
        if (!medea_is_kept(run, i))
            put_receives(blocks, i, with_order);
    status = medea_ranks_exchange(status, err);
    for (uint32_t i = 0; status == MEDEA_OK && i < run->location_count; i++)
        if (medea_is_kept(run, i) && !take_receives(blocks, i))
            status = medea_fail_memory(err);
    return status;
}
