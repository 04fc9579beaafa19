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
} medea_link;

typedef struct {
    medea_clock_moment *moments;
    medea_link *links;
    size_t moment_count, link_count, process_count;

    /* Once indexed, the moments of process p are by_process[process_start[p]..process_start[p+1]),
     * in order of time, and effects before causes of the same time. */
    uint32_t *by_process, *process_start;
} medea_order;

/* These return false if memory runs out. Release `*out` either way. */
bool medea_order_make(const medea_blocks *blocks, medea_order *out);
bool medea_order_index(medea_order *order);
void medea_order_release(medea_order *order);

static inline bool medea_moment_is_cause(const medea_order *order, uint32_t moment)
{
    return moment < order->links[order->moments[moment].link].effects;
}

/** The most by which an effect comes before one of its causes; 0 if none does. */
int64_t medea_order_largest_violation_ns(const medea_order *order);

#endif
