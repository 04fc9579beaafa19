/* Places: where in the program a location can be. Call path c is place c. Where a trace has only
 * library calls, the computation before call path c is a place too; and five lie outside all. */
#ifndef MEDEA_TRACE_ACCOUNT_PLACES_H
#define MEDEA_TRACE_ACCOUNT_PLACES_H
#include "trace/regions/regions.h"

/** The parts of the account (docs/causes.md). */
typedef enum {
    MEDEA_TIME_USEFUL,   /* the program's own work */
    MEDEA_TIME_WAITING,  /* for a partner that is late */
    MEDEA_TIME_TRANSFER, /* the rest of a communication call whose partners are known */
    MEDEA_TIME_OVERHEAD, /* the runtime's own work, and the monitor's */
    MEDEA_TIME_IDLE,     /* with nothing to do */
    MEDEA_TIME_UNKNOWN,  /* blocked for partners that the trace does not show; paused or lost */
    MEDEA_TIME_KIND_COUNT
} medea_time_kind;

/** "useful", "waiting" and so on. */
const char *medea_time_kind_name(medea_time_kind kind);

/** Whose code it is. */
typedef enum {
    MEDEA_USE_WORK,      /* the program's */
    MEDEA_USE_MPI,       /* or any other library's messages */
    MEDEA_USE_THREADING, /* barriers, locks, starting and ending teams, and the monitor */
    MEDEA_USE_DEVICE,    /* a device's runtime, and its copies */
    MEDEA_USE_NONE       /* idle or not recorded */
} medea_use;

typedef struct {
    uint32_t callpath; /* whose own time it is, or MEDEA_NONE */
    uint32_t next;     /* the call path that it comes before, or MEDEA_NONE */
    medea_use use;
    medea_activity activity;
    medea_time_kind kind;        /* of its time, unless a call there waits or is blind */
    bool may_wait;               /* within a call that blocks or polls */
    bool initialises, finalises; /* within MPI_Init; within MPI_Finalize */
    bool is_parallel;            /* the visit of a parallel region */
} medea_place;

typedef struct {
    const medea_run *run;
    medea_place *items;
    size_t count;
    uint32_t *before; /* by call path: the place of its caller's time just before it */
    uint32_t outside, runtime, idle, paused;
    uint32_t gap; /* between the activities of a stream */
    medea_pool pool;
} medea_places;

/** False if memory runs out; release `*out` even then. */
bool medea_places_assign(const medea_run *run, const medea_regions *regions, medea_places *out);
void medea_places_release(medea_places *places);

/** The name of its region, or else a phrase in brackets. */
const char *medea_place_region(const medea_places *places, uint32_t place);

/** A call path's region with its site: "MPI_Send at halo.c:12". */
const char *medea_place_call(const medea_places *places, uint32_t callpath, medea_pool *pool);

/** For sentences: that name, or "the computation before MPI_Send at halo.c:12". */
const char *medea_place_name(const medea_places *places, uint32_t place, medea_pool *pool);

/** The call path of each place as text, owned by `pool`; NULL if memory runs out. */
const char **medea_place_paths(const medea_places *places, medea_pool *pool);

/** Whether a location is a thread that left something in the run's events or profile. */
static inline bool medea_is_present_thread(const medea_location *location)
{
    return location->kind == MEDEA_LOCATION_THREAD && location->state != MEDEA_LOCATION_MISSING;
}

/** The same for a thread or a stream: the locations whose time is accounted for. */
static inline bool medea_is_accounted(const medea_location *location)
{
    return medea_is_present_thread(location) || medea_is_stream(location);
}

#endif
