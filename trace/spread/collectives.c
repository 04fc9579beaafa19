/* Each meeting has a host: a rank that follows from its key and number. The host gets a ghost of
 * every member, and matches them as one process would. It has all members or none, so their
 * order still tells which belong together. */
#include "trace/match/collectives.h"
#include "trace/spread/meetings.h"
#include <stdlib.h>

enum {
    ROUNDS = 16, /* a host holds only one round's members at a time */
    STRETCH = 8  /* meetings in a row have one host, as their members lie together in memory */
};

static void put_users(const medea_map *users)
{
    for (size_t i = 0; i < users->capacity; i++)
        if (users->slots[i].used)
            MEDEA_PUT(medea_ranks_to_all(), users->slots[i]);
}

static medea_status sum_facts(medea_collective_facts *facts, medea_error *err)
{
    uint64_t sums[] = {facts->mpi_processes, facts->byte_counters};
    medea_status status = medea_ranks_combine(MEDEA_OK, sums, sizeof sums, medea_merge_sums, err);
    facts->mpi_processes = sums[0];
    facts->byte_counters = sums[1];
    put_users(&facts->users);
    medea_map_release(&facts->users);
    status = medea_ranks_exchange(status, err);
    for (uint32_t rank = 0; status == MEDEA_OK && rank < medea_rank_count(); rank++) {
        for (medea_map_slot slot; medea_parcel_has_more(medea_ranks_from(rank));) {
            MEDEA_TAKE(medea_ranks_from(rank), slot);
            uint64_t *users = medea_map_insert(&facts->users, slot.key, 0);
            if (!users)
                return medea_fail_memory(err);
            *users += slot.value;
        }
    }
    return status;
}

static void put_meeting(const medea_blocks *blocks, const medea_meeting *meeting, uint32_t round)
{
    const medea_ref *members = &blocks->collectives.members[meeting->first_member];
    const uint64_t key =
        medea_collective_key(blocks, medea_blocks_at(blocks, collectives, members[0]),
                             blocks->run->locations[members[0].location].process);
    const uint64_t turn = (medea_mix(key) >> 1) + meeting->number / STRETCH;
    if (turn / medea_rank_count() % ROUNDS != round)
        return;
    medea_parcel *parcel = medea_ranks_to((uint32_t)(turn % medea_rank_count()));
    for (size_t i = 0; i < meeting->member_count; i++)
        __builtin_prefetch(
            medea_blocks_call(blocks, members[i].location,
                              medea_blocks_at(blocks, collectives, members[i])->start_call));
    for (size_t i = 0; i < meeting->member_count; i++) {
        const medea_collective *member = medea_blocks_at(blocks, collectives, members[i]);
        medea_span_put(blocks, MEDEA_SPAN(members[i].location, member), parcel);
        MEDEA_PUT(parcel, *member);
        MEDEA_PUT(parcel, members[i].index);
    }
}

static bool take_members(medea_blocks *hosted, uint32_t **indices, medea_parcel *parcel)
{
    while (medea_parcel_has_more(parcel)) {
        medea_block_span span;
        if (!medea_span_take(hosted, parcel, &span))
            return false;
        medea_location_blocks *at = &hosted->locations[span.location];
        if (!medea_ghosts_reserve(at->collectives, at->collective_count) ||
            !medea_ghosts_reserve(indices[span.location], at->collective_count))
            return false;
        medea_collective *member = &at->collectives[at->collective_count];
        MEDEA_TAKE(parcel, *member);
        MEDEA_TAKE(parcel, indices[span.location][at->collective_count]);
        member->start_call = span.start_call;
        member->end_call = span.end_call;
        at->collective_count++;
    }
    return true;
}

static bool match_hosted(medea_blocks *hosted, uint32_t **indices, bool for_replay,
                         medea_collective_facts *facts)
{
    medea_collective_facts partial = {0};
    bool ok = true;
    for (uint32_t rank = 0; ok && rank < medea_rank_count(); rank++)
        ok = take_members(hosted, indices, medea_ranks_from(rank));
    ok = ok && medea_collectives_group(hosted, &partial) &&
         medea_collectives_summarise(hosted, facts);
    medea_map_release(&partial.users);
    return ok && medea_meetings_put(hosted, indices, for_replay);
}

static medea_status host(const medea_blocks *blocks, bool for_replay, medea_collective_facts *facts,
                         const medea_host_watcher *watcher, medea_error *err)
{
    const size_t count = blocks->run->location_count;
    medea_blocks hosted = *blocks;
    hosted.collectives = (medea_meetings){0};
    hosted.locations = calloc(count + 1, sizeof *hosted.locations);
    uint32_t **indices = calloc(count + 1, sizeof *indices);
    const bool ok = hosted.locations && indices &&
                    match_hosted(&hosted, indices, for_replay, facts) &&
                    (!watcher || watcher->see(watcher->context, &hosted));
    for (size_t i = 0; hosted.locations && indices && i < count; i++) {
        medea_location_blocks_release(&hosted.locations[i]);
        free(indices[i]);
    }
    free(hosted.collectives.items);
    free(hosted.collectives.members);
    free(hosted.locations);
    free(indices);
    return ok ? MEDEA_OK : medea_fail_memory(err);
}

static medea_status run_round(medea_meeting_receipt *receipt, uint32_t round,
                              medea_collective_facts *facts, const medea_host_watcher *watcher,
                              medea_error *err)
{
    const medea_meetings *meetings = &receipt->blocks->collectives;
    for (size_t i = 0; i < meetings->count; i++)
        if (meetings->items[i].whole_count == 0)
            put_meeting(receipt->blocks, &meetings->items[i], round);
    medea_status status = medea_ranks_exchange(MEDEA_OK, err);
    if (status == MEDEA_OK)
        status = medea_ranks_exchange(
            host(receipt->blocks, receipt->for_replay, facts, watcher, err), err);
    return status == MEDEA_OK && !medea_meetings_take(receipt) ? medea_fail_memory(err) : status;
}

medea_status medea_border_match_collectives(medea_blocks *blocks, bool for_replay,
                                            const medea_host_watcher *watcher, medea_error *err)
{
    medea_collective_facts facts = {0};
    medea_meeting_receipt receipt = {.blocks = blocks, .for_replay = for_replay};
    const bool is_grouped = medea_collectives_group(blocks, &facts);
    medea_status status = is_grouped ? sum_facts(&facts, err) : medea_fail_memory(err);
    for (uint32_t round = 0; status == MEDEA_OK && round < ROUNDS; round++)
        status = run_round(&receipt, round, &facts, watcher, err);
    if (is_grouped)
        medea_meetings_settle(&receipt);
    status =
        medea_ranks_combine(status, facts.refuted, sizeof facts.refuted, medea_merge_flags, err);
    if (status == MEDEA_OK)
        medea_collectives_drop_refuted(blocks, &facts);
    medea_map_release(&facts.users);
    return status;
}
