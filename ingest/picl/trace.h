/* A PICL trace while it is read. picl.c splits its records and makes the run; records.c turns
 * entries and exits into events. Until delivery, events hold the file's own numbers: an event type
 * for a region, a processor for a peer, and a subset for a communicator. */
#ifndef MEDEA_INGEST_PICL_TRACE_H
#define MEDEA_INGEST_PICL_TRACE_H
#include "ingest/picl/calls.h"
#include "ingest/timeline.h"
#include "ingest/trace.h"

enum { PICL_ALL = -1 }; /* as a processor or a subset */

typedef struct {
    int32_t type, processor, process;
    int64_t time_ns;
    const int64_t *data; /* its leading whole numbers */
    size_t data_count;
} picl_record;

typedef struct {
    const picl_call *call;
    int64_t time_ns;
    int64_t data[3];
    size_t data_count;
} picl_entry;

typedef struct {
    int32_t processor, process;
    uint32_t index;
    picl_entry *open; /* calls; those inside or beside the first are part of its visit */
    size_t open_count, open_capacity;
    int32_t visited; /* that first one's type */
    bool is_tracing;
} picl_lane;

typedef struct {
    medea_input *input;
    medea_run *run; /* a lack of memory is noted in its pool */
    medea_timeline timeline;
    picl_lane *lanes;
    size_t lane_count, lane_capacity;
    medea_map lane_ids;
    /* Each of these holds what the records mention, and at the end the run's index of it. */
    medea_map regions, processors, subsets;
    uint64_t unnamed_requests;
} picl_trace;

/** Notes that `key` is mentioned, and returns it as events hold it. */
uint32_t medea_picl_mention(picl_trace *trace, medea_map *map, int64_t key);

MEDEA_MUST_USE medea_status medea_picl_enter(picl_trace *trace, const picl_record *record,
                                             medea_error *err);
MEDEA_MUST_USE medea_status medea_picl_leave(picl_trace *trace, const picl_record *record,
                                             medea_error *err);

#endif
