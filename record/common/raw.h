/*
 * The raw logs: what a measured program leaves in DIR/raw, and medea-record turns into OTF2.
 *
 *   raw/run                        notes by medea-record, as plain NUL-terminated texts
 *   raw/filter                     the rules of --filter, as in common/rules.h
 *   raw/profile                    asks for profiles, and holds the budget in millionths, or 0
 *   raw/no-openmp                  asks that OpenMP be left unrecorded
 *   raw/forked                     says that a forked copy of a process had events, which are lost
 *   raw/journal                    asks instrumented code for its lines of common/journal.h
 *   raw/process-XXXXXX/notes       a log of notes about one process
 *   raw/process-XXXXXX/thread-N    a log of one thread's events; 0 is the main thread
 *   raw/sampling, raw/samples-KEY  as in common/samples.h
 *
 * A log is a header, a buffer and everything flushed so far. The program has the first two mapped,
 * so the file is complete at every instant and no death of the program loses an event.
 *
 * A note is a keyword, numbers in decimal and perhaps a text, separated by single spaces:
 *
 *   host TEXT | boot TEXT | program TEXT | command TEXT | warning TEXT | parameter NAME=VALUE
 *   remark TEXT                       a warning for the trace's readers only; nothing went wrong
 *   clock TICKS STEADY_NS WALL_NS     one reading of the clocks; event times count from the first
 *   offset STEADY_NS REFERENCE_NS     the same instant on this host and on the host of rank 0
 *   rank JOB RANK SIZE | finalized | exit | probe_cost PICOSECONDS | call_cost PICOSECONDS
 *   module BIAS START END MTIME_NS PATH  loaded code; the first three are tagged (probe/code.h)
 *   samples KEY
 *   name ID TEXT                      of a user's region or counter
 *   probe ID KIND LINE NAME<tab>FUNCTION<tab>FILE     of instrumented source
 *   source_cost PICOSECONDS | count_cost PICOSECONDS | skip_cost PICOSECONDS
 *   off KIND WORD                     the probe of that enter event has switched itself off
 *   comm ID PARENT MEMBERS [/ MEMBERS]  runs of world ranks, each FIRST COUNT STRIDE
 *   comm_name ID TEXT | file ID COMM PATH | window ID COMM | group ID MEMBERS
 *   version N | signalled TICKS | killed SIGNAL     only in raw/run
 */
#ifndef MEDEA_RECORD_RAW_H
#define MEDEA_RECORD_RAW_H
#include "record/common/clock.h"
#include <stdint.h>

#define MEDEA_RAW_VARIABLE "MEDEA_RECORD_DIR"
#define MEDEA_RAW_NO_OPENMP "no-openmp"
#define MEDEA_RAW_FORKED "forked"
#define MEDEA_RAW_MAGIC UINT64_C(0x776172616564656d) /* "medearaw" */
/* Version 2 only adds kinds of events and notes, so both are read alike. */
enum { MEDEA_RAW_VERSION = 2, MEDEA_RAW_HEADER_BYTES = 4096 };

typedef struct {
    uint64_t magic, version, buffer_bytes;
    uint64_t total_bytes;   /* of whole records; those beyond flushed_bytes are in the buffer */
    uint64_t flushed_bytes; /* behind the buffer */
    uint64_t flush_ticks;
    uint64_t stop_errno; /* why the log ends early, or 0 */
    uint64_t thread_ended;
    medea_clock_sample latest;
} medea_raw_header;

/* An event is a head word and the words listed here. "a|b" is one word, made by medea_raw_pair. */
typedef enum {
    MEDEA_RAW_ENTER_FUNCTION = 1, /* address */
    MEDEA_RAW_ENTER_MPI,          /* medea_mpi_function, call site */
    MEDEA_RAW_ENTER_OPENMP,       /* medea_construct, call site */
    MEDEA_RAW_ENTER_NAMED,        /* name, call site */
    MEDEA_RAW_ENTER_ITERATION,    /* name, number, call site */
    MEDEA_RAW_LEAVE,
    MEDEA_RAW_POLLS,          /* medea_mpi_function, call site, ticks, count, request, its handle */
    MEDEA_RAW_COUNTER,        /* name, the bits of a double */
    MEDEA_RAW_SWITCH,         /* 0 paused, 1 resumed */
    MEDEA_RAW_SEND,           /* communicator, peer|tag, bytes, request if non-blocking */
    MEDEA_RAW_RECEIVE,        /* the same */
    MEDEA_RAW_SEND_COMPLETE,  /* request */
    MEDEA_RAW_RECEIVE_POSTED, /* request */
    MEDEA_RAW_CANCELLED,      /* request */
    MEDEA_RAW_COLLECTIVE_BEGIN, /* request if non-blocking */
    MEDEA_RAW_COLLECTIVE_END,   /* communicator, operation|root, sent, received, request, sources */
    MEDEA_RAW_FILE_OPEN,        /* file, access mode|creation flags */
    MEDEA_RAW_FILE_CLOSE,       /* file */
    MEDEA_RAW_IO_BEGIN,         /* file, mode|flags, bytes, request */
    MEDEA_RAW_IO_COMPLETE,      /* file, bytes, request, mode|flags */
    MEDEA_RAW_FORK,             /* threads requested */
    MEDEA_RAW_JOIN,
    MEDEA_RAW_TEAM_BEGIN,    /* the fork's number in the process, index in the team */
    MEDEA_RAW_TEAM_END,      /* the same */
    MEDEA_RAW_ACQUIRE,       /* lock */
    MEDEA_RAW_RELEASING,     /* lock; sets the time of the events of its release, which have 0 */
    MEDEA_RAW_RELEASE,       /* lock */
    MEDEA_RAW_TASK_CREATE,   /* creating thread|generation */
    MEDEA_RAW_TASK_SWITCH,   /* the same */
    MEDEA_RAW_TASK_COMPLETE, /* the same */
    MEDEA_RAW_ENTER_PROBE,   /* probe */
    /* A profile's log has only these, and its first TEAM_BEGIN. */
    MEDEA_RAW_NODE,   /* parent, the kind of event that enters it, and that event's two words */
    MEDEA_RAW_VISITS, /* node, visits, exclusive ticks */
    MEDEA_RAW_VALUE,  /* node, medea_value_kind, value */
    MEDEA_RAW_MARK,   /* medea_mark_kind, node, number, ticks spent on the slice before */
    /* A trace has these too. */
    MEDEA_RAW_PROBED,        /* communicator, peer|tag, bytes: the message that a probe found */
    MEDEA_RAW_FILE_MEETING,  /* file: the call is collective, and moves no data */
    MEDEA_RAW_WINDOW,        /* medea_window_step, window, and the step's words */
    MEDEA_RAW_UNWIND,        /* how many regions stay open after a jump */
    MEDEA_RAW_TASK_DEPEND,   /* address or handle, medea_dependence */
    MEDEA_RAW_DOACROSS_POST, /* a hash of the loop and the iteration */
    MEDEA_RAW_DOACROSS_WAIT, /* the same, when the wait is over */
    MEDEA_RAW_KIND_END
} medea_raw_kind;

typedef enum {
    MEDEA_DEPEND_IN, /* these two are of the open taskwait, or else of the task just created */
    MEDEA_DEPEND_OUT,
    MEDEA_DEPEND_DETACH,
    MEDEA_DEPEND_FULFIL,
    MEDEA_DEPEND_SOURCE, /* these two have events of their own */
    MEDEA_DEPEND_SINK
} medea_dependence;

/* A target is a rank of the window, or UINT32_MAX for all. */
typedef enum {
    MEDEA_WINDOW_COLLECTIVE, /* one of the next three begins */
    MEDEA_WINDOW_CREATED,
    MEDEA_WINDOW_FENCED,
    MEDEA_WINDOW_FREED,
    MEDEA_WINDOW_EPOCH_OPENED,    /* group */
    MEDEA_WINDOW_ACCESS_CLOSED,   /* group */
    MEDEA_WINDOW_EXPOSURE_CLOSED, /* group */
    MEDEA_WINDOW_LOCKED,          /* target, 1 if exclusive */
    MEDEA_WINDOW_UNLOCKED,        /* target */
    MEDEA_WINDOW_FLUSHED,         /* target */
    MEDEA_WINDOW_PUT,             /* target, bytes sent, bytes received, request if it has one */
    MEDEA_WINDOW_GET,             /* the same */
    MEDEA_WINDOW_ATOMIC,          /* the same, and an OTF2_RmaAtomicType */
    MEDEA_WINDOW_DONE             /* request */
} medea_window_step;

/*
 * A profile's log is a row of slices: what each node of the call tree has gained since the slice
 * before, and then a mark that says why the cut is there. Nodes are numbered as they are defined,
 * from 1; node 0 is the thread itself.
 */
typedef enum {
    MEDEA_VALUE_VISITS,
    MEDEA_VALUE_TICKS,
    MEDEA_VALUE_SKIPPED, /* calls of hooks that the filter drops */
    MEDEA_VALUE_TRIPS,
    MEDEA_VALUE_TAKEN,
    MEDEA_VALUE_MESSAGES_SENT,
    MEDEA_VALUE_MESSAGES_RECEIVED,
    MEDEA_VALUE_BYTES_SENT,
    MEDEA_VALUE_BYTES_RECEIVED,
    MEDEA_VALUE_BYTES_WRITTEN,
    MEDEA_VALUE_BYTES_READ,
    MEDEA_VALUE_PEAK, /* of a user's counter: the bits of a double */
    MEDEA_VALUE_COUNT
} medea_value_kind;

typedef enum {
    MEDEA_MARK_PLAIN,     /* number: the time of the main thread's latest other mark */
    MEDEA_MARK_BEGIN,     /* of an iteration that the user marked; number: the user's */
    MEDEA_MARK_END,       /* of that */
    MEDEA_MARK_TURN,      /* a node that may be the main loop begins a turn; number: from 0 */
    MEDEA_MARK_LEFT,      /* such a loop is over, or the first visit of any other such node */
    MEDEA_MARK_WITHDRAWN, /* it has no more marks; number: a node in step with it, or 0 */
    MEDEA_MARK_LAST       /* the thread has ended */
} medea_mark_kind;

/* The head word: ticks since the process began, the count of words that follow, and the kind. */
enum { MEDEA_RAW_KIND_BITS = 6, MEDEA_RAW_TIME_SHIFT = 9, MEDEA_RAW_MAX_WORDS = 7 };

static inline uint64_t medea_raw_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* X(identifier, name, OTF2 role). Names that start with "!$omp" get their place in the source. */
#define MEDEA_CONSTRUCTS(X)                                                                        \
    X(PARALLEL, "!$omp parallel", PARALLEL)                                                        \
    X(LOOP, "!$omp for", LOOP)                                                                     \
    X(SECTIONS, "!$omp sections", SECTIONS)                                                        \
    X(SINGLE, "!$omp single", SINGLE)                                                              \
    X(WORKSHARE, "!$omp workshare", WORKSHARE)                                                     \
    X(TASKLOOP, "!$omp taskloop", LOOP)                                                            \
    X(MASTER, "!$omp master", MASTER)                                                              \
    X(BARRIER, "!$omp barrier", BARRIER)                                                           \
    X(IMPLICIT_BARRIER, "!$omp implicit barrier", IMPLICIT_BARRIER)                                \
    X(CRITICAL, "!$omp critical", CRITICAL)                                                        \
    X(CRITICAL_BLOCK, "!$omp critical sblock", CRITICAL_SBLOCK)                                    \
    X(ORDERED, "!$omp ordered", ORDERED)                                                           \
    X(ORDERED_BLOCK, "!$omp ordered sblock", ORDERED_SBLOCK)                                       \
    X(TASK, "!$omp task", TASK)                                                                    \
    X(TASKWAIT, "!$omp taskwait", TASK_WAIT)                                                       \
    X(TASKGROUP, "!$omp taskgroup", TASK_WAIT)                                                     \
    X(SET_LOCK, "omp_set_lock", WRAPPER)                                                           \
    X(UNSET_LOCK, "omp_unset_lock", WRAPPER)                                                       \
    X(SET_NEST_LOCK, "omp_set_nest_lock", WRAPPER)                                                 \
    X(UNSET_NEST_LOCK, "omp_unset_nest_lock", WRAPPER)                                             \
    X(DOACROSS, "!$omp doacross", ORDERED)

#define MEDEA_CONSTRUCT_ID(identifier, name, role) MEDEA_OMP_##identifier,
typedef enum { MEDEA_CONSTRUCTS(MEDEA_CONSTRUCT_ID) MEDEA_CONSTRUCT_COUNT } medea_construct;

#endif
