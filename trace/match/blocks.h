/* A trace's events, matched: its building blocks, such as messages, collectives, OpenMP barriers,
 * lock handoffs and parallel regions, and the edges between its calls. About 15 bytes an event.
 *
 * Each location's blocks are in the order in which it started them. Whatever the trace does not
 * tell is MEDEA_NONE, or MEDEA_NEVER for a time. */
#ifndef MEDEA_TRACE_MATCH_BLOCKS_H
#define MEDEA_TRACE_MATCH_BLOCKS_H
#include "trace/match/edges.h"
#include "trace/regions/regions.h"
#include "trace/walk/walk.h"

enum { MEDEA_LOCATION_BITS = 26 };

typedef enum {
    MEDEA_OVERTOOK_NONE,
    MEDEA_OVERTOOK_SAME_SOURCE,
    MEDEA_OVERTOOK_OTHER_SOURCE
} medea_overtaking;

/** What many of a location's messages have in common. */
typedef struct {
    uint64_t bytes; /* of a send */
    uint32_t peer;  /* a process; MEDEA_NONE in a receive that never completes */
    uint32_t communicator, tag;
} medea_envelope;

/** A send or a receive, at the location that started or posted it. */
typedef struct {
    int64_t time_ns;     /* of the event: when the send started, or the receive was done */
    uint32_t envelope;   /* of this location */
    uint32_t start_call; /* likewise */
    uint32_t end_call;   /* of `end_location`; the same call if it blocks */
    unsigned end_location : MEDEA_LOCATION_BITS;
    unsigned cancelled : 1;
    /* Of the last-sent message of a receiving call: does a later call get one sent before it? */
    unsigned overtook : 2;
    unsigned rendezvous : 1;  /* of a send: it could not end before its receive was posted */
    unsigned is_early : 1;    /* of a send: by the clocks, it was received before it started */
    unsigned posted_late : 1; /* of a send: that happened during the call that ends it */
    medea_ref partner;        /* among the peer's receives or sends */
} medea_message_end;

/** One location's part in a collective operation. MPI_Finalize counts as one. */
typedef struct {
    int64_t start_ns, end_ns; /* the enter of `start_call`; the leave of `end_call` */
    uint64_t bytes_sent, bytes_received;
    uint32_t start_call, end_call, end_location; /* as in a message end */
    uint32_t communicator; /* MEDEA_NONE: not recorded, and taken to be all ranks */
    uint32_t root;         /* a process */
    uint32_t meeting;      /* in `collectives`; MEDEA_NONE if it cannot be matched */
    medea_ref awaited;     /* the last to start of the members that this one needs; maybe itself */
    uint8_t operation;     /* medea_operation */
    uint8_t shape;         /* medea_shape */
    bool is_sparse;        /* it may need only some of the others */
    bool gives, needs;     /* others need its start; its end needs the start of others */
} medea_collective;

/** A failed poll that names its request. */
typedef struct {
    medea_ref block; /* a send, receive or collective; none if the poll names several */
    uint32_t call;
    uint8_t opener; /* the kind of event that started the block */
} medea_test;

/** One thread's visit to an OpenMP barrier. */
typedef struct {
    int64_t task_ns;    /* spent running tasks inside it */
    int64_t arrival_ns; /* when it had done the last of them */
    uint32_t call, team;
    uint32_t meeting;    /* in `barriers` */
    uint32_t task_count; /* that start inside it; the task matcher then explains its waiting */
    bool implicit;
} medea_barrier;

typedef enum {
    MEDEA_LOCK_OPENMP,
    MEDEA_LOCK_CRITICAL,
    MEDEA_LOCK_MUTEX,
    MEDEA_LOCK_ORDERED
} medea_lock_kind;

/** One acquisition of a lock. */
typedef struct {
    int64_t acquired_ns, released_ns;
    uint64_t sequence;
    uint32_t call, lock;
    medea_ref previous; /* the acquisition before it */
    medea_lock_kind kind;
} medea_handoff;

/** One thread's part in a parallel region. */
typedef struct {
    int64_t fork_ns, enter_ns, leave_ns, join_ns; /* the fork and the join are the master's */
    uint32_t callpath, team;
    uint32_t master;  /* a location */
    uint32_t meeting; /* in `parallels` */
} medea_parallel;

/** All the time that a worker thread had no team while its master was in one call path. */
typedef struct {
    int64_t first_ns, last_ns, idle_ns;
    uint32_t callpath, master;
} medea_idling;

typedef struct {
    medea_block_call *calls;
    uint32_t *origins; /* where another rank keeps the location: each call's index there */
    medea_message_end *sends, *receives;
    medea_envelope *envelopes;
    size_t envelope_count, envelope_capacity;
    medea_collective *collectives;
    medea_test *tests;
    size_t test_count, test_capacity;
    medea_barrier *barriers;
    medea_handoff *handoffs;
    medea_parallel *parallels;
    medea_idling *idlings;
    medea_ref *unreceived;  /* at a master thread: sends to its process without a known receive */
    uint32_t *silent_calls; /* that can block, and hold no event that a matcher takes */
    medea_edges edges;      /* but for those of messages; medea_edges_list gives all */
    size_t call_capacity, silent_count;
    size_t call_count, send_count, receive_count, collective_count, barrier_count, handoff_count,
        parallel_count, idling_count, unreceived_count;
    bool shares_requests; /* it ends something that another thread started */
} medea_location_blocks;

/** One instance of a collective, barrier or parallel region, over the members that are known. */
typedef struct {
    int64_t first_enter_ns, last_enter_ns, first_leave_ns;
    medea_ref last;         /* the member of last_enter_ns; with byte counts, the last that sends */
    medea_ref root;         /* of a rooted collective; the master of a parallel region */
    medea_ref first_sender; /* of a collective towards a root, the root aside */
    uint32_t first_member, member_count;
    uint32_t whole_count; /* in a divided run, whose member_count is of those at hand; else 0 */
    uint32_t number;      /* counts from 0 in each communicator or team */
    bool complete;        /* every member is in the trace */
    bool binding; /* no member that needs can end before all that give have started; in a scan,
                     before the one that it awaits */
} medea_meeting;

typedef struct {
    medea_meeting *items;
    size_t count;
    medea_ref *members; /* those of a meeting follow each other, by process; of a scan, by rank */
} medea_meetings;

/** The kinds of evidence that a pattern may need: each medea_shape, then these. */
typedef enum {
    MEDEA_EVIDENCE_MESSAGES = MEDEA_SHAPE_COUNT,
    MEDEA_EVIDENCE_SEND_COMPLETIONS,
    MEDEA_EVIDENCE_EPOCHS,
    MEDEA_EVIDENCE_WINDOW_LOCKS,
    MEDEA_EVIDENCE_WINDOW_ACCESSES,
    MEDEA_EVIDENCE_BARRIERS,
    MEDEA_EVIDENCE_LOCKS,
    MEDEA_EVIDENCE_TEAMS,
    MEDEA_EVIDENCE_DEVICE_WAITS,
    MEDEA_EVIDENCE_DEVICE_COLLECTIVES,
    MEDEA_EVIDENCE_COUNT
} medea_evidence;

typedef struct {
    uint64_t known, unknown; /* cases with all their partners, and without */
} medea_coverage;

/** Counts over the window. They are all that is left of blocks that have been emptied. */
typedef struct {
    uint64_t communicating; /* locations with a message or a collective */
    uint64_t team_count;    /* of parallel regions */
    uint64_t message_count, message_bytes, unsized_messages; /* sent */
    uint64_t unmatched_sends, unmatched_receives;
    uint64_t unfinished_receives;               /* posted, but neither completed nor cancelled */
    uint64_t assumed_collectives;               /* matched by their order alone */
    uint64_t early_messages, early_collectives; /* that end before they start */
    uint64_t crossing_clues;                    /* of matchers that cross ranks */
    medea_coverage coverage[MEDEA_EVIDENCE_COUNT];
} medea_stock;

/** Of a region that communicates or can block. */
typedef struct {
    uint64_t silent_visits;   /* that do not tell with whom */
    uint64_t recorded_visits; /* above 0 if some do */
} medea_region_use;

typedef struct {
    const medea_run *run;             /* the whole of it */
    const medea_window *window;       /* or NULL */
    medea_location_blocks *locations; /* one for each of the run's */
    medea_meetings collectives, barriers, parallels;
    struct medea_device_work *devices; /* NULL without streams */
    medea_gathering *gatherings;
    medea_ref *givers; /* calls */
    size_t gathering_count, gathering_capacity, giver_count, giver_capacity;

    uint32_t *by_process, *process_start; /* see medea_run_by_process */
    const medea_role *roles;              /* by region, as are the uses */
    medea_region_use *uses;
    struct medea_clues *clues; /* by matcher and location, until it has run */
    size_t first_wanting;      /* the first matcher that wants visits */

    bool has_mpi, has_openmp;
    bool failed; /* memory ran out in a matcher */
    medea_stock stock;
    medea_pool pool;
} medea_blocks;

/** Matches the events of `run`, which it borrows, in threads. Gaps in the trace are no error. */
MEDEA_MUST_USE medea_status medea_blocks_create(medea_store *store, const medea_run *run,
                                                medea_blocks **out, medea_error *err);
void medea_blocks_destroy(medea_blocks *blocks);

/** Only finds the blocks, and pairs none. Destroy `*out` whatever the outcome. */
MEDEA_MUST_USE medea_status medea_blocks_scan(medea_store *store, const medea_run *run,
                                              medea_blocks **out, medea_error *err);

/* The same in steps, to share the pass over the events: begin, walk with the scanner, and match.
 * Destroy `*out` whatever the outcome. */
MEDEA_MUST_USE medea_status medea_blocks_begin(const medea_run *run, const medea_regions *regions,
                                               medea_blocks **out, medea_error *err);
medea_consumer medea_blocks_scanner(medea_blocks *blocks);
MEDEA_MUST_USE medea_status medea_blocks_match(medea_blocks *blocks, medea_error *err);

/* What matching does once messages and collectives are paired. False if memory runs out. */
bool medea_blocks_link(medea_blocks *blocks);
void medea_blocks_settle(medea_blocks *blocks);

/** Frees the blocks and edges, and keeps the stock, the roles and the order of the locations. */
void medea_blocks_empty(medea_blocks *blocks);

/** Why the order of the trace's communication is not known well enough to replay it, as a clause;
 * NULL if it is. */
const char *medea_blocks_blind_spot(const medea_blocks *blocks);

#define MEDEA_ALL_EDGES UINT64_MAX

/** Replaces the items of `out` with a location's edges, in no order. `kinds` has a bit for each
 * medea_edge_kind that is wanted. False if memory runs out. */
bool medea_edges_list(const medea_blocks *blocks, uint32_t location, uint64_t kinds,
                      medea_edges *out);

/** That of a call's region; one with no traits outside every visit. */
static inline const medea_role *medea_call_role(const medea_blocks *blocks,
                                                const medea_block_call *call)
{
    static const medea_role none = {0};
    return call->callpath == MEDEA_NONE
               ? &none
               : &blocks->roles[blocks->run->callpaths[call->callpath].region];
}

/** The locations that may have started a message or collective that ends at `*location`. */
static inline const uint32_t *medea_blocks_starters(const medea_blocks *blocks,
                                                    const uint32_t *location, size_t *count)
{
    const uint32_t *start = &blocks->process_start[blocks->run->locations[*location].process];
    const bool shares = blocks->locations[*location].shares_requests;
    *count = shares ? start[1] - start[0] : 1;
    return shares ? &blocks->by_process[start[0]] : location;
}

/** Whether a location is a further thread of its process that is never in a team. */
static inline bool medea_is_teamless_thread(const medea_blocks *blocks, uint32_t location)
{
    const medea_location *at = &blocks->run->locations[location];
    return at->kind == MEDEA_LOCATION_THREAD && at->thread > 0 && at->event_count > 0 &&
           blocks->locations[location].parallel_count == 0;
}

/** The call at `index` of `location`; NULL for MEDEA_NONE. */
static inline const medea_block_call *medea_blocks_call(const medea_blocks *blocks,
                                                        uint32_t location, uint32_t index)
{
    return index == MEDEA_NONE ? NULL : &blocks->locations[location].calls[index];
}

/** The item of a location's array, such as `sends`, that `ref` names. */
#define medea_blocks_at(blocks, array, ref)                                                        \
    (&(blocks)->locations[(ref).location].array[(ref).index])

/** That of an end which `location` started. */
static inline const medea_envelope *medea_envelope_of(const medea_blocks *blocks, uint32_t location,
                                                      const medea_message_end *end)
{
    return &blocks->locations[location].envelopes[end->envelope];
}

/** Asks the cache for the other end of a later one of `count` ends. Once that is there, it asks for
 * the call that started it, if `with_call`. Unless it is inlined, gcc finds that it has no effect
 * and drops it. */
__attribute__((always_inline)) static inline void
medea_partners_prefetch(const medea_blocks *blocks, const medea_message_end *ends, size_t count,
                        size_t index, bool are_sends, bool with_call)
{
    for (size_t stage = 0; stage <= with_call; stage++) {
        const size_t later = index + (2 - stage) * MEDEA_LOOKAHEAD;
        const medea_ref ref = later < count ? ends[later].partner : MEDEA_NO_REF;
        if (ref.index == MEDEA_NONE)
            continue;
        const medea_location_blocks *at = &blocks->locations[ref.location];
        const medea_message_end *partner = &(are_sends ? at->receives : at->sends)[ref.index];
        if (stage == 0)
            __builtin_prefetch(partner);
        else if (partner->start_call != MEDEA_NONE)
            __builtin_prefetch(&at->calls[partner->start_call]);
    }
}

/** When the member `ref` started its collective. */
static inline int64_t medea_collective_start_ns(const medea_blocks *blocks, medea_ref ref)
{
    return medea_blocks_at(blocks, collectives, ref)->start_ns;
}

/** The master thread of `process`, or MEDEA_NONE. */
static inline uint32_t medea_blocks_master(const medea_blocks *blocks, uint32_t process)
{
    if (process >= blocks->run->process_count ||
        blocks->process_start[process] == blocks->process_start[process + 1])
        return MEDEA_NONE;
    return blocks->by_process[blocks->process_start[process]];
}

#endif
