/* What a series of runs saw, as one tree of the places in the program. A process is represented by
 * its master thread, whose time is the process's own. */
#ifndef MEDEA_ANALYSIS_PREDICT_OBSERVED_H
#define MEDEA_ANALYSIS_PREDICT_OBSERVED_H
#include "analysis/series/grid.h"
#include "trace/account/places.h"

typedef enum {
    MEDEA_SEEN_TIME,
    MEDEA_SEEN_VISITS,
    MEDEA_SEEN_TRIPS,
    MEDEA_SEEN_TAKEN,
    MEDEA_SEEN_MESSAGES_SENT,
    MEDEA_SEEN_MESSAGES_RECEIVED,
    MEDEA_SEEN_BYTES_SENT,
    MEDEA_SEEN_BYTES_RECEIVED,
    MEDEA_SEEN_PROBE_TIME,  /* which was taken off the time */
    MEDEA_SEEN_DESCHEDULED, /* likewise */
    MEDEA_SEEN_COUNT
} medea_seen;

typedef enum {
    MEDEA_NODE_WORK,
    MEDEA_NODE_LINE,     /* of the source, with gcov's count as its visits and no time */
    MEDEA_NODE_PARALLEL, /* communicating and waiting */
    MEDEA_NODE_STARTUP
} medea_node_kind;

/** Over the processes of one run. NaN for a line that the run does not list. */
typedef struct {
    double mean, peak;
} medea_reading;

typedef struct {
    const char *name, *region;
    uint32_t parent; /* comes earlier; MEDEA_NONE for node 0, which is the program outside all */
    medea_node_kind kind;
    bool only_starts; /* a transfer, which goes on while the process computes */
    medea_reading (*readings)[MEDEA_SEEN_COUNT]; /* by run */
} medea_node;

typedef struct {
    double seconds[MEDEA_NODE_STARTUP + 1]; /* the mean process's, by kind of node */
    double overlapped_seconds;              /* of its work, while its transfers are under way */
    double peak_bytes;                      /* of the mean process's memory; NaN if unknown */
    double page_faults;                     /* likewise */
    double processes, threads;              /* threads in all */
    bool has_counts;                        /* of loops, branches or lines */
    bool is_crowded;                        /* it had more threads than the host has cores */
    bool is_bare;                           /* it has nothing but its start and its end */
    bool is_whole;
} medea_observed_run;

/** Starts as {0}. Runs are numbered as in the grid. */
typedef struct {
    medea_observed_run *runs;
    size_t run_count;
    medea_node *nodes;
    size_t node_count, node_capacity;
    bool has_lines, has_messages;
    medea_names names;
    medea_map children; /* (parent, name) to node */
    medea_pool pool;
} medea_observed;

/** Release `out` even after a failure. */
MEDEA_MUST_USE medea_status medea_observe(const medea_grid *grid, const char *rules,
                                          medea_observed *out, medea_error *err);
void medea_observed_release(medea_observed *observed);

/** Without its start and end. */
static inline double medea_running_seconds(const medea_observed_run *run)
{
    return run->seconds[MEDEA_NODE_WORK] + run->seconds[MEDEA_NODE_PARALLEL];
}

static inline double medea_observed_seconds(const medea_observed_run *run)
{
    return medea_running_seconds(run) + run->seconds[MEDEA_NODE_STARTUP];
}

#endif
