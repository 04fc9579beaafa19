/* Where an importer puts what it reads. Every format yields events, a profile, a time series or a
 * table, for one run or several in a row:
 *
 *     begin_run, then definitions on the run and data in any order, then end_run
 *
 * After a failure the importer just returns: the sink's owner throws everything away. */
#ifndef MEDEA_BASE_SINK_H
#define MEDEA_BASE_SINK_H
#include "base/event.h"
#include "base/run.h"
#include "base/table.h"

typedef enum {
    MEDEA_TABLE_PLAIN,   /* any columns; given once, whole */
    MEDEA_TABLE_JOBS,    /* MEDEA_JOB_COLUMNS, in batches */
    MEDEA_TABLE_SAMPLES, /* MEDEA_SAMPLE_COLUMNS, in batches */
    /* These two describe a trace or a profile, and are given once. */
    MEDEA_TABLE_THREADS, /* MEDEA_THREAD_COLUMNS */
    MEDEA_TABLE_LINES    /* MEDEA_LINE_COLUMNS */
} medea_table_kind;

/* A row per attempt. submit_time counts from the log's start, which the run's metadata give as
 * `start_time` (Unix seconds) with `time_zone`, where known; `processors` there is the machine's
 * size. eligible_time, on the same clock, is when dependencies and holds let the job start.
 * cpu_time, gpus, energy (joules) and both memories are for the whole job. status is completed,
 * failed, cancelled, timeout, or the monitor's own word in lower case. */
#define MEDEA_JOB_COLUMNS                                                                          \
    "job:text attempt:id submit_time:instant wait_time:seconds run_time:seconds processors:int "   \
    "nodes:int cpu_time:seconds memory:size requested_processors:int requested_time:seconds "      \
    "requested_memory:size status:text user:text account:text application:text queue:text "        \
    "partition:text preceding_job:text think_time:seconds gpus:int eligible_time:instant "         \
    "energy:real"

/* A row per value. time is Unix seconds where the monitor gives a date, else counts from its start;
 * interval is the span that the value covers; entity is the CPU, disk or GPU, if any. */
#define MEDEA_SAMPLE_COLUMNS                                                                       \
    "time:instant interval:seconds host:text entity:text metric:text value:real unit:text"

/* A row per location whose use of the machine is known. cores lists those that it may run on, as in
 * "0-3,8". descheduled is the time in which it was ready and had none. peak_memory is its
 * process's. */
#define MEDEA_THREAD_COLUMNS                                                                       \
    "location:id cores:text seconds:seconds cpu_time:seconds descheduled:seconds "                 \
    "voluntary_switches:int involuntary_switches:int page_faults:int major_faults:int "            \
    "peak_memory:size"

/* How many samples fell on a source line, over all locations. */
#define MEDEA_LINE_COLUMNS "region_id:id file:text line:id samples:int"

/** One cell of a profile. An importer that knows only one of the two values gives NaN for the
 * other, and the store derives it from the call tree. */
typedef struct {
    uint32_t location, callpath, metric;
    uint32_t iteration; /* MEDEA_NONE: the whole run */
    double inclusive, exclusive;
} medea_profile_cell;

/** The first member of each implementation's own struct. */
typedef struct medea_sink medea_sink;
struct medea_sink {
    /* Lends a new run until end_run. Its name is the input's; where one input holds several runs,
     * `label` tells them apart, else it is NULL. */
    medea_status (*begin_run)(medea_sink *sink, const char *label, medea_run **run,
                              medea_error *err);

    /* More events of a location, in order of time, on any common clock. What they refer to is
     * defined first. The sink mends and counts broken nesting and time that runs backwards.
     * Threads may call this at once for different locations while the run's definitions rest. */
    medea_status (*events)(medea_sink *sink, uint32_t location, const medea_event *events,
                           size_t count, medea_error *err);

    /* Optional: the location has no more events, so its buffers can go. Threads as above. */
    medea_status (*end_location)(medea_sink *sink, uint32_t location, medea_error *err);

    /* Cells of a profile; each (location, call path, metric, iteration) comes at most once, and one
     * that never comes is 0. A run with events gets its profile from them instead. */
    medea_status (*profile)(medea_sink *sink, const medea_profile_cell *cells, size_t count,
                            medea_error *err);

    /* The sink owns `rows` from here on, even if it fails. */
    medea_status (*table)(medea_sink *sink, medea_table_kind kind, medea_table *rows,
                          medea_error *err);

    medea_status (*end_run)(medea_sink *sink, medea_error *err);
};

#endif
