/* Groups collectives into meetings, and finds whom each member waits for. */
#include "trace/match/collectives.h"
#include "trace/match/meetings.h"
#include "trace/match/steps.h"
#include <stdlib.h>

typedef struct {
    medea_blocks *blocks;
    medea_collective_facts *facts;
    medea_grouping grouping;
    medea_map ranks;        /* (communicator, process) -> rank, for those that were asked about */
    medea_timed_ref *order; /* scratch */
    size_t order_capacity;
    bool failed;
} matcher;

static const medea_communicator *communicator_of(const medea_blocks *blocks,
                                                 const medea_collective *member)
{
    return member->communicator < blocks->run->communicator_count
               ? &blocks->run->communicators[member->communicator]
               : NULL;
}

static medea_collective *member_at(const medea_blocks *blocks, const medea_meeting *meeting,
                                   size_t position)
{
    return medea_blocks_at(blocks, collectives,
                           blocks->collectives.members[meeting->first_member + position]);
}

/* Monitors differ in which members record the making and freeing of handles, so those are counted
 * apart and cannot shift the rest. Without a communicator, each operation is counted alone. */
uint64_t medea_collective_key(const medea_blocks *blocks, const medea_collective *member,
                              uint32_t process)
{
    const medea_communicator *communicator = communicator_of(blocks, member);
    if (communicator && communicator->kind == MEDEA_COMMUNICATOR_SELF)
        return medea_pair_key(member->communicator, MEDEA_OPERATION_COUNT + process);
    const bool apart = !communicator || !medea_shape_binds(member->shape);
    return medea_pair_key(member->communicator, apart ? member->operation : MEDEA_NONE);
}

static bool has_bytes(uint64_t bytes)
{
    return bytes != 0 && bytes != MEDEA_UNKNOWN_BYTES;
}

static void group_process(matcher *match, uint32_t process)
{
    const medea_blocks *blocks = match->blocks;
    size_t count = 0, threads = 0;
    bool communicates = false;
    for (uint32_t i = blocks->process_start[process]; i < blocks->process_start[process + 1]; i++) {
        const uint32_t location = blocks->by_process[i];
        const medea_location_blocks *at = &blocks->locations[location];
        if (!medea_reserve(match->order, match->order_capacity, count + at->collective_count)) {
            match->failed = true;
            return;
        }
        for (medea_ref ref = {location, 0}; ref.index < at->collective_count; ref.index++)
            match->order[count++] = (medea_timed_ref){medea_collective_start_ns(blocks, ref), ref};
        threads += at->collective_count > 0;
        communicates |= at->collective_count + at->send_count + at->receive_count > 0 ||
                        blocks->run->locations[location].state != MEDEA_LOCATION_WHOLE;
    }
    match->facts->mpi_processes += communicates && medea_keeps_process(blocks->run, process);
    if (threads > 1)
        medea_timed_refs_sort(match->order, count);
    for (size_t i = 0; i < count; i++) {
        medea_collective *member = medea_blocks_at(blocks, collectives, match->order[i].ref);
        match->facts->byte_counters +=
            has_bytes(member->bytes_sent) || has_bytes(member->bytes_received);
        if (member->end_call != MEDEA_NONE)
            member->meeting = medea_grouping_join(
                &match->grouping, medea_collective_key(blocks, member, process), process);
    }
}

static void place_members(medea_blocks *blocks)
{
    for (size_t i = 0; i < blocks->run->location_count; i++) {
        const medea_location_blocks *at = &blocks->locations[blocks->by_process[i]];
        for (medea_ref ref = {blocks->by_process[i], 0}; ref.index < at->collective_count;
             ref.index++) {
            const medea_collective *member = &at->collectives[ref.index];
            if (member->meeting != MEDEA_NONE)
                medea_meetings_place(&blocks->collectives, member->meeting, ref,
                                     medea_collective_start_ns(blocks, ref), member->end_ns, false);
        }
    }
}

/* The rank of a member in its communicator; its process where that is not known. */
static uint32_t rank_of(matcher *match, medea_ref ref)
{
    const medea_collective *member = medea_blocks_at(match->blocks, collectives, ref);
    const medea_communicator *communicator = communicator_of(match->blocks, member);
    const uint32_t process = match->blocks->run->locations[ref.location].process;
    const uint64_t listed = medea_pair_key(member->communicator, MEDEA_NONE);
    if (communicator && !medea_map_find(&match->ranks, listed)) {
        match->failed |= !medea_map_insert(&match->ranks, listed, 0);
        for (size_t rank = 0; rank < communicator->member_count; rank++)
            match->failed |= !medea_map_insert(
                &match->ranks, medea_pair_key(member->communicator, communicator->members[rank]),
                rank);
    }
    const uint64_t *rank =
        medea_map_find(&match->ranks, medea_pair_key(member->communicator, process));
    return rank ? (uint32_t)*rank : process;
}

static medea_ref later_of(const medea_blocks *blocks, medea_ref known, medea_ref other)
{
    return known.index == MEDEA_NONE || medea_collective_start_ns(blocks, other) >
                                            medea_collective_start_ns(blocks, known)
               ? other
               : known;
}

/* With byte counts, only those that send are needed and only those that receive can wait. */
static void assign_parts(const medea_blocks *blocks, medea_meeting *meeting, bool by_bytes)
{
    for (size_t i = 0; i < meeting->member_count; i++) {
        const medea_ref ref = blocks->collectives.members[meeting->first_member + i];
        medea_collective *member = member_at(blocks, meeting, i);
        const bool is_root = member->root == blocks->run->locations[ref.location].process;
        const bool sends = !by_bytes || member->bytes_sent > 0;
        const bool receives = !by_bytes || member->bytes_received > 0;
        const bool meets_all =
            member->shape != MEDEA_SHAPE_OTHER && member->shape != MEDEA_SHAPE_NEIGHBOURS;
        member->gives = sends && meets_all;
        member->needs = receives && meets_all;
        if (member->shape == MEDEA_SHAPE_ONE_TO_ALL) {
            member->gives = is_root;
            member->needs = receives && !is_root && member->root != MEDEA_NONE;
        } else if (member->shape == MEDEA_SHAPE_ALL_TO_ONE) {
            member->gives = sends && !is_root && member->root != MEDEA_NONE;
            member->needs = receives && is_root;
            if (member->gives && (meeting->first_sender.index == MEDEA_NONE ||
                                  medea_collective_start_ns(blocks, ref) <
                                      medea_collective_start_ns(blocks, meeting->first_sender)))
                meeting->first_sender = ref;
        }
        if (is_root)
            meeting->root = ref;
        if (sends)
            meeting->last = later_of(blocks, meeting->last, ref);
    }
    if (meeting->last.index != MEDEA_NONE)
        meeting->last_enter_ns = medea_collective_start_ns(blocks, meeting->last);
}

/* In a scan, a member needs those of lower rank. */
static void await_prefix(matcher *match, const medea_meeting *meeting)
{
    medea_ref *members = &match->blocks->collectives.members[meeting->first_member];
    if (!medea_reserve(match->order, match->order_capacity, meeting->member_count)) {
        match->failed = true;
        return;
    }
    for (size_t i = 0; i < meeting->member_count; i++)
        match->order[i] = (medea_timed_ref){rank_of(match, members[i]), members[i]};
    medea_timed_refs_sort(match->order, meeting->member_count);
    medea_ref last = MEDEA_NO_REF;
    for (size_t i = 0; i < meeting->member_count; i++) {
        medea_collective *member = medea_blocks_at(match->blocks, collectives, match->order[i].ref);
        members[i] = match->order[i].ref;
        if (member->gives)
            last = later_of(match->blocks, last, members[i]);
        if (member->needs)
            member->awaited = last;
    }
}

/* Otherwise it needs all that give; across an inter-communicator, those of the other group. */
static void await_last(matcher *match, const medea_meeting *meeting, size_t first_group_size)
{
    const medea_ref *members = &match->blocks->collectives.members[meeting->first_member];
    medea_ref last[2] = {MEDEA_NO_REF, MEDEA_NO_REF};
    for (size_t i = 0; i < meeting->member_count; i++) {
        const bool side = first_group_size > 0 && rank_of(match, members[i]) < first_group_size;
        if (member_at(match->blocks, meeting, i)->gives)
            last[side] = later_of(match->blocks, last[side], members[i]);
    }
    for (size_t i = 0; i < meeting->member_count; i++) {
        const bool side = first_group_size > 0 && rank_of(match, members[i]) >= first_group_size;
        medea_collective *member = member_at(match->blocks, meeting, i);
        if (member->needs)
            member->awaited = last[side];
    }
}

static void dissolve(const medea_blocks *blocks, medea_meeting *meeting)
{
    for (size_t i = 0; i < meeting->member_count; i++) {
        medea_collective *member = member_at(blocks, meeting, i);
        member->meeting = MEDEA_NONE;
        member->awaited = MEDEA_NO_REF;
        member->gives = member->needs = false;
    }
    meeting->member_count = 0;
    meeting->complete = meeting->binding = false;
}

static size_t expected_members(matcher *match, const medea_meeting *meeting)
{
    const medea_collective *first = member_at(match->blocks, meeting, 0);
    const medea_communicator *communicator = communicator_of(match->blocks, first);
    if (!communicator)
        return match->facts->mpi_processes;
    if (communicator->kind == MEDEA_COMMUNICATOR_SELF)
        return 1;
    if (communicator->member_count > 0)
        return communicator->member_count;
    const uint64_t *users =
        medea_map_find(&match->facts->users, medea_collective_key(match->blocks, first, 0));
    return users ? *users : 0;
}

static void summarise(matcher *match, medea_meeting *meeting)
{
    const medea_blocks *blocks = match->blocks;
    const medea_collective *first = member_at(blocks, meeting, 0);
    const medea_communicator *communicator = communicator_of(blocks, first);
    const size_t first_group_size = communicator ? communicator->first_group_size : 0;
    bool by_bytes = false, agrees = true;
    for (size_t i = 0; i < meeting->member_count; i++) {
        const medea_collective *member = member_at(blocks, meeting, i);
        by_bytes |= member->bytes_sent > 0 || member->bytes_received > 0;
        agrees &= member->operation == first->operation;
    }
    meeting->complete = meeting->member_count >= expected_members(match, meeting);
    if (!agrees) {
        dissolve(blocks, meeting);
        return;
    }
    const bool barrier = first->shape == MEDEA_SHAPE_BARRIER;
    assign_parts(blocks, meeting, by_bytes && !barrier);
    if (first->shape == MEDEA_SHAPE_SCAN)
        await_prefix(match, meeting);
    else
        await_last(match, meeting, first_group_size);
    /* An operation on no data may return at once. */
    meeting->binding = communicator && first_group_size == 0 && medea_shape_binds(first->shape) &&
                       (barrier || by_bytes || match->facts->byte_counters == 0) &&
                       !first->is_sparse;
}

/* Taking a collective without a communicator to span all ranks is a guess. It is dropped for an
 * operation that not all ranks call equally often, or that one leaves before a partner comes. */
static bool refutes_guess(const medea_blocks *blocks, const medea_meeting *meeting)
{
    if (member_at(blocks, meeting, 0)->shape == MEDEA_SHAPE_FINALIZE)
        return false;
    bool refutes = !meeting->complete;
    for (size_t i = 0; i < meeting->member_count && !refutes; i++) {
        const medea_collective *member = member_at(blocks, meeting, i);
        refutes = member->awaited.index != MEDEA_NONE &&
                  member->end_ns < medea_collective_start_ns(blocks, member->awaited);
    }
    return refutes;
}

static bool is_guessed(const medea_blocks *blocks, const medea_meeting *meeting)
{
    return meeting->member_count > 0 && member_at(blocks, meeting, 0)->communicator == MEDEA_NONE;
}

void medea_collectives_drop_refuted(const medea_blocks *blocks, const medea_collective_facts *facts)
{
    for (size_t i = 0; i < blocks->collectives.count; i++) {
        medea_meeting *meeting = &blocks->collectives.items[i];
        if (is_guessed(blocks, meeting) && facts->refuted[member_at(blocks, meeting, 0)->operation])
            dissolve(blocks, meeting);
    }
}

/* A communicator's first meeting has everyone who ever takes part. */
static bool count_users(const medea_blocks *blocks, medea_map *users)
{
    for (size_t i = 0; i < blocks->collectives.count; i++) {
        const medea_meeting *meeting = &blocks->collectives.items[i];
        const medea_collective *first = member_at(blocks, meeting, 0);
        const medea_communicator *communicator = communicator_of(blocks, first);
        if (meeting->number == 0 && communicator && communicator->member_count == 0 &&
            communicator->kind != MEDEA_COMMUNICATOR_SELF &&
            !medea_map_insert(users, medea_collective_key(blocks, first, 0), meeting->member_count))
            return false;
    }
    return true;
}

bool medea_collectives_group(medea_blocks *blocks, medea_collective_facts *facts)
{
    matcher match = {blocks, facts, .grouping.meetings = &blocks->collectives};
    for (uint32_t process = 0; process < blocks->run->process_count && !match.failed; process++)
        group_process(&match, process);
    free(match.order);
    if (!medea_grouping_close(&match.grouping) || match.failed)
        return false;
    place_members(blocks);
    return count_users(blocks, &facts->users);
}

bool medea_collectives_summarise(medea_blocks *blocks, medea_collective_facts *facts)
{
    matcher match = {.blocks = blocks, .facts = facts};
    for (size_t i = 0; i < blocks->collectives.count; i++) {
        medea_meeting *meeting = &blocks->collectives.items[i];
        summarise(&match, meeting);
        if (is_guessed(blocks, meeting))
            facts->refuted[member_at(blocks, meeting, 0)->operation] |=
                refutes_guess(blocks, meeting);
    }
    free(match.order);
    medea_map_release(&match.ranks);
    return !match.failed;
}

bool medea_collectives_pair(medea_blocks *blocks)
{
    medea_collective_facts facts = {0};
    const bool ok =
        medea_collectives_group(blocks, &facts) && medea_collectives_summarise(blocks, &facts);
    if (ok)
        medea_collectives_drop_refuted(blocks, &facts);
    medea_map_release(&facts.users);
    return ok;
}
