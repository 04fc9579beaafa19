/* The order of a run that is divided among ranks. At first each link lies whole on some rank. All
 * ranks call these functions, which return false once any has run out of memory. */
#ifndef MEDEA_TRACE_CLOCKS_ORDER_RANKS_H
#define MEDEA_TRACE_CLOCKS_ORDER_RANKS_H
#include "base/ranks.h"
#include "trace/clocks/order.h"

/** medea_ranks_combine, if the order is divided. */
bool medea_order_combine(const medea_order *order, void *bytes, size_t size, medea_merge *merge);

/** Gives all ranks the leader's bytes, if the order is divided. */
bool medea_order_announce(const medea_order *order, void *bytes, size_t size);

/** Moves all links to the leader. */
bool medea_order_gather(medea_order *order);

/** How a link whose moments lie with their processes reaches other ranks. */
typedef struct {
    uint64_t id;            /* the same on all ranks */
    uint32_t causing_ranks; /* the others that have causes of it */
    uint32_t
        first_listener; /* the others that have effects; they end where the next link's begin */
} medea_link_crossing;

typedef struct {
    medea_link_crossing *links; /* one more ends the listeners */
    uint32_t *listeners;
    size_t link_capacity, listener_count, listener_capacity;
    medea_map by_id;
} medea_crossings;

/** Gives each rank the moments of the processes that it keeps. Release `*out` either way. */
bool medea_order_scatter(medea_order *order, medea_crossings *out);
void medea_crossings_release(medea_crossings *crossings);

#endif
