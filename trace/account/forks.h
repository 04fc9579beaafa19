/* The time in which OpenMP's runtime has a thread: from the fork to the parallel region, and from
 * there to the join. No region shows it, so a profile has it as the caller's own time. */
#ifndef MEDEA_TRACE_ACCOUNT_FORKS_H
#define MEDEA_TRACE_ACCOUNT_FORKS_H
#include "trace/regions/regions.h"
#include "trace/walk/walk.h"

typedef struct {
    size_t team_depth;
    bool is_master;
    bool names_teams; /* the trace has regions for its teams */
    bool in_runtime;
} medea_fork_watch;

/** `leaves_parallel` is whether the event leaves a parallel region. */
static inline void medea_fork_watch_pass(medea_fork_watch *watch, uint8_t kind,
                                         bool leaves_parallel)
{
    switch (kind) {
    case MEDEA_EVENT_ENTER:
    case MEDEA_EVENT_LEAVE:
        watch->in_runtime = leaves_parallel && watch->team_depth > 0;
        break;
    case MEDEA_EVENT_FORK:
    case MEDEA_EVENT_JOIN:
        watch->in_runtime = kind == MEDEA_EVENT_FORK;
        break;
    case MEDEA_EVENT_TEAM_BEGIN:
        watch->team_depth++;
        watch->in_runtime = watch->names_teams;
        break;
    case MEDEA_EVENT_TEAM_END:
        watch->team_depth -= watch->team_depth > 0;
        watch->in_runtime = watch->is_master || watch->team_depth > 0;
        break;
    default:
        break;
    }
}

/**
 * Sums that time within the run's window. `by_location` has an empty map for each location, which
 * gets nanoseconds by call path, or MEDEA_NONE outside all. Release them whatever the outcome. No
 * event is read unless the run has parallel regions.
 */
MEDEA_MUST_USE medea_status medea_forks_sum(medea_store *store, const medea_run *run,
                                            const medea_role *roles, medea_map *by_location,
                                            medea_error *err);

#endif
