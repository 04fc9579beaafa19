/* Delays on devices. A stream that comes late has often stood idle, for another stream or for its
 * host, so what it did says little. Its chain does: the way back from there, as the critical path
 * would take it, through the streams and threads of its process. */
#ifndef MEDEA_TRACE_CAUSES_CHAINS_H
#define MEDEA_TRACE_CAUSES_CHAINS_H
#include "trace/causes/balance.h"
#include "trace/causes/path.h"

typedef struct {
    const medea_blocks *blocks;
    const medea_stalls *stalls;
    struct medea_stream_meetings *meetings; /* by location */

    /* Of the chain that was weighed last. */
    uint32_t *owners; /* by place: where the chain was in it */
    medea_ref *waits; /* the stalls on it that others ended */
    size_t wait_count, wait_capacity;
    int64_t waiting_ns;
    medea_pool pool; /* `failed` if memory ran out */
} medea_chains;

void medea_chains_init(medea_chains *chains, const medea_blocks *blocks, const medea_stalls *stalls,
                       size_t place_count);
void medea_chains_release(medea_chains *chains);

/**
 * Leaves in `balance` how much longer the chain to the end of a stall was in each place than the
 * waiter. A stream ends the stall. For a waiting host, the chain is as long as its wait. For a
 * waiting stream it reaches back to a collective, and the waiter is its whole device and its host.
 */
void medea_chains_weigh(medea_chains *chains, medea_ref stall, medea_balance *balance);

#endif
