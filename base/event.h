/* One event of one location, whatever monitor wrote it. */
#ifndef MEDEA_BASE_EVENT_H
#define MEDEA_BASE_EVENT_H
#include "base/map.h"

/* Stored in chunks by number: add kinds and operations at the end. Beside each kind stand the
 * fields that it uses; the others are 0. Events other than enter and leave belong to the innermost
 * open visit. */
typedef enum {
    MEDEA_EVENT_ENTER, /* region, site (0 for none) */
    MEDEA_EVENT_LEAVE, /* region (MEDEA_NONE: the innermost), extra_visits */

    /* `request` is MEDEA_NO_REQUEST in a blocking call, else local to the process and reusable. */
    MEDEA_EVENT_SEND,            /* communicator, peer, tag, bytes, request: the send starts */
    MEDEA_EVENT_SEND_COMPLETE,   /* request */
    MEDEA_EVENT_RECEIVE_POST,    /* request */
    MEDEA_EVENT_RECEIVE,         /* communicator, peer, tag, bytes, request: the receive is done */
    MEDEA_EVENT_CANCEL,          /* request */
    MEDEA_EVENT_COLLECTIVE_POST, /* request */
    /* operation, communicator, peer (the root, or MEDEA_NONE), bytes (sent), bytes_received,
     * request: the collective is done */
    MEDEA_EVENT_COLLECTIVE,

    MEDEA_EVENT_FORK,         /* team_size, as requested */
    MEDEA_EVENT_JOIN,         /* */
    MEDEA_EVENT_TEAM_BEGIN,   /* communicator: the team */
    MEDEA_EVENT_TEAM_END,     /* communicator */
    MEDEA_EVENT_LOCK_ACQUIRE, /* lock (local to the process), sequence (of its acquisitions) */
    MEDEA_EVENT_LOCK_RELEASE, /* lock, sequence */
    MEDEA_EVENT_TASK_CREATE,  /* communicator, task */
    MEDEA_EVENT_TASK_SWITCH,  /* communicator, task (0: the thread's implicit one) */
    MEDEA_EVENT_TASK_END,     /* communicator, task */

    /* Threads outside teams: communicator and sequence name the thread. */
    MEDEA_EVENT_THREAD_CREATE,
    MEDEA_EVENT_THREAD_BEGIN,
    MEDEA_EVENT_THREAD_END,
    MEDEA_EVENT_THREAD_WAIT,

    /* metric, value. A sample for an enter or leave comes just before it, at the same time. */
    MEDEA_EVENT_COUNTER,
    MEDEA_EVENT_IO,        /* bytes (written), bytes_received (read) */
    MEDEA_EVENT_ITERATION, /* sequence: the innermost open visit is that iteration */
    MEDEA_EVENT_PAUSE,     /* nothing is recorded until the next resume */
    MEDEA_EVENT_RESUME,

    /* Accelerators. A region's role (base/device_roles.h) says what a visit does, and these add
     * what the monitor knows beyond it. `request` names a host call within its process. Devices and
     * streams have the monitor's numbers. What is not known has all its bits set. */
    MEDEA_EVENT_LAUNCH, /* request: this call's, which activities and waits refer to */
    /* On a stream: request (the call that launched it), bytes; in a collective also communicator,
     * and member_count, that of the whole communicator */
    MEDEA_EVENT_ACTIVITY,
    /* device, awaited_stream, request: the call waits for what that stream had been given when the
     * call `request` was made, or else by now */
    MEDEA_EVENT_DEVICE_WAIT,
    MEDEA_EVENT_STREAM_WAIT, /* the same, but it is `stream` that waits, before its next activity */

    /* More of MPI. A window, and a file that ranks open together, is a communicator of its own. */
    MEDEA_EVENT_PROBE, /* communicator, peer, tag: the message found; no peer if there was none */
    MEDEA_EVENT_TEST,  /* request: a poll has found that it is not complete */
    /* communicator, peer: a rank that this process's neighbourhood collectives there receive from.
     * All are listed before a location's first such collective ends. */
    MEDEA_EVENT_NEIGHBOUR,
    /* communicator, peer: one for each rank in the group of an epoch that the call opens or closes;
     * one without a peer if the group is empty */
    MEDEA_EVENT_WINDOW_SYNC,
    /* In the next three, no peer means all ranks of the window. */
    MEDEA_EVENT_WINDOW_LOCK,   /* communicator, peer, tag (1: exclusive, 0: shared) */
    MEDEA_EVENT_WINDOW_UNLOCK, /* communicator, peer */
    /* communicator, peer, bytes (sent), bytes_received; no bytes if it completes earlier ones */
    MEDEA_EVENT_WINDOW_ACCESS,

    /* sequence (an address), tag (1: written, 0: read): a `depend` clause of the taskwait that is
     * open, or else of the task just created */
    MEDEA_EVENT_TASK_DEPEND,
    MEDEA_EVENT_DOACROSS, /* sequence (names a loop's iteration in the process), tag (as below) */
    MEDEA_EVENT_KIND_COUNT
} medea_event_kind;

enum { MEDEA_DOACROSS_WAITED, MEDEA_DOACROSS_POST };

typedef enum {
    MEDEA_OPERATION_OTHER,
    MEDEA_OPERATION_BARRIER,
    MEDEA_OPERATION_BCAST,
    MEDEA_OPERATION_SCATTER, /* the v and w forms count as the plain one */
    MEDEA_OPERATION_GATHER,
    MEDEA_OPERATION_REDUCE,
    MEDEA_OPERATION_ALLGATHER,
    MEDEA_OPERATION_ALLTOALL,
    MEDEA_OPERATION_ALLREDUCE,
    MEDEA_OPERATION_REDUCE_SCATTER,
    MEDEA_OPERATION_SCAN,
    MEDEA_OPERATION_EXSCAN,
    MEDEA_OPERATION_CREATE,  /* of a communicator or window; also MPI_Init */
    MEDEA_OPERATION_DESTROY, /* the same, and MPI_Finalize */
    MEDEA_OPERATION_FENCE,
    MEDEA_OPERATION_NEIGHBOURS, /* any neighbourhood collective */
    MEDEA_OPERATION_FILE,       /* any collective call of MPI-IO */
    MEDEA_OPERATION_COUNT
} medea_operation;

#define MEDEA_NO_REQUEST UINT64_MAX
#define MEDEA_UNKNOWN_BYTES UINT64_MAX

typedef struct {
    int64_t time_ns;
    uint8_t kind;      /* medea_event_kind */
    uint8_t operation; /* medea_operation */
    union {            /* indices into the run's definitions, but for the last three */
        uint32_t region, communicator, metric, lock, team_size, device;
    };
    union {
        uint32_t peer;     /* a process of the run, not a rank in the communicator */
        uint32_t callpath; /* of an enter or leave; set by the store, not by importers */
        uint32_t awaited_stream;
    };
    union {
        uint32_t tag, site, stream, member_count;
    };
    union {
        uint64_t bytes;
        int64_t extra_visits; /* calls beyond one that the visit stands for; -1: it resumes one */
    };
    union {
        uint64_t bytes_received;
        double value;
    };
    union {
        uint64_t request, sequence, task;
    };
} medea_event;

#endif
