/* A Cube 4 profile: a tar file of anchor.xml, which defines metrics, call nodes and locations, and
 * for each metric with data an N.index and an N.data, with a row of all locations per call node. */
#ifndef MEDEA_INGEST_CUBEX_CUBE_H
#define MEDEA_INGEST_CUBEX_CUBE_H
#include "base/sink.h"
#include "ingest/field.h"

typedef struct {
    int64_t id;
    const char *name, *unit, *value_type;
    bool inclusive;
} medea_cube_metric;

/** Nodes are kept in the order of the anchor, which is depth first. */
typedef struct {
    uint32_t parent;   /* a node, or MEDEA_NONE */
    uint32_t callpath; /* nodes that differ only in Score-P's parameters share one */
} medea_cube_node;

/** What lies below Score-P's root TASKS, by call path of the anchor. */
typedef struct {
    struct {
        uint32_t task; /* the call path of the task that it is part of, or MEDEA_NONE */
        uint32_t stub; /* that task's first stub; of a stub, the next */
    } * paths;
    size_t count; /* 0 without that root */
    uint32_t root;
    medea_map copies; /* from a task's callee and a stub to the call path there */
} medea_cube_tasks;

/** Starts as {0}, with `run` set. */
typedef struct {
    medea_run *run;
    medea_cube_metric *metrics;
    medea_cube_node *nodes;
    size_t metric_count, metric_capacity, node_count, node_capacity;
    uint32_t *columns; /* the run's location for each value of a row */
    medea_cube_tasks tasks;
    medea_pool pool;
} medea_cube;

/* Messages do not name the archive. */

/** Reads anchor.xml, plain or gzipped, and defines the run's regions, call paths and locations. */
MEDEA_MUST_USE medea_status medea_cube_read_anchor(medea_cube *cube, medea_field anchor,
                                                   medea_error *err);

/** Defines a metric in the run, and gives its values to the sink. */
MEDEA_MUST_USE medea_status medea_cube_read_values(medea_cube *cube,
                                                   const medea_cube_metric *metric,
                                                   medea_field index, medea_field data,
                                                   medea_sink *sink, medea_error *err);

/** Adds the call paths that the tasks have below their stubs. */
MEDEA_MUST_USE medea_status medea_cube_find_tasks(medea_cube *cube, medea_error *err);

/** One location's values of a metric, one for each call path, `stride` apart. */
typedef struct {
    double *values;
    size_t stride;
    bool is_inclusive, adds_up, is_whole;
} medea_cube_column;

void medea_cube_move_tasks(const medea_cube_tasks *tasks, medea_cube_column column);

/** A location as the anchor gives it. */
typedef struct {
    int64_t id, rank;
    int64_t group, group_rank; /* the group is its process, numbered in order of appearance */
    bool in_process;           /* and not in a group of devices or sensors */
    const char *name, *type, *host;
} medea_cube_location;

/** Adds the locations to the run by process and thread, and sets `columns`. Reorders them. */
MEDEA_MUST_USE medea_status medea_cube_add_locations(medea_cube *cube,
                                                     medea_cube_location *locations, size_t count,
                                                     medea_error *err);

#endif
