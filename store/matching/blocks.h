/* The building blocks of a trace: its events matched into messages, collectives, OpenMP barriers,
 * lock handoffs and parallel regions. One pass over the events; about 25 bytes an event in memory.
 *
 * Each location's blocks are in the order in which it started them. Whatever the trace does not
 * tell is MEDEA_NONE, or MEDEA_NEVER for a time. */
#ifndef MEDEA_STORE_MATCHING_BLOCKS_H
#define MEDEA_STORE_MATCHING_BLOCKS_H
#include "store/matching/roles.h"
#include "store/store.h"

#define MEDEA_NEVER INT64_MIN

/** An item of some location's array; both are MEDEA_NONE for no item. */
typedef struct {
    uint32_t location, index;
} medea_ref;

#define MEDEA_NO_REF ((medea_ref){MEDEA_NONE, MEDEA_NONE})

/** A visit in which a block starts or ends. An event outside any fitting visit has a call of no
 * length. Several blocks may share a call, as in MPI_Waitall. */
typedef struct {
    int64_t enter_ns, leave_ns;
    uint32_t callpath; /* MEDEA_NONE outside every visit */
    bool can_wait;     /* not so MPI_Test and its like */
} medea_block_call;

typedef enum {
    MEDEA_OVERTOOK_NONE,
    MEDEA_OVERTOOK_SAME_SOURCE,
    MEDEA_OVERTOOK_OTHER_SOURCE
} medea_overtaking;

/** A send or a receive, at the location that started or posted it. */
typedef struct {
    int64_t time_ns; /* of the event: when the send started, or the receive was done */
    uint64_t bytes;
    uint32_t start_call; /* of this location */
    uint32_t end_call;   /* of `end_location`; the same call if it blocks */
    unsigned end_location : 29;
    unsigned cancelled : 1;
    /* Of the last-sent message of a receiving call: does a later call get one sent before it? */
    unsigned overtook : 2;
    uint32_t peer; /* a process; MEDEA_NONE in a receive that never completes */
    uint32_t communicator, tag;
    medea_ref partner; /* among the peer's receives or sends */
} medea_message_end;

/** One location's part in a collective operation. MPI_Finalize counts as one. */
typedef struct {
    uint64_t bytes_sent, bytes_received;
    uint32_t start_call, end_call, end_location; /* as in a message end */
    uint32_t communicator; /* MEDEA_NONE: not recorded, and taken to be all ranks */
    uint32_t root;         /* a process */
    uint32_t meeting;      /* in `collectives`; MEDEA_NONE if it cannot be matched */
    medea_ref awaited;     /* the last to start of the members that this one needs; maybe itself */
    uint8_t operation;     /* medea_operation */
    uint8_t shape;         /* medea_shape */
    bool gives, needs;     /* others need its start; its end needs the start of others */
} medea_collective;

/** One thread's visit to an OpenMP barrier. */
typedef struct {
    int64_t task_ns; /* spent running tasks inside it */
    uint32_t call, team;
    uint32_t meeting; /* in `barriers` */
    bool implicit;
} medea_barrier;

typedef enum { MEDEA_LOCK_OPENMP, MEDEA_LOCK_CRITICAL, MEDEA_LOCK_MUTEX } medea_lock_kind;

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

/** In an origin: the call stands for all that give to one meeting on the keeper's rank, and the
 * other bits are the index of a member. */
#define MEDEA_PROXY (UINT32_C(1) << 31)

typedef struct {
    medea_block_call *calls;
    uint32_t *origins; /* where another rank keeps the location: each call's index there */
    medea_message_end *sends, *receives;
    medea_collective *collectives;
    medea_barrier *barriers;
    medea_handoff *handoffs;
    medea_parallel *parallels;
    medea_idling *idlings;
    medea_ref *unreceived; /* at a master thread: sends to its process without a known receive */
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
    MEDEA_EVIDENCE_BARRIERS,
    MEDEA_EVIDENCE_LOCKS,
    MEDEA_EVIDENCE_TEAMS,
    MEDEA_EVIDENCE_COUNT
} medea_evidence;

typedef struct {
    uint64_t known, unknown; /* cases with all their partners, and without */
} medea_coverage;

typedef struct {
    const medea_run *run;
    medea_location_blocks *locations; /* one for each of the run's */
    medea_meetings collectives, barriers, parallels;

    /* The locations of process p are by_process[process_start[p] .. process_start[p + 1]), its
     * master first. */
    uint32_t *by_process, *process_start;
    medea_role *roles; /* of each region */
    bool *unrecorded;  /* of each region: it communicates, but no visit of it says with whom */

    bool for_replay; /* see medea_blocks_match */
    bool has_mpi, has_openmp;
    uint64_t team_count;                   /* of parallel regions */
    uint64_t message_count, message_bytes; /* sent; the bytes may be MEDEA_UNKNOWN_BYTES */
    uint64_t unmatched_sends, unmatched_receives;
    uint64_t unfinished_receives; /* posted, but neither completed nor cancelled */
    uint64_t assumed_collectives; /* matched by their order alone */
    medea_coverage coverage[MEDEA_EVIDENCE_COUNT];
} medea_blocks;

/** Matches the events of `run`, which it borrows, in threads. Gaps in the trace are no error. */
MEDEA_MUST_USE medea_status medea_blocks_create(medea_store *store, const medea_run *run,
                                                medea_blocks **out, medea_error *err);

/** The same. In a divided run all ranks call either; the counts are then the whole run's, and the
 * blocks as in border/border.h. `for_replay` adds the proxies that a replay needs. */
MEDEA_MUST_USE medea_status medea_blocks_match(medea_store *store, const medea_run *run,
                                               bool for_replay, medea_blocks **out,
                                               medea_error *err);
void medea_blocks_destroy(medea_blocks *blocks);

/** Frees the blocks themselves, and keeps the counts, the roles and the order of the locations. */
void medea_blocks_empty(medea_blocks *blocks);

/** Orders a run's locations as in `by_process` and `process_start`. Free both, even after false. */
bool medea_run_by_process(const medea_run *run, uint32_t **locations, uint32_t **starts);

/** The call at `index` of `location`; NULL for MEDEA_NONE. */
static inline const medea_block_call *medea_blocks_call(const medea_blocks *blocks,
                                                        uint32_t location, uint32_t index)
{
    return index == MEDEA_NONE ? NULL : &blocks->locations[location].calls[index];
}

/** The item of a location's array, such as `sends`, that `ref` names. */
#define medea_blocks_at(blocks, array, ref)                                                        \
    (&(blocks)->locations[(ref).location].array[(ref).index])

/** When the member `ref` started its collective. */
static inline int64_t medea_collective_start_ns(const medea_blocks *blocks, medea_ref ref)
{
    const medea_location_blocks *at = &blocks->locations[ref.location];
    return at->calls[at->collectives[ref.index].start_call].enter_ns;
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
