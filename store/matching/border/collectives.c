/* Each meeting has a host: a rank that follows from its key and number. The host gets a ghost of
 * every member, and matches them as one process would. It has every n-th meeting of a key, so the
 * members' order still tells which belong together. */
#include "store/matching/collectives.h"
#include "store/matching/border/meetings.h"
#include <stdlib.h>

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

static void put_members(const medea_blocks *blocks, uint32_t location)
{
    const medea_location_blocks *at = &blocks->locations[location];
    for (uint32_t i = 0; i < at->collective_count; i++) {
        const medea_collective *member = &at->collectives[i];
        if (member->meeting == MEDEA_NONE)
            continue;
        const uint64_t key =
            medea_collective_key(blocks, member, blocks->run->locations[location].process);
        const uint64_t turn =
            (medea_mix(key) >> 1) + blocks->collectives.items[member->meeting].number;
        medea_parcel *parcel = medea_ranks_to((uint32_t)(turn % medea_rank_count()));
        medea_span_put(blocks, MEDEA_SPAN(location, member), parcel);
        MEDEA_PUT(parcel, *member);
        MEDEA_PUT(parcel, i);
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

static medea_status match_hosted(medea_blocks *hosted, uint32_t **indices,
                                 medea_collective_facts *facts, medea_error *err)
{
    medea_collective_facts partial = {0};
    bool ok = true;
    for (uint32_t rank = 0; ok && rank < medea_rank_count(); rank++)
        ok = take_members(hosted, indices, medea_ranks_from(rank));
    medea_ranks_discard();
    ok = ok && medea_collectives_group(hosted, &partial) &&
         medea_collectives_summarise(hosted, facts);
    medea_map_release(&partial.users);
    const medea_status status =
        medea_ranks_combine(ok ? MEDEA_OK : medea_fail_memory(err), facts->refuted,
                            sizeof facts->refuted, medea_merge_flags, err);
    if (status != MEDEA_OK)
        return status;
    medea_collectives_drop_refuted(hosted, facts);
    return medea_meetings_put(hosted, indices) ? MEDEA_OK : medea_fail_memory(err);
}

static medea_status host(const medea_blocks *blocks, medea_collective_facts *facts,
                         medea_error *err)
{
    const size_t count = blocks->run->location_count;
    medea_blocks hosted = *blocks;
    hosted.collectives = (medea_meetings){0};
    hosted.locations = calloc(count + 1, sizeof *hosted.locations);
    uint32_t **indices = calloc(count + 1, sizeof *indices);
    const medea_status status = hosted.locations && indices
                                    ? match_hosted(&hosted, indices, facts, err)
                                    : medea_fail_memory(err);
    for (size_t i = 0; hosted.locations && indices && i < count; i++) {
        medea_location_blocks_release(&hosted.locations[i]);
        free(indices[i]);
    }
    free(hosted.collectives.items);
    free(hosted.collectives.members);
    free(hosted.locations);
    free(indices);
    return status;
}

medea_status medea_border_match_collectives(medea_blocks *blocks, medea_error *err)
{
    medea_collective_facts facts = {0};
    medea_status status =
        medea_collectives_group(blocks, &facts) ? sum_facts(&facts, err) : medea_fail_memory(err);
    for (uint32_t i = 0; status == MEDEA_OK && i < blocks->run->location_count; i++)
        put_members(blocks, i);
    status = medea_ranks_exchange(status, err);
    if (status == MEDEA_OK)
        status = host(blocks, &facts, err);
    status = medea_ranks_exchange(status, err);
    if (status == MEDEA_OK && !medea_meetings_take(blocks))
        status = medea_fail_memory(err);
    if (status == MEDEA_OK)
        medea_collectives_count(blocks);
    medea_map_release(&facts.users);
    return status;
}
