/* What the accelerators did, and what each activity and each waiting host depended on.
 *
 * collect.c lists a process's activities and calls, and finds each activity's launch. needs.c finds
 * what streams and hosts waited for, meetings.c the kernels that make one collective, and
 * edges.c turns all that into edges. Where a monitor does not say what was waited for, it is
 * taken from the order of the calls, and never against the measured times. */
#ifndef MEDEA_TRACE_MATCH_DEVICES_WORK_H
#define MEDEA_TRACE_MATCH_DEVICES_WORK_H
#include "trace/match/matcher.h"

/** A stream that has work takes no longer than this from one activity to the next. */
enum { MEDEA_KERNEL_GAP_NS = 30000 };

typedef enum {
    MEDEA_DEVICE_COMPUTE,
    MEDEA_DEVICE_COMMUNICATION,
    MEDEA_DEVICE_MEMORY,
    MEDEA_DEVICE_USE_COUNT
} medea_device_use;

/** A kernel, a copy or a fill. */
typedef struct {
    int64_t start_ns, end_ns;
    /* When it, and all before it in its stream, had been launched; MEDEA_NEVER if that is not known
     * of any. Before launches are found: the request. */
    int64_t issued_ns;
    uint64_t bytes;
    uint32_t location, call, callpath;
    uint32_t launch; /* among the process's calls, or MEDEA_NONE */
    uint32_t communicator, member_count;
    uint32_t meeting;      /* or MEDEA_NONE */
    uint8_t use;           /* medea_device_use */
    bool is_first;         /* in its stream; else the activity before it precedes it there */
    bool is_held_by_other; /* the last thing that it waited for was another stream */
    bool is_held_by_call;  /* a copy whose call did other work first, while the stream was free */
} medea_device_activity;

/** A host's call that launches, or waits. */
typedef struct {
    int64_t enter_ns, leave_ns;
    uint64_t request; /* its own; of a wait, that of the call that recorded the event */
    uint32_t location, call, callpath;
    uint32_t device, stream, awaited_stream; /* as in medea_event */
    uint32_t activity;                       /* the last to end of those that it launched */
    uint8_t role;                            /* medea_device_role */
} medea_device_call;

/** A stream, whose activities follow each other in order of their starts. */
typedef struct {
    medea_stream_place place;
    uint32_t first, end;
} medea_device_queue;

/** `waiter`, an activity or a call, could not go on before `activity` had ended. */
typedef struct {
    uint32_t waiter, activity;
} medea_device_need;

typedef struct {
    medea_device_need *items;
    size_t count, capacity;
} medea_device_needs;

typedef struct {
    medea_device_activity *activities;
    medea_device_call *calls; /* in order of their enters */
    medea_device_queue *queues;
    size_t activity_count, call_count, queue_count;
    medea_map requests; /* -> a call */
    medea_device_needs of_streams, of_hosts;
    uint64_t inferred_count; /* of the streams' needs: those that the monitor did not state */
    bool is_paired_by_order; /* nothing else ties its activities to their launches */
} medea_device_process;

/** One collective, as far as its kernels are in the trace. */
typedef struct {
    size_t first_member;
    uint32_t member_count;
    medea_ref last; /* to start. Here `location` is a process, and `index` an activity of it */
    bool is_whole;
} medea_device_meeting;

typedef struct medea_device_work {
    medea_device_process *processes;
    size_t process_count;
    bool *takes_part; /* by location: it launches something, or waits for a device */
    medea_device_meeting *meetings;
    medea_ref *members; /* as `last` */
    size_t meeting_count, meeting_capacity, member_count, member_capacity;
} medea_device_work;

/* Each returns false if memory runs out. */
bool medea_devices_collect(const medea_blocks *blocks, const medea_clues *clues, uint32_t process,
                           medea_device_process *out);
bool medea_devices_find_needs(medea_device_process *process);
bool medea_devices_find_meetings(const medea_run *run, medea_device_work *work);

static inline medea_device_activity *medea_device_activity_at(const medea_device_work *work,
                                                              medea_ref ref)
{
    return &work->processes[ref.location].activities[ref.index];
}

/** When its launch let an activity start; MEDEA_NEVER without one. A call that returns only after
 * the start is taken to have launched it at once, unless the stream stood idle for it. */
int64_t medea_device_ready_ns(const medea_device_process *process,
                              const medea_device_activity *activity);

/** Whether a location is a further thread that neither launches nor waits for anything known, in a
 * process that does use a device: a watchdog, say. It ends when the recording does. */
bool medea_is_bystander(const medea_blocks *blocks, uint32_t location);

#endif
