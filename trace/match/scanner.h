/* The state of the walk through one location's events, which scan.c, requests.c and scan_threads.c
 * share. After memory runs out `failed` is set, and the walk stops at once. */
#ifndef MEDEA_TRACE_MATCH_SCANNER_H
#define MEDEA_TRACE_MATCH_SCANNER_H
#include "trace/match/steps.h"

typedef struct {
    int64_t enter_ns;
    uint32_t region, callpath;
    uint32_t call;    /* made when a block first needs it */
    uint32_t barrier; /* if it is one */
    bool recorded;    /* it holds an event that tells its partners */
} medea_frame;

/** An event about a request, with the block that it starts or the call that it is in. */
typedef struct {
    const medea_event *event;
    uint32_t location, call, index;
} medea_request_step;

typedef struct {
    medea_event event;
    medea_request_step step;
    size_t order;
} medea_deferred_step;

typedef struct {
    size_t calls, silent_calls, sends, receives, collectives, barriers, handoffs, parallels;
} medea_scanner_capacities;

typedef struct {
    medea_blocks *blocks;
    uint32_t location;
    medea_location_blocks *at;
    medea_scanner_capacities capacity;
    medea_frame *frames;
    size_t depth, frame_capacity;
    medea_coverage coverage[MEDEA_EVIDENCE_COUNT];
    uint64_t clue_kinds;
    size_t first_wanting;
    size_t room; /* of an array, when it gets its first item */
    bool failed;
    medea_envelope_memo envelopes;

    /* Open requests of the process. With several threads, steps wait until all are read. */
    medea_map requests;
    bool defers;
    medea_deferred_step *steps;
    size_t step_count, step_capacity;

    uint32_t *teams; /* the open parallel regions */
    size_t team_depth, team_capacity;
    int64_t fork_ns;
    uint32_t awaits_join;
    bool awaits_enter; /* a team has begun, and its region may follow */
    medea_map held;    /* lock -> its latest acquisition here */

    /* Of a master thread: its largest team, and (call path, threads at work) -> idling. */
    const medea_communicator *largest_team;
    size_t working;
    int64_t counted_ns;
    medea_map idle_index;
    medea_idling *idle; /* `master` holds the threads at work */
    size_t idle_count, idle_capacity;
} medea_scanner;

/** Adds an unset item to one of the location's arrays and yields it, or NULL. */
#define medea_scanner_add(scanner, array, count)                                                   \
    ((scanner)->at->count < MEDEA_NONE &&                                                          \
             medea_reserve((scanner)->at->array, (scanner)->capacity.array,                        \
                           MEDEA_MAX((scanner)->at->count + 1, (scanner)->room))                   \
         ? &(scanner)->at->array[(scanner)->at->count++]                                           \
         : ((scanner)->failed = true, NULL))

static inline medea_frame *medea_scanner_top(const medea_scanner *scanner)
{
    return scanner->depth > 0 ? &scanner->frames[scanner->depth - 1] : NULL;
}

/** The innermost visit as a call if it `fits`, else a call of no length at `time_ns`. */
static inline uint32_t medea_scanner_call(medea_scanner *scanner, bool fits, int64_t time_ns)
{
    medea_frame *frame = medea_scanner_top(scanner);
    fits = fits && frame;
    if (fits && frame->call != MEDEA_NONE)
        return frame->call;
    medea_block_call *call = medea_scanner_add(scanner, calls, call_count);
    if (!call)
        return MEDEA_NONE;
    *call = (medea_block_call){.enter_ns = fits ? frame->enter_ns : time_ns,
                               .leave_ns = time_ns,
                               .callpath = frame ? frame->callpath : MEDEA_NONE,
                               .turn = MEDEA_TURN_VISIT,
                               .can_wait = fits && !scanner->blocks->roles[frame->region].polls};
    const uint32_t index = (uint32_t)(scanner->at->call_count - 1);
    if (fits)
        frame->call = index;
    return index;
}

/** Takes an MPI event. medea_requests_finish follows the process's last location. */
void medea_requests_take(medea_scanner *scanner, const medea_event *event);
void medea_requests_finish(medea_scanner *scanner);

/* A location's start and end, its visits (while they are the innermost), and its other events. */
void medea_threads_begin(medea_scanner *scanner);
void medea_threads_end(medea_scanner *scanner);
void medea_threads_enter(medea_scanner *scanner, medea_frame *frame);
void medea_threads_leave(medea_scanner *scanner, const medea_frame *frame, int64_t time_ns);
void medea_threads_take(medea_scanner *scanner, const medea_event *event);

/** Charges the time up to `time_ns` to the innermost visit, if workers are idle. */
void medea_threads_count_idle(medea_scanner *scanner, int64_t time_ns);

#endif
