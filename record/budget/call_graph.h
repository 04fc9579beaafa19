/* Which function uses which, by the journal of `medea cc`, and how closely each is to be measured.
 */
#ifndef MEDEA_RECORD_CALL_GRAPH_H
#define MEDEA_RECORD_CALL_GRAPH_H
#include "record/support/support.h"

typedef enum { MEDEA_DETAIL_NONE, MEDEA_DETAIL_TIMED, MEDEA_DETAIL_REFINED } medea_detail;

typedef struct {
    char *name;
    size_t *callees, callee_count;
    bool is_defined, is_used, communicates;
    medea_detail detail;
} medea_graph_function;

/** Starts as {0}. */
typedef struct {
    medea_graph_function *functions;
    size_t count;
    medea_map places; /* from a name to its function, from 1 */
} medea_call_graph;

/** Takes in a line of the journal, which it may change. */
void medea_call_graph_read(medea_call_graph *graph, char *line);

/** The coarse start: main and what it calls, the ways to MPI, and functions that no other names,
 * such as virtual ones. */
void medea_call_graph_start(medea_call_graph *graph);

/** Adds a function's loops, branches and callees. Returns false if it is unknown or has them. */
bool medea_call_graph_refine(medea_call_graph *graph, const char *name);
void medea_call_graph_release(medea_call_graph *graph);

#endif
