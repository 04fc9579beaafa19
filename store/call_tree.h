/* One location's call tree while its events arrive, with what each node has used. */
#ifndef MEDEA_STORE_CALL_TREE_H
#define MEDEA_STORE_CALL_TREE_H
#include "base/sink.h"

/* What events count besides time and visits. Counter metric i is usage MEDEA_USAGE_COUNTERS + i. */
enum {
    MEDEA_USAGE_MESSAGES_SENT,
    MEDEA_USAGE_MESSAGES_RECEIVED,
    MEDEA_USAGE_BYTES_SENT,
    MEDEA_USAGE_BYTES_RECEIVED,
    MEDEA_USAGE_IO_WRITTEN,
    MEDEA_USAGE_IO_READ,
    MEDEA_USAGE_COUNTERS
};

typedef struct {
    double value; /* exclusive; NaN if some of it is unknown */
    bool seen;
} medea_usage;

typedef struct {
    medea_callpath path; /* its parent is a node */
    uint32_t shared;     /* the same path's number among all locations, in order of arrival */
    uint32_t first_child, next_sibling; /* guesses: which were entered next the last time */
    uint32_t usage_count;
    int64_t entered_ns; /* while it is open */
    uint64_t visits, inclusive_ns;
    medea_usage *usages;
} medea_call_node;

typedef struct {
    double value;
    int64_t time_ns;
    bool seen;
} medea_counter_sample;

/** Starts as {0}. Nodes are numbered in order of arrival, so parents come first. */
typedef struct {
    medea_call_node *nodes;
    size_t node_count, node_capacity;
    medea_map index;
    medea_counter_sample *samples; /* the latest, by metric */
    size_t sample_count;
    bool has_levels;
    bool failed; /* memory ran out: check once, after a run of events */
} medea_call_tree;

/** The node for `path`, which is added if new, with no `shared` number. MEDEA_NONE on failure. */
uint32_t medea_call_tree_find(medea_call_tree *tree, medea_callpath path);

/** Counts what an event other than enter and leave uses, for `node` unless that is MEDEA_NONE. */
void medea_call_tree_count(medea_call_tree *tree, const medea_run *run, uint32_t node,
                           int64_t time_ns, const medea_event *event);

/** Gives a node that is entered the levels sampled at that time. Needed only if `has_levels`. */
void medea_call_tree_carry_levels(medea_call_tree *tree, const medea_run *run, uint32_t node,
                                  int64_t time_ns);

/** Frees what is only needed for further events. */
void medea_call_tree_shrink(medea_call_tree *tree);
void medea_call_tree_release(medea_call_tree *tree);

/** Adds `value` to `*usage` as a metric of that kind accumulates: a sum, a peak or a least value.
 */
void medea_usage_add(medea_usage *usage, medea_metric_kind kind, double value);

#endif
