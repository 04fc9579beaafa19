/* What must come before what, whatever the clocks say: a send before its receive, and the start of
 * a collective's members before the end of those that need them. */
#ifndef MEDEA_TRACE_CLOCKS_ORDER_H
#define MEDEA_TRACE_CLOCKS_ORDER_H
#include "trace/match/blocks.h"

typedef struct {
    int64_t time_ns;
    uint32_t process, link;
} medea_clock_moment;

/** moments[first..effects) are causes, and none may come after any of moments[effects..end). */
typedef struct {
    uint32_t first, effects, end;
    uint32_t key; /* from its moments; it breaks ties, whichever rank has the link */
} medea_link;

typedef struct {
    medea_clock_moment *moments;
    medea_link *links;
    size_t moment_count, moment_capacity, link_count, link_capacity, process_count;
    const uint32_t *keepers; /* of a divided run, whose ranks each have some links; or NULL */

    /* Once indexed, the moments of process p are by_process[process_start[p]..process_start[p+1]),
     * in order of time, and effects before causes of the same time. */
    uint32_t *by_process, *process_start;
} medea_order;

/* These return false if memory runs out. An order starts with its process_count and keepers. */
bool medea_order_add_messages(medea_order *order, const medea_blocks *blocks); /* received here */
bool medea_order_add_meetings(medea_order *order, const medea_blocks *blocks);

/** Copies a link and its moments, which need not be aligned; `link` counts from the first. */
bool medea_order_add_link(medea_order *order, medea_link link, const void *moments);

/** Adds to `out` enough of the links to fit a line to each clock, and no more than a few for each
 * pair of processes and stretch of time. Of larger links it takes one in `stride`. */
bool medea_order_thin(const medea_order *order, int64_t length_ns, uint64_t stride,
                      medea_order *out);
bool medea_order_index(medea_order *order);
void medea_order_release(medea_order *order);

static inline bool medea_moment_is_cause(const medea_order *order, uint32_t moment)
{
    return moment < order->links[order->moments[moment].link].effects;
}

/** Effects that come before one of their causes, and the most by which one does. */
typedef struct {
    uint64_t count;
    int64_t largest_ns;
} medea_violations;

medea_violations medea_order_violations(const medea_order *order);

#endif
