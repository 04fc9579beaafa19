/* A Paje trace while it is read. paje.c takes the lines apart, records.c acts on them,
 * links.c pairs links' ends, and locations.c turns containers into the run's locations at the end.
 */
#ifndef MEDEA_INGEST_PAJE_TRACE_H
#define MEDEA_INGEST_PAJE_TRACE_H
#include "ingest/input.h"
#include "ingest/mpi_calls.h"
#include "ingest/timeline.h"

typedef enum {
    PAJE_TIME,
    PAJE_ALIAS,
    PAJE_NAME,
    PAJE_TYPE,
    PAJE_CONTAINER,
    PAJE_VALUE,
    PAJE_END, /* the container at this end of a link */
    PAJE_KEY,
    PAJE_SIZE,
    PAJE_FIELD_COUNT
} paje_field;

/** A field that the record does not have is "". */
typedef struct {
    const char *fields[PAJE_FIELD_COUNT];
    int64_t time_ns;
} paje_record;

typedef struct {
    const char *name, *type;
    uint32_t parent;
    uint32_t lane;  /* of its first state type, its variables and its links; or MEDEA_NONE */
    int64_t end_ns; /* INT64_MAX until it is destroyed */
} paje_container;

typedef struct {
    uint32_t container;
    const char *state_type; /* NULL until it has a state */
    uint32_t *stack;        /* the regions of its open states */
    size_t depth, capacity;
    uint64_t posted, completed; /* non-blocking receives, which are taken to end in order */
    uint64_t collectives;       /* a hash of their sequence */
    uint32_t process;
    /* The top state was popped, but is left only by the next record: SimGrid writes the message
     * that an MPI_Wait receives after the call's end. */
    bool lingers;
    int64_t popped_ns;
} paje_lane;

typedef struct {
    uint32_t lanes[2]; /* of its start and end; MEDEA_NONE until seen */
    uint32_t tag;
    uint64_t bytes;
} paje_link;

typedef struct {
    medea_mpi_call call;
    bool posts_receive, completes_requests, exchanges;
} paje_region;

typedef struct {
    medea_input *input;
    medea_run *run;
    medea_timeline timeline;
    int time_shift; /* decimal places from the trace's unit to nanoseconds */
    int64_t last_ns;

    medea_names words;       /* every name and alias; the maps' keys are made of their ids */
    medea_map type_names;    /* alias or name to the word of the name */
    medea_map container_ids; /* alias or name to container */
    medea_map values;        /* (type, alias or name) to the word of the name */
    medea_map word_regions;  /* word to region */
    medea_map state_lanes;   /* (container, type) to lane */
    medea_map levels;        /* (container, type) to the bits of a variable's value */
    medea_map open_links;    /* a hash of type and key to link */
    medea_map channel_ends;  /* a hash of side, source, destination and tag to how many came */

    paje_container *containers;
    paje_lane *lanes;
    paje_link *links;
    paje_region *regions;
    size_t container_count, container_capacity, lane_count, lane_capacity, link_count,
        link_capacity, region_capacity;
} paje_trace;

typedef struct {
    const char *name;
    unsigned needs; /* a bit for each field that it must have */
    medea_status (*act)(paje_trace *trace, const paje_record *record, medea_error *err);
} paje_action;

/** What a record of that name does; NULL if the format has no such record. */
const paje_action *medea_paje_action(const char *name);

/** Defines the container that all others lie in. */
MEDEA_MUST_USE medea_status medea_paje_begin(paje_trace *trace, medea_error *err);

/** The number in a name such as "rank-3", else INT64_MAX. */
int64_t medea_paje_rank_in(const char *name);

/** The link that starts (side 0) or ends on `lane`; MEDEA_NONE without memory. Either end may come
 * first. A key is free again once both have come. */
uint32_t medea_paje_find_link(paje_trace *trace, const paje_lane *lane, uint32_t type,
                              const char *key, size_t side);

/** Leaves a lane's states down to `depth`. */
void medea_paje_leave(paje_trace *trace, uint32_t index, size_t depth, int64_t time_ns);

MEDEA_MUST_USE medea_status medea_paje_deliver(paje_trace *trace, medea_sink *sink,
                                               medea_error *err);

#endif
