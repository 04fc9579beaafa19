/* A balance of time by place, to which any stretch of a lane can be added or from which it can be
 * taken. That costs no more than the number of the lane's places, however long the stretch. */
#ifndef MEDEA_TRACE_CAUSES_BALANCE_H
#define MEDEA_TRACE_CAUSES_BALANCE_H
#include "trace/account/pieces.h"

typedef struct {
    const medea_pieces *pieces;
    int64_t *times_ns; /* by place */
    uint32_t *used;    /* the places whose time may be other than 0 */
    size_t used_count;
    bool *is_used;
    struct medea_checkpoints *checkpoints; /* by location; made when first needed */
    medea_pool pool;                       /* `failed` if memory ran out */
} medea_balance;

void medea_balance_init(medea_balance *balance, const medea_pieces *pieces, size_t place_count);
void medea_balance_clear(medea_balance *balance);

/** Adds `sign` (1 or -1) times what `location` does between two times, but for its waiting. */
void medea_balance_add(medea_balance *balance, uint32_t location, int64_t from_ns, int64_t to_ns,
                       int sign);

#endif
