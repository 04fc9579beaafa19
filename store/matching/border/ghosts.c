#include "store/matching/border/border.h"

/* The capacity is the next power of two, and so needs no field. */
bool medea_ghosts_grow(void *array_address, size_t count, size_t item_size)
{
    size_t capacity = count;
    return (count & (count - 1)) != 0 ||
           (count < MEDEA_NONE / 2 &&
            medea_grow(array_address, &capacity, MEDEA_MAX(2 * count, 1), item_size));
}

static bool has_own_end(medea_block_span span)
{
    return span.end_call != MEDEA_NONE &&
           (span.end_call != span.start_call || span.end_location != span.location);
}

static void put_call(const medea_location_blocks *at, uint32_t index, medea_parcel *parcel)
{
    MEDEA_PUT(parcel, at->calls[index]);
    medea_parcel_put(parcel, at->origins ? &at->origins[index] : &index, sizeof index);
}

void medea_span_put(const medea_blocks *blocks, medea_block_span span, medea_parcel *parcel)
{
    MEDEA_PUT(parcel, span);
    if (span.start_call != MEDEA_NONE)
        put_call(&blocks->locations[span.location], span.start_call, parcel);
    if (has_own_end(span))
        put_call(&blocks->locations[span.end_location], span.end_call, parcel);
}

static bool take_call(medea_location_blocks *at, medea_parcel *parcel, uint32_t *index)
{
    if (!medea_ghosts_reserve(at->calls, at->call_count) ||
        !medea_ghosts_reserve(at->origins, at->call_count))
        return false;
    *index = (uint32_t)at->call_count++;
    MEDEA_TAKE(parcel, at->calls[*index]);
    MEDEA_TAKE(parcel, at->origins[*index]);
    return true;
}

bool medea_span_take(medea_blocks *blocks, medea_parcel *parcel, medea_block_span *out)
{
    MEDEA_TAKE(parcel, *out);
    const bool ends_apart = has_own_end(*out);
    if (out->start_call != MEDEA_NONE &&
        !take_call(&blocks->locations[out->location], parcel, &out->start_call))
        return false;
    if (!ends_apart && out->end_call != MEDEA_NONE)
        out->end_call = out->start_call;
    return !ends_apart || take_call(&blocks->locations[out->end_location], parcel, &out->end_call);
}

static void merge_uses(void *into, const void *from, size_t size)
{
    medea_region_use *sums = into;
    const medea_region_use *uses = from;
    for (size_t i = 0; i < size / sizeof *sums; i++) {
        sums[i].silent_visits += uses[i].silent_visits;
        sums[i].recorded |= uses[i].recorded;
    }
}

medea_status medea_border_sum(medea_blocks *blocks, medea_region_use *uses, medea_error *err)
{
    uint64_t has_mpi = blocks->has_mpi, has_openmp = blocks->has_openmp;
    uint64_t lacks_bytes = blocks->message_bytes == MEDEA_UNKNOWN_BYTES;
    uint64_t *const counts[] = {&has_mpi,
                                &has_openmp,
                                &lacks_bytes,
                                &blocks->message_count,
                                &blocks->message_bytes,
                                &blocks->unmatched_sends,
                                &blocks->unmatched_receives,
                                &blocks->unfinished_receives,
                                &blocks->assumed_collectives,
                                &blocks->team_count};
    uint64_t sums[MEDEA_COUNT(counts)];
    for (size_t i = 0; i < MEDEA_COUNT(counts); i++)
        sums[i] = *counts[i];
    medea_status status = medea_ranks_combine(MEDEA_OK, sums, sizeof sums, medea_merge_sums, err);
    for (size_t i = 0; i < MEDEA_COUNT(counts); i++)
        *counts[i] = sums[i];
    blocks->has_mpi = has_mpi > 0;
    blocks->has_openmp = has_openmp > 0;
    blocks->message_bytes = lacks_bytes ? MEDEA_UNKNOWN_BYTES : blocks->message_bytes;
    status = medea_ranks_combine(status, blocks->coverage, sizeof blocks->coverage,
                                 medea_merge_sums, err);
    return medea_ranks_combine(status, uses, blocks->run->region_count * sizeof *uses, merge_uses,
                               err);
}
