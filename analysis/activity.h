/* Activities: what kind of work a region is. Rules on its name, paradigm and role decide. */
#ifndef MEDEA_ANALYSIS_ACTIVITY_H
#define MEDEA_ANALYSIS_ACTIVITY_H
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

/** The activity of each region of a run, and of each call path's own time. */
typedef struct {
    medea_activity *of_region, *of_callpath;
    medea_pool pool;
} medea_activities;

/**
 * Applies the rules in the file `rules`, if not NULL, then the built-in ones. A region that no rule
 * names is computation, but one found by sampling shares its caller's activity: what MPI_Send calls
 * is part of the send.
 */
MEDEA_MUST_USE medea_status medea_activities_assign(const medea_run *run, const char *rules,
                                                    medea_activities *out, medea_error *err);
void medea_activities_release(medea_activities *activities);

/** Whether a location's time outside every region is computation, as on a process's first thread
 * in a trace of MPI calls alone. On other threads and on devices it is idleness. */
static inline bool medea_computes_outside(const medea_location *location)
{
    return location->kind == MEDEA_LOCATION_THREAD && location->thread == 0;
}

#define MEDEA_OUTSIDE "(outside regions)"

#endif
