/* The one table of regions: what kind of work each is, its paradigm, and whether and how it can
 * block. Nothing outside this folder tests a region's name. */
#ifndef MEDEA_TRACE_REGIONS_REGIONS_H
#define MEDEA_TRACE_REGIONS_REGIONS_H
#include "base/event.h"
#include "base/run.h"

typedef enum {
    MEDEA_COMPUTATION,
    MEDEA_SEND,
    MEDEA_RECEIVE,
    MEDEA_COLLECTIVE,
    MEDEA_EXCHANGE, /* other communication: Sendrecv, Wait, one-sided calls, device copies */
    MEDEA_SYNCHRONIZATION,
    MEDEA_IO,
    MEDEA_MANAGEMENT, /* the parallel runtime's own work, such as MPI_Init */
    MEDEA_ACTIVITY_COUNT
} medea_activity;

const char *medea_activity_name(medea_activity activity);

static inline bool medea_is_communication(medea_activity activity)
{
    return activity >= MEDEA_SEND && activity <= MEDEA_EXCHANGE;
}

/** Who needs whom in a collective operation. */
typedef enum {
    MEDEA_SHAPE_OTHER,
    MEDEA_SHAPE_BARRIER,
    MEDEA_SHAPE_ALL_TO_ALL,
    MEDEA_SHAPE_ONE_TO_ALL,
    MEDEA_SHAPE_ALL_TO_ONE,
    MEDEA_SHAPE_SCAN,
    MEDEA_SHAPE_FINALIZE,
    /* In the rest, MPI lets a member leave before the others have come. */
    MEDEA_SHAPE_CREATION, /* of a communicator or window, and the freeing of a window */
    MEDEA_SHAPE_FENCE,
    MEDEA_SHAPE_FILE,
    MEDEA_SHAPE_NEIGHBOURS,
    MEDEA_SHAPE_COUNT
} medea_shape;

/** Whether no member can leave before those that it needs have come, as clocks must agree. */
static inline bool medea_shape_binds(unsigned shape)
{
    return shape != MEDEA_SHAPE_OTHER && shape <= MEDEA_SHAPE_FINALIZE;
}

/** The calls that open and close a window's epochs with a group of ranks. */
typedef enum {
    MEDEA_EPOCH_NONE,
    MEDEA_EPOCH_START,
    MEDEA_EPOCH_COMPLETE,
    MEDEA_EPOCH_POST,
    MEDEA_EPOCH_WAIT,
    MEDEA_EPOCH_STEP_COUNT
} medea_epoch_step;

medea_shape medea_operation_shape(medea_operation operation);

/** In lower case: "allreduce"; "all_to_all". */
const char *medea_operation_word(medea_operation operation);
const char *medea_shape_word(medea_shape shape);

/** What a region is to a device, by the roles of base/device_roles.h. */
typedef enum {
    MEDEA_DEVICE_NONE,
    MEDEA_DEVICE_KERNEL,
    MEDEA_DEVICE_COPY,       /* or a fill */
    MEDEA_DEVICE_OTHER_CALL, /* of the runtime, as are all that follow */
    MEDEA_DEVICE_LAUNCH,
    MEDEA_DEVICE_COPY_LAUNCH,
    MEDEA_DEVICE_BLOCKING_COPY,
    MEDEA_DEVICE_EVENT_RECORD,
    MEDEA_DEVICE_STREAM_WAIT,
    MEDEA_DEVICE_SYNC, /* this and the last wait for activities */
    MEDEA_DEVICE_STREAM_SYNC
} medea_device_role;

/** A region's row in the table. */
typedef struct {
    medea_activity activity;
    bool mpi, openmp;
    bool monitor; /* the monitor's own work, such as emptying its buffer */
    bool sampled; /* found by sampling, so its visits are no calls */

    bool can_block; /* it may not return until a partner has done something */
    bool polls;     /* it returns without waiting, like MPI_Test */

    /* Of MPI. */
    bool transfers;   /* it sends or receives a message */
    bool completes;   /* MPI_Wait and its like */
    bool synchronous; /* a send that always waits for its receive */
    bool sparse;      /* a collective in which a member may need only some of the others */
    bool probes;      /* MPI_Probe and its like */
    bool tests;       /* a poll that is called until it succeeds */
    bool initialises, finalize;
    uint8_t epoch_step; /* medea_epoch_step */
    uint8_t operation;  /* of a blocking collective; else MEDEA_OPERATION_OTHER */

    bool parallel, barrier, implicit; /* of OpenMP */
    bool acquires, critical;          /* takes a lock; as a critical section */

    uint8_t device;                        /* medea_device_role */
    bool ordered, ordered_block;           /* waits for an earlier iteration; what it then runs */
    bool awaits_tasks, awaits_descendants; /* a taskwait or taskgroup; the latter */
} medea_role;

typedef struct {
    medea_role *roles;           /* by region */
    medea_activity *of_callpath; /* of each call path's own time */
    medea_pool pool;
} medea_regions;

/**
 * Activities come from the rules in the file `rules`, if not NULL, then from the built-in ones. A
 * region that no rule names is computation, but one found by sampling shares its caller's activity:
 * what MPI_Send calls is part of the send.
 */
MEDEA_MUST_USE medea_status medea_regions_classify(const medea_run *run, const char *rules,
                                                   medea_regions *out, medea_error *err);
void medea_regions_release(medea_regions *regions);

/** What a region's paradigm, role and name say by themselves. Its activity is not set, and
 * `can_block` only for MPI's standard calls. */
medea_role medea_region_role(const medea_region *region);

/** Whether a location's time outside every region is computation, as on a process's first thread
 * in a trace of MPI calls alone. On other threads and on devices it is idleness. */
static inline bool medea_computes_outside(const medea_location *location)
{
    return location->kind == MEDEA_LOCATION_THREAD && location->thread == 0;
}

#define MEDEA_OUTSIDE "(outside regions)"

#endif
