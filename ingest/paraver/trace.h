/* A Paraver trace while it is read. header.c and labels.c take in what describes it, paraver.c its
 * records; events.c, mpi.c, openmp.c and devices.c know what Extrae's event types mean. */
#ifndef MEDEA_INGEST_PARAVER_TRACE_H
#define MEDEA_INGEST_PARAVER_TRACE_H
#include "ingest/timeline.h"
#include "ingest/trace.h"

/* Calls and states both describe a thread's time, and only the end shows which the trace has. Until
 * then a visit made of a state has this in its `operation`. */
#define PARAVER_FROM_STATE 1

#define PARAVER_STATES MEDEA_NONE /* the "event type" under which states are labelled */

enum { PARAVER_APPLICATION = 40000001, PARAVER_CALLER = 70000001, PARAVER_CALLER_LINE = 80000001 };

typedef struct {
    uint32_t type, region;
    bool is_resumed;
} paraver_frame;

/** What the records of a thread's current instant said about its calls. */
typedef struct {
    uint32_t caller, caller_line;
    uint64_t lock_address, copied_bytes;
} paraver_notes;

typedef struct {
    uint32_t process, node; /* nodes count from 1; 0 is unknown */
    const char *label;
    paraver_frame *stack;
    size_t depth, stack_capacity;
    /* An instant's events wait here, since its counters and notes may follow in later records. */
    int64_t now_ns, recorded_ns;
    medea_event *pending;
    size_t pending_count, pending_capacity;
    paraver_notes notes;
    medea_event collective; /* of the open MPI call */
    bool is_running, in_mpi, is_root, has_communicator, is_stream, has_device_calls;
    uint32_t team;                        /* the parallel region that it works in, or MEDEA_NONE */
    uint32_t inner_forks, function_depth; /* nested regions count as plain functions */
    bool awaits_team;                     /* it has done its share */
    uint32_t locks[8], lock_count;        /* the latest that it holds */
} paraver_thread;

typedef struct {
    uint32_t first_thread, thread_count;
    uint32_t team; /* its open parallel region, or MEDEA_NONE */
    uint32_t master, application;
} paraver_process;

typedef struct {
    uint32_t first_process, process_count;
} paraver_application;

typedef struct {
    const char *label;
    bool has_values;
} paraver_type;

typedef struct {
    int64_t send_ns, post_ns;
} paraver_channel;

typedef struct {
    medea_input *input;
    medea_run *run;          /* a lack of memory is noted in its pool */
    medea_timeline timeline; /* a lane per thread */
    int64_t unit_ns, last_ns, last_state_ns;
    uint64_t spare_slot;

    paraver_application *applications;
    paraver_process *processes;
    paraver_thread *threads;
    size_t application_count, application_capacity, process_count, process_capacity, thread_count,
        thread_capacity;
    const char **nodes;
    size_t node_count, node_capacity;

    medea_names words;
    medea_map type_ids;     /* type -> index into types */
    medea_map value_labels; /* (type, value) -> word */
    paraver_type *types;
    size_t type_count, type_capacity;

    medea_map regions, metrics, states, sites, device_types;
    medea_map communicators;     /* (application, id) -> the run's */
    medea_map collective_counts; /* (communicator, process) -> how many so far */
    medea_map roots;             /* (communicator, instance) -> process */
    medea_map channels;          /* -> index into channel_ends, its last message */
    paraver_channel *channel_ends;
    size_t channel_capacity;
    uint32_t layers[16]; /* the communicators of messages, each + 1 */
    uint64_t message_count;

    uint32_t *teams; /* the communicator of each execution of a parallel region */
    size_t team_count, team_capacity;
    medea_map team_ids, lock_ids, lock_counts;

    size_t open_applications;
    bool has_regions, has_mpi, has_devices;
} paraver_trace;

/** medea_map_insert that notes a lack of memory, and then lends a slot that nobody reads. */
uint64_t *medea_paraver_slot(paraver_trace *trace, medea_map *map, uint64_t key, uint64_t initial);

static inline uint64_t medea_paraver_key(uint32_t type, int64_t value)
{
    return medea_mix((uint64_t)value) + type;
}

/* header.c */
MEDEA_MUST_USE medea_status medea_paraver_header(paraver_trace *trace, const char *line,
                                                 medea_error *err);
void medea_paraver_add_locations(paraver_trace *trace);

/* labels.c */
MEDEA_MUST_USE medea_status medea_paraver_read_labels(paraver_trace *trace, medea_error *err);
MEDEA_MUST_USE medea_status medea_paraver_read_rows(paraver_trace *trace, medea_error *err);
paraver_type *medea_paraver_type(paraver_trace *trace, uint32_t type); /* NULL if unlabelled */
const char *medea_paraver_label(const paraver_trace *trace, uint32_t type, int64_t value);

/** The whole name in a label that Extrae has shortened: "lo..me [long_name]". */
const char *medea_paraver_full_name(paraver_trace *trace, const char *label);

/* events.c. All but medea_paraver_advance act at the thread's current instant. */
void medea_paraver_advance(paraver_trace *trace, paraver_thread *thread, int64_t time_ns);
void medea_paraver_emit(paraver_trace *trace, paraver_thread *thread, medea_event event);
void medea_paraver_enter(paraver_trace *trace, paraver_thread *thread, uint32_t type,
                         uint32_t region);
void medea_paraver_leave(paraver_trace *trace, paraver_thread *thread, uint32_t type);
void medea_paraver_event(paraver_trace *trace, paraver_thread *thread, uint32_t type,
                         int64_t value);
void medea_paraver_state(paraver_trace *trace, const paraver_thread *thread, int64_t begin_ns,
                         int64_t end_ns, int64_t state);
void medea_paraver_end_thread(paraver_trace *trace, paraver_thread *thread);

/** The name and the region that the labels give to a value. */
const char *medea_paraver_name(paraver_trace *trace, uint32_t type, int64_t value);
uint32_t medea_paraver_region(paraver_trace *trace, uint32_t type, int64_t value);

/** The same for a state; MEDEA_NONE for the time before a thread exists. */
uint32_t medea_paraver_state_region(paraver_trace *trace, int64_t state);

/* mpi.c */
typedef struct {
    const paraver_thread *sender, *receiver;
    int64_t send_ns, post_ns, receive_ns;
    uint64_t bytes;
    uint32_t tag;
} paraver_message;

void medea_paraver_message(paraver_trace *trace, const paraver_message *message);
uint32_t medea_paraver_communicator(paraver_trace *trace, uint32_t application, uint32_t id,
                                    const uint32_t *members, size_t count);
uint32_t medea_paraver_site(paraver_trace *trace, const paraver_notes *notes);

/* These return false for a type that is not theirs. */
bool medea_paraver_mpi(paraver_trace *trace, paraver_thread *thread, uint32_t type, int64_t value);
bool medea_paraver_openmp(paraver_trace *trace, paraver_thread *thread, uint32_t type,
                          int64_t value);
bool medea_paraver_device(paraver_trace *trace, paraver_thread *thread, uint32_t type,
                          int64_t value);

/** Marks the threads that the rows name as streams. */
void medea_paraver_find_streams(paraver_trace *trace);

/** Names the lock of an acquisition, and numbers the acquisitions and releases. */
void medea_paraver_number_lock(paraver_trace *trace, paraver_thread *thread, medea_event *event);

/** Ends the process's parallel region, if one is open. */
void medea_paraver_join(paraver_trace *trace, paraver_process *process, int64_t time_ns);

#endif
