#include "trace/spread/border.h"

static bool has_own_end(medea_block_span span)
{
    return span.end_call != MEDEA_NONE &&
           (span.end_call != span.start_call || span.end_location != span.location);
}

static void put_call(const medea_location_blocks *at, uint32_t index, medea_parcel *parcel)
{
    at->calls[index].is_shared = true;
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

medea_status medea_border_sum(medea_blocks *blocks, medea_error *err)
{
    const medea_status status =
        medea_ranks_combine(MEDEA_OK, &blocks->stock, sizeof blocks->stock, medea_merge_sums, err);
    return medea_ranks_combine(status, blocks->uses,
                               blocks->run->region_count * sizeof *blocks->uses, medea_merge_sums,
                               err);
}
