/* Matching a run that is divided among ranks. Each rank has the blocks of the locations that it
 * keeps. At the others it has only *ghosts*: copies of the blocks that its own refer to. */
#ifndef MEDEA_TRACE_SPREAD_BORDER_H
#define MEDEA_TRACE_SPREAD_BORDER_H
#include "base/ranks.h"
#include "trace/match/steps.h"

/** Is shown the collectives that this rank hosts, with all their members. False without memory. */
typedef struct {
    bool (*see)(void *context, const medea_blocks *hosted);
    void *context;
} medea_host_watcher;

/* All ranks call these, after the scan and in this order. A replay needs proxies. Only the
 * user's patterns ask of a send whether its receive overtook another. */
MEDEA_MUST_USE medea_status medea_border_match_collectives(medea_blocks *blocks, bool for_replay,
                                                           const medea_host_watcher *watcher,
                                                           medea_error *err);
MEDEA_MUST_USE medea_status medea_border_match_messages(medea_blocks *blocks, bool with_order,
                                                        medea_error *err);

/** Makes the stock of `blocks`, and the uses of its regions, those of the whole run. */
MEDEA_MUST_USE medea_status medea_border_sum(medea_blocks *blocks, medea_error *err);

/** In an origin: the call stands for all that give to one meeting on the keeper's rank, and the
 * other bits are the index of a member. */
#define MEDEA_PROXY (UINT32_C(1) << 31)

/** The calls in which a block of `location` starts and ends. Either may be MEDEA_NONE. */
typedef struct {
    uint32_t location, start_call, end_location, end_call;
} medea_block_span;

#define MEDEA_SPAN(location, block)                                                                \
    ((medea_block_span){location, (block)->start_call, (block)->end_location, (block)->end_call})

/** Sends both calls, which may be ghosts themselves. */
void medea_span_put(const medea_blocks *blocks, medea_block_span span, medea_parcel *parcel);

/** Adds them as ghosts, and tells where. False if memory runs out. */
bool medea_span_take(medea_blocks *blocks, medea_parcel *parcel, medea_block_span *out);

/** Makes room for item `count` of an array that only this has grown. False without memory. */
static inline bool medea_ghosts_grow(void *array_address, size_t count, size_t item_size)
{
    size_t capacity = count; /* it is the next power of two, and so needs no field */
    return (count & (count - 1)) != 0 ||
           (count < MEDEA_NONE / 2 &&
            medea_grow(array_address, &capacity, MEDEA_MAX(2 * count, 1), item_size));
}

#define medea_ghosts_reserve(array, count) medea_ghosts_grow(&(array), count, sizeof *(array))

#endif
