/* The edges of paired collectives: each member needs those that give to it. */
#include "trace/match/matcher.h"

static const medea_edge_kind kinds[MEDEA_SHAPE_COUNT] = {
    [MEDEA_SHAPE_BARRIER] = MEDEA_EDGE_BARRIER,
    [MEDEA_SHAPE_ALL_TO_ALL] = MEDEA_EDGE_ALL_TO_ALL,
    [MEDEA_SHAPE_ONE_TO_ALL] = MEDEA_EDGE_ONE_TO_ALL,
    [MEDEA_SHAPE_ALL_TO_ONE] = MEDEA_EDGE_ALL_TO_ONE,
    [MEDEA_SHAPE_SCAN] = MEDEA_EDGE_SCAN,
    [MEDEA_SHAPE_FINALIZE] = MEDEA_EDGE_FINALIZE,
    [MEDEA_SHAPE_CREATION] = MEDEA_EDGE_CREATION,
    [MEDEA_SHAPE_FENCE] = MEDEA_EDGE_FENCE,
    [MEDEA_SHAPE_FILE] = MEDEA_EDGE_FILE};

/* The givers that a member may need: how many, and when the last of them began. */
typedef struct {
    uint32_t gathering, count;
    int64_t latest_ns;
} givers;

static medea_ref start_of(const medea_blocks *blocks, medea_ref member)
{
    return (medea_ref){member.location, medea_blocks_at(blocks, collectives, member)->start_call};
}

static void count_giver(const medea_blocks *blocks, medea_ref member, givers *all)
{
    if (medea_blocks_at(blocks, collectives, member)->gives) {
        all->count++;
        all->latest_ns = MEDEA_MAX(all->latest_ns, medea_collective_start_ns(blocks, member));
    }
}

/* A collective on a file that is split in two calls may do its waiting in the first. */
static uint32_t needing_call(const medea_blocks *blocks, uint32_t location,
                             const medea_collective *member, int64_t awaited_ns)
{
    const medea_block_call *start = medea_blocks_call(blocks, location, member->start_call);
    return member->shape == MEDEA_SHAPE_FILE && location == member->end_location &&
                   awaited_ns <= start->leave_ns
               ? member->start_call
               : member->end_call;
}

/* What a member needs by the rules of its operation; false if that is nothing, or was not so.
 * Across two groups it needs only some of the givers, for which the last one stands. */
static bool add_rule(medea_blocks *blocks, uint32_t location, const medea_collective *member,
                     givers needed)
{
    if (member->awaited.index == MEDEA_NONE)
        return false;
    const int64_t awaited_ns = medea_collective_start_ns(blocks, member->awaited);
    const bool holds = awaited_ns <= member->end_ns;
    medea_edge_add(blocks, member->end_location,
                   (medea_edge){needing_call(blocks, location, member, awaited_ns),
                                start_of(blocks, member->awaited), needed.gathering,
                                awaited_ns == needed.latest_ns ? needed.count : 0,
                                medea_edge_bytes(member->bytes_received),
                                (uint8_t)kinds[member->shape], .is_loose = !holds});
    /* Its partners are not known, but their data comes only after its own start. */
    if (!holds && member->is_sparse)
        medea_edge_add(blocks, member->end_location,
                       (medea_edge){member->end_call,
                                    {location, member->start_call},
                                    .bytes = medea_edge_bytes(member->bytes_received),
                                    .kind = MEDEA_EDGE_POSTED});
    return holds;
}

/* A member that needs no one, like a broadcast's root, may yet have been seen to wait. */
static void add_observed(medea_blocks *blocks, const medea_collective *member, medea_ref last)
{
    const medea_block_call end = *medea_blocks_call(blocks, member->end_location, member->end_call);
    const int64_t last_ns = medea_collective_start_ns(blocks, last);
    if (end.callpath == MEDEA_NONE)
        return;
    if (last_ns - end.enter_ns >= MEDEA_LEAST_SEEN_WAIT_NS && last_ns <= end.leave_ns)
        medea_edge_add(
            blocks, member->end_location,
            (medea_edge){member->end_call, start_of(blocks, last), .kind = MEDEA_EDGE_LATECOMER});
    if (member->gives && member->shape != MEDEA_SHAPE_FINALIZE)
        medea_edge_add(blocks, member->end_location,
                       (medea_edge){member->end_call, MEDEA_NO_REF,
                                    .bytes = medea_edge_bytes(member->bytes_sent),
                                    .kind = MEDEA_EDGE_BUFFER});
}

static void add_meeting(medea_blocks *blocks, const medea_meeting *meeting)
{
    const medea_ref *members = &blocks->collectives.members[meeting->first_member];
    const medea_collective *first = medea_blocks_at(blocks, collectives, members[0]);
    if (first->shape == MEDEA_SHAPE_NEIGHBOURS) /* they have a matcher of their own */
        return;
    givers all = {medea_gathering_add(blocks, first->operation, meeting->member_count), 0,
                  MEDEA_NEVER};
    if (blocks->failed)
        return;
    blocks->gatherings[all.gathering].is_sparse = first->is_sparse;
    givers lower = all;
    medea_ref last = members[0];
    for (size_t i = 0; i < meeting->member_count; i++) {
        count_giver(blocks, members[i], &all);
        if (medea_blocks_at(blocks, collectives, members[i])->gives)
            medea_gathering_add_giver(blocks, start_of(blocks, members[i]));
        if (medea_collective_start_ns(blocks, members[i]) > medea_collective_start_ns(blocks, last))
            last = members[i];
    }
    for (size_t i = 0; i < meeting->member_count; i++) {
        const medea_collective *member = medea_blocks_at(blocks, collectives, members[i]);
        count_giver(blocks, members[i], &lower);
        if (member->end_call != MEDEA_NONE && medea_is_kept(blocks->run, members[i].location) &&
            !add_rule(blocks, members[i].location, member,
                      member->shape == MEDEA_SHAPE_SCAN ? lower : all))
            add_observed(blocks, member, last);
    }
}

static void count_member(medea_blocks *blocks, uint32_t location, const medea_collective *member)
{
    const medea_meeting *meeting =
        member->meeting == MEDEA_NONE ? NULL : &blocks->collectives.items[member->meeting];
    const bool rooted =
        member->shape == MEDEA_SHAPE_ONE_TO_ALL || member->shape == MEDEA_SHAPE_ALL_TO_ONE;
    const bool known =
        meeting && meeting->complete && (!rooted || meeting->root.index != MEDEA_NONE);
    if (!known || member->shape == MEDEA_SHAPE_OTHER)
        medea_call_blind(blocks, member->end_location, member->end_call);
    if (!medea_span_holds(medea_window_at(blocks->window, location), member->start_ns))
        return;
    blocks->stock.early_collectives +=
        meeting && meeting->binding && member->awaited.index != MEDEA_NONE &&
        medea_collective_start_ns(blocks, member->awaited) > member->end_ns;
    blocks->stock.coverage[member->shape].known += known;
    blocks->stock.coverage[member->shape].unknown += !known;
    blocks->stock.assumed_collectives +=
        known && member->communicator == MEDEA_NONE && member->shape != MEDEA_SHAPE_FINALIZE;
}

static bool match(medea_blocks *blocks, const medea_clues *clues)
{
    (void)clues;
    for (size_t i = 0; i < blocks->collectives.count; i++)
        if (blocks->collectives.items[i].member_count > 1)
            add_meeting(blocks, &blocks->collectives.items[i]);
    for (uint32_t location = 0; location < blocks->run->location_count; location++) {
        const medea_location_blocks *at = &blocks->locations[location];
        for (size_t i = 0; medea_is_kept(blocks->run, location) && i < at->collective_count; i++)
            count_member(blocks, location, &at->collectives[i]);
    }
    return true;
}

const medea_matcher medea_collective_matcher = {.match = match};
