/* Places: where in the program a location can be. Call path c is place c. Where a trace has only
 * library calls, the computation before call path c is a place too; and four lie outside all. */
#ifndef MEDEA_ANALYSIS_REPLAY_PLACES_H
#define MEDEA_ANALYSIS_REPLAY_PLACES_H
#include "analysis/activity.h"

typedef enum {
    MEDEA_USE_WORK,      /* POP's useful time */
    MEDEA_USE_MPI,       /* or any other library's messages */
    MEDEA_USE_THREADING, /* barriers, locks, and starting and ending teams */
    MEDEA_USE_NONE       /* idle or not recorded */
} medea_use;

typedef struct {
    uint32_t callpath; /* whose own time it is, or MEDEA_NONE */
    uint32_t next;     /* the call path that it comes before, or MEDEA_NONE */
    medea_use use;
    medea_activity activity;
    bool initialises, finalises; /* within MPI_Init; within MPI_Finalize */
    bool is_parallel;            /* the visit of a parallel region */
} medea_place;

typedef struct {
    const medea_run *run;
    medea_place *items;
    size_t count;
    uint32_t *before; /* by call path: the place of its caller's time just before it */
    uint32_t outside, runtime, idle, paused;
    medea_pool pool;
} medea_places;

/** `rules` is a file of activity rules, or NULL. Release `*out` whatever the outcome. */
MEDEA_MUST_USE medea_status medea_places_assign(const medea_run *run, const char *rules,
                                                medea_places *out, medea_error *err);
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

#endif
