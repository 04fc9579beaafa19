/* From waits to their causes: the critical path, and the cost of each delay. */
#ifndef MEDEA_TRACE_CAUSES_PATH_H
#define MEDEA_TRACE_CAUSES_PATH_H
#include "trace/account/pieces.h"
#include "trace/patterns/engine.h"

typedef enum {
    MEDEA_STALL_PAIR,     /* a wait for one partner */
    MEDEA_STALL_MEETING,  /* a wait for the last of a group */
    MEDEA_STALL_DEVICE,   /* a host's wait for its device, which no delay need have caused */
    MEDEA_STALL_ASIDE,    /* a wait that held nothing up, such as a poll amid work */
    MEDEA_STALL_PRESUMED, /* a wait that the trace suggests but does not prove */
    MEDEA_STALL_IDLE      /* no wait: a thread has nothing to do until its team starts or ends */
} medea_stall_kind;

/** A time in which a thread can do nothing, and which another thread ends. */
typedef struct {
    int64_t start_ns, end_ns;
    uint32_t cause;
    medea_stall_kind kind;
} medea_stall;

typedef struct {
    medea_stall *items; /* in order; none is empty, and none overlaps another */
    size_t count;
} medea_location_stalls;

typedef struct {
    medea_location_stalls *locations;
    size_t location_count;
    int64_t presumed_ns, device_ns; /* in all, within the window */
} medea_stalls;

/** False if memory runs out; release `*out` even then. */
bool medea_stalls_collect(const medea_blocks *blocks, const medea_catalogue *catalogue,
                          const medea_found_waits *found, const medea_pieces *pieces,
                          medea_stalls *out);

/** Keeps the totals. */
void medea_stalls_release(medea_stalls *stalls);

/** The path is at `location` from `start_ns` until the next leg starts, or the run ends. */
typedef struct {
    int64_t start_ns;
    uint32_t location;
} medea_leg;

typedef struct {
    medea_leg *legs; /* in order, the first from time 0 */
    size_t count, capacity;

    /* Within the window. The mean is of the time that is no waiting: a kernel's over the devices,
     * and any other place's over the threads. */
    double *place_ns, *mean_ns; /* by place */
    double *location_ns;
    double unknown_ns;
    medea_pool pool;
} medea_path;

void medea_path_release(medea_path *path);

/** Walks back from the end of the run. False if memory runs out; release `*out` even then. */
bool medea_path_find(const medea_pieces *pieces, const medea_stalls *stalls, medea_path *out);

/** The waiting that one location's extra time in one place causes. */
typedef struct {
    uint32_t location, place;
    double direct_ns;   /* short-term: of those that wait for it */
    double indirect_ns; /* long-term: of those that wait for them, and so on */
} medea_delay_cost;

typedef struct {
    medea_delay_cost *items; /* in no order; free them */
    size_t count, capacity;
} medea_delay_costs;

/** Of the proven waiting in the window. Takes O(n log n) time in the number of waits. */
MEDEA_MUST_USE medea_status medea_delay_costs_find(const medea_blocks *blocks,
                                                   const medea_pieces *pieces,
                                                   const medea_stalls *stalls,
                                                   medea_delay_costs *out, medea_error *err);

#endif
