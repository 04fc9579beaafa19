/* The call trees of one or more sides as one tree of bounded size. No event is read. */
#ifndef MEDEA_ANALYSIS_CALLS_MERGED_TREE_H
#define MEDEA_ANALYSIS_CALLS_MERGED_TREE_H
#include "store/stored_run.h"

/** Runs that repeat one configuration. */
typedef struct {
    const char *name;
    const medea_stored_run *runs;
    size_t count;
} medea_call_side;

/** Of a call path without its callees. Visits are NaN where they are not counted. */
typedef struct {
    double self, waiting, visits;
} medea_call_amounts;

typedef struct {
    /* Given, and borrowed. One side has sums over its locations, and keeps call sites apart.
     * Several have means over their runs, and for time also over their locations. */
    const medea_call_side *sides;
    size_t side_count;
    const char *metric;
    bool with_waiting; /* the runs are traces */

    medea_run *paths;            /* only its call paths, regions and sites */
    medea_call_amounts *amounts; /* by call path, then side */
    size_t amount_capacity;
    bool misses_waits; /* some kind of waiting cannot be known in full */
} medea_merged_tree;

/** Keeps the `most` heaviest call paths. Each caller's lighter ones become one callee, so that
 * its total stays. Release the tree even after a failure. */
MEDEA_MUST_USE medea_status medea_merged_tree_load(medea_merged_tree *tree, size_t most,
                                                   medea_error *err);
void medea_merged_tree_release(medea_merged_tree *tree);

#endif
