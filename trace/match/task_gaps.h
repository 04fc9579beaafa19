/* A gap is a stretch in which a thread is in a barrier or a taskwait, and runs no task. These turn
 * gaps into edges. */
#ifndef MEDEA_TRACE_MATCH_TASK_GAPS_H
#define MEDEA_TRACE_MATCH_TASK_GAPS_H
#include "trace/match/matcher.h"
#include "trace/match/task_graph.h"

typedef struct {
    int64_t start_ns, end_ns;
    uint32_t location, callpath;
} medea_gap;

/** A gap in a barrier, up to what ended it. */
typedef struct {
    medea_gap gap;
    medea_task_moment cause;
    uint32_t barrier; /* of the gap's location */
} medea_barrier_gap;

/** Adds an edge: the gap could not end before `cause`. A loose one only explains waiting. */
void medea_gap_link(medea_blocks *blocks, medea_edge_kind kind, medea_gap gap,
                    medea_task_moment cause, bool is_loose);

/** The barrier of `location` that `call` is or lies in, if it is open at `time_ns`; or MEDEA_NONE.
 */
uint32_t medea_barrier_of(const medea_blocks *blocks, uint32_t location, uint32_t call,
                          int64_t time_ns);

/** Explains the waiting in a process's barriers in which tasks ran: in the `gaps` before tasks, and
 * after each thread's last. `releases` are the moments at which a task's last predecessor ended or
 * its event came; they are sorted here. */
void medea_barrier_gaps_explain(medea_blocks *blocks, uint32_t process,
                                const medea_barrier_gap *gaps, size_t gap_count,
                                medea_task_moment *releases, size_t release_count);

#endif
