/* In a neighbourhood collective, a member needs the ranks that it receives from. */
#include "trace/match/matcher.h"
#include <stdlib.h>

/* Where a process's sources in one communicator are listed. */
typedef struct {
    const medea_clue *first;
    size_t count;
} source_list;

typedef struct {
    medea_blocks *blocks;
    source_list *lists;
    size_t list_count, list_capacity;
    medea_map places; /* (communicator, process) to its list */
} neighbourhoods;

static bool add_lists(neighbourhoods *self, uint32_t process, const medea_clues *clues)
{
    for (size_t first = 0, end = 0; first < clues->count; first = end) {
        const uint32_t communicator = clues->items[first].event.communicator;
        while (end < clues->count && clues->items[end].event.communicator == communicator)
            end++;
        if (!medea_map_insert(&self->places, medea_pair_key(communicator, process),
                              self->list_count) ||
            !medea_reserve(self->lists, self->list_capacity, self->list_count + 1))
            return false;
        self->lists[self->list_count++] = (source_list){&clues->items[first], end - first};
    }
    return true;
}

/* A meeting's members are ordered by process. */
static medea_ref member_of(const medea_blocks *blocks, const medea_meeting *meeting,
                           uint32_t process)
{
    const medea_ref *members = &blocks->collectives.members[meeting->first_member];
    size_t low = 0;
    for (size_t span = meeting->member_count; span > 1; span -= span / 2)
        low += blocks->run->locations[members[low + span / 2].location].process <= process
                   ? span / 2
                   : 0;
    return blocks->run->locations[members[low].location].process == process ? members[low]
                                                                            : MEDEA_NO_REF;
}

/* Returns whether all its sources are known. A source that sent it nothing need not have come. */
static bool link_member(const neighbourhoods *self, const medea_meeting *meeting, medea_ref ref)
{
    medea_blocks *blocks = self->blocks;
    medea_collective *member = medea_blocks_at(blocks, collectives, ref);
    const uint32_t process = blocks->run->locations[ref.location].process;
    const uint64_t *place =
        medea_map_find(&self->places, medea_pair_key(member->communicator, process));
    if (!place || *place >= self->list_count)
        return false;
    const source_list *sources = &self->lists[*place];
    const int64_t leave_ns =
        medea_blocks_call(blocks, member->end_location, member->end_call)->leave_ns;
    bool is_whole = true;
    for (const medea_clue *clue = sources->first; clue < sources->first + sources->count; clue++) {
        if (clue->event.peer == MEDEA_NONE || clue->event.peer == process)
            continue;
        const medea_ref source = member_of(blocks, meeting, clue->event.peer);
        is_whole &= source.index != MEDEA_NONE;
        if (source.index == MEDEA_NONE || medea_collective_start_ns(blocks, source) > leave_ns)
            continue;
        if (member->awaited.index == MEDEA_NONE ||
            medea_collective_start_ns(blocks, source) >
                medea_collective_start_ns(blocks, member->awaited))
            member->awaited = source;
        medea_edge_add(
            blocks, member->end_location,
            (medea_edge){
                member->end_call,
                {source.location, medea_blocks_at(blocks, collectives, source)->start_call},
                .bytes = medea_edge_bytes(member->bytes_received) / (float)sources->count,
                .kind = MEDEA_EDGE_NEIGHBOUR});
    }
    return is_whole;
}

static bool match(medea_blocks *blocks, const medea_clues *by_location)
{
    neighbourhoods self = {.blocks = blocks};
    bool ok = true;
    for (uint32_t location = 0; ok && location < blocks->run->location_count; location++)
        ok = add_lists(&self, blocks->run->locations[location].process, &by_location[location]);
    for (size_t i = 0; ok && !blocks->run->keepers && i < blocks->collectives.count; i++) {
        const medea_meeting *meeting = &blocks->collectives.items[i];
        for (size_t j = 0; j < meeting->member_count; j++) {
            const medea_ref ref = blocks->collectives.members[meeting->first_member + j];
            const medea_collective *member = medea_blocks_at(blocks, collectives, ref);
            if (member->shape != MEDEA_SHAPE_NEIGHBOURS)
                break;
            if (!link_member(&self, meeting, ref))
                medea_call_blind(blocks, member->end_location, member->end_call);
        }
    }
    free(self.lists);
    medea_map_release(&self.places);
    return ok;
}

const medea_matcher medea_neighbour_matcher = {
    .event_kinds = MEDEA_EVENT_BIT(MEDEA_EVENT_NEIGHBOUR), .match = match, .crosses_ranks = true};
