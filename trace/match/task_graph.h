/* The OpenMP tasks of one process, as far as its events have been followed in order of time: who
 * made whom, and which must end before which. */
#ifndef MEDEA_TRACE_MATCH_TASK_GRAPH_H
#define MEDEA_TRACE_MATCH_TASK_GRAPH_H
#include "trace/match/edges.h"

/** Its time is MEDEA_NEVER until it has happened. */
typedef struct {
    int64_t time_ns;
    uint32_t location;
} medea_task_moment;

/** What a task can wait for: its children, or these with all their descendants. */
typedef enum { MEDEA_AWAIT_CHILDREN, MEDEA_AWAIT_DESCENDANTS, MEDEA_AWAIT_COUNT } medea_await;

/** A task, or a wait with `depend` clauses. Other tasks are named by their index. */
typedef struct {
    medea_task_moment created, ended[MEDEA_AWAIT_COUNT];
    /* Its children that it has not yet waited for: the youngest, each of which names the next. */
    uint32_t youngest[MEDEA_AWAIT_COUNT], older[MEDEA_AWAIT_COUNT];
    uint32_t parent, unfinished; /* of itself and its children, with their descendants */
    uint32_t predecessors;       /* a list in `links` */
    bool has_started, has_returned;
    bool awaits_event; /* it is detached, and ends only when that is fulfilled */
} medea_task_node;

typedef struct {
    uint32_t task, next;
} medea_task_link;

/** Starts as {0}. When memory runs out `failed` is set, and new tasks are MEDEA_NONE. */
typedef struct {
    medea_task_node *tasks;
    medea_task_link *links;
    size_t task_count, task_capacity, link_count, link_capacity;
    medea_map users; /* parent and address -> the last writer, and a list of the readers since */
    bool failed;
} medea_task_graph;

/** An implicit task has no parent. A wait is no child, though it has a parent. */
uint32_t medea_task_add(medea_task_graph *graph, uint32_t parent, bool is_child,
                        medea_task_moment created);

/** Gives `task` the earlier siblings that a `depend` clause on `address` makes it wait for. */
void medea_task_depend(medea_task_graph *graph, uint32_t task, uint64_t address, bool writes,
                       bool is_child);

void medea_task_end(medea_task_graph *graph, uint32_t task, medea_task_moment moment);

/** Takes the youngest child that `task` has not waited for, if that has ended; else MEDEA_NONE. */
uint32_t medea_task_collect(medea_task_graph *graph, uint32_t task, medea_await what);

void medea_task_graph_release(medea_task_graph *graph);

#endif
