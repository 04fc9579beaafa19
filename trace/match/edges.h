/* The edge: this call could not end before that call began. It is what every matcher yields, and
 * what the wait states, the critical path, delay costs, clock correction and replay read. */
#ifndef MEDEA_TRACE_MATCH_EDGES_H
#define MEDEA_TRACE_MATCH_EDGES_H
#include "base/event.h"

#define MEDEA_NEVER INT64_MIN

/** An item of some location's array; both are MEDEA_NONE for no item. */
typedef struct {
    uint32_t location, index;
} medea_ref;

#define MEDEA_NO_REF ((medea_ref){MEDEA_NONE, MEDEA_NONE})

/** The order of calls that take no time and happen at the same instant. */
typedef enum {
    MEDEA_TURN_RELEASE,
    MEDEA_TURN_BARRIER,
    MEDEA_TURN_TEAM_LEAVE,
    MEDEA_TURN_JOIN,
    MEDEA_TURN_VISIT,
    MEDEA_TURN_FORK,
    MEDEA_TURN_TEAM_ENTER,
    MEDEA_TURN_ACQUIRE
} medea_turn;

/** An end of an edge: a visit, a part of one, a gap between visits, or an instant. Several edges
 * may share a call, as in MPI_Waitall. */
typedef struct {
    int64_t enter_ns, leave_ns;
    uint32_t callpath;   /* MEDEA_NONE outside every visit */
    uint8_t turn;        /* medea_turn */
    bool can_wait;       /* not so a poll, unless it is part of a wait */
    bool is_blind;       /* it can block, and the trace does not show all its partners */
    bool is_shared : 1;  /* another rank of medea-mpi has a copy */
    bool only_spins : 1; /* a failed poll, all of it a wait for what a later call needs */
} medea_block_call;

/** Each has a row in medea_edge_kinds. */
typedef enum {
    MEDEA_EDGE_MESSAGE,   /* a receive needs its send */
    MEDEA_EDGE_HANDSHAKE, /* a send needs its posted receive */
    MEDEA_EDGE_DELIVERY,  /* and then stays for the transfer */
    MEDEA_EDGE_POSTED,    /* which begins only once the receive is posted */
    MEDEA_EDGE_BUFFER,    /* no cause: data is handed over, at a cost that depends on the network */
    MEDEA_EDGE_BARRIER,
    MEDEA_EDGE_ALL_TO_ALL,
    MEDEA_EDGE_ONE_TO_ALL,
    MEDEA_EDGE_ALL_TO_ONE,
    MEDEA_EDGE_SCAN,
    MEDEA_EDGE_FINALIZE,
    MEDEA_EDGE_CREATION,
    MEDEA_EDGE_FENCE,
    MEDEA_EDGE_FILE,
    MEDEA_EDGE_NEIGHBOUR,
    MEDEA_EDGE_POST,     /* an origin needs its target's MPI_Win_post */
    MEDEA_EDGE_COMPLETE, /* a target needs its origins' MPI_Win_complete */
    MEDEA_EDGE_WINDOW_LOCK,
    MEDEA_EDGE_PROGRESS,  /* an origin needs its target to be in MPI */
    MEDEA_EDGE_LATECOMER, /* a collective's member needs no one, yet stayed until the last came */
    MEDEA_EDGE_TEAM_BARRIER,
    MEDEA_EDGE_LOCK,
    MEDEA_EDGE_CRITICAL,
    MEDEA_EDGE_MUTEX,
    MEDEA_EDGE_ORDERED,
    MEDEA_EDGE_DOACROSS,
    MEDEA_EDGE_TASK_START, /* a task starts once it is made, and its predecessors have ended */
    /* The next five hold a gap, in which a thread has no task to run. */
    MEDEA_EDGE_TASKWAIT,
    MEDEA_EDGE_TASK_DEPENDENCE,
    MEDEA_EDGE_RUNNING_TASK, /* in a barrier that the whole team has reached */
    MEDEA_EDGE_BARRIER_GAP,  /* in one that it has not */
    MEDEA_EDGE_IMPLICIT_BARRIER_GAP,
    MEDEA_EDGE_THREAD_START, /* a thread starts, or joins a team, when its master says so */
    MEDEA_EDGE_TEAM_END,     /* the master goes on when its workers are done */
    MEDEA_EDGE_LAUNCH,       /* an activity starts after its launch */
    MEDEA_EDGE_STREAM_WAIT,  /* and after those that its stream waits for */
    MEDEA_EDGE_LAUNCH_TURN,  /* threads that share a stream launch in the same order */
    MEDEA_EDGE_DEVICE_SYNC,  /* a host needs an activity to end */
    MEDEA_EDGE_DEVICE_COLLECTIVE,
    MEDEA_EDGE_PRESUMED_JOIN,
    MEDEA_EDGE_PRESUMED_MESSAGE,
    MEDEA_EDGE_KIND_COUNT
} medea_edge_kind;

/** What an edge costs in a replay, once its cause has begun. */
typedef enum {
    MEDEA_NEED_MESSAGE,
    MEDEA_NEED_HANDSHAKE,
    MEDEA_NEED_DELIVERY,
    MEDEA_NEED_BUFFER,
    MEDEA_NEED_COLLECTIVE, /* this and the next two name a gathering */
    MEDEA_NEED_MPI_BARRIER,
    MEDEA_NEED_TEAM,
    MEDEA_NEED_LOCK, /* this and the last cost nothing */
    MEDEA_NEED_OTHER
} medea_need_kind;

/** What the time is from a call's enter until its cause begins. */
typedef enum {
    MEDEA_HOLD_WAITING, /* if a pattern says so; then the account and the causes have it */
    MEDEA_HOLD_IDLE,    /* nothing to do: the critical path follows it, but it is no waiting */
    MEDEA_HOLD_PRESUMED /* suggested by the times alone: followed too, and it stays unknown */
} medea_hold;

typedef struct {
    const char *name; /* in the SQL table `edges` */
    medea_need_kind need;
    medea_hold hold;
    medea_turn turn, cause_turn; /* of the calls that medea_edge_between makes */
} medea_edge_type;

extern const medea_edge_type medea_edge_kinds[MEDEA_EDGE_KIND_COUNT];

typedef struct {
    uint32_t call;   /* of the location that has the edge */
    medea_ref cause; /* a call */
    /* If `giver_count` is above 0, the call needs so many of a gathering's first givers, and the
     * cause is the last of them to begin. */
    uint32_t gathering, giver_count;
    float bytes;   /* NaN if unknown */
    uint8_t kind;  /* medea_edge_kind */
    bool is_loose; /* it explains waiting, but the call could have ended without its cause */
} medea_edge;

typedef struct {
    medea_edge *items;
    size_t count, capacity;
} medea_edges;

/** Calls that others need all of, as in a collective or a barrier. */
typedef struct {
    size_t first_giver;
    uint32_t giver_count, member_count;
    medea_operation operation;
    bool is_sparse; /* a member may exchange data with only some of the others */
} medea_gathering;

/** Adds an unset edge, and yields it; NULL if memory runs out. */
static inline medea_edge *medea_edges_add(medea_edges *edges)
{
    return medea_reserve(edges->items, edges->capacity, edges->count + 1)
               ? &edges->items[edges->count++]
               : NULL;
}

static inline bool medea_edges_append(medea_edges *edges, const medea_edge *edge)
{
    medea_edge *added = medea_edges_add(edges);
    if (added)
        *added = *edge;
    return added != NULL;
}

#endif
