/* The iterations of a trace's main loop: when each begins and ends, on each location. */
#ifndef MEDEA_ANALYSIS_DYNAMICS_ITERATIONS_H
#define MEDEA_ANALYSIS_DYNAMICS_ITERATIONS_H
#include "analysis/activity.h"
#include "store/store.h"

typedef struct {
    int64_t start_ns, end_ns;
} medea_span;

typedef enum { MEDEA_LOOP_MARKED, MEDEA_LOOP_REGION, MEDEA_LOOP_CALLS } medea_loop_evidence;

/** The loop as one location shows it. */
typedef struct {
    medea_span *spans; /* in order, and not overlapping */
    size_t count;
    int64_t *numbers; /* the program's own, if it marks its iterations */
    medea_loop_evidence evidence;
    uint32_t region; /* that is marked or repeated */
    size_t calls;    /* in the usual iteration */
    int64_t work_ns; /* of the location: those that mostly wait show the loop less clearly */
} medea_loop;

typedef struct {
    medea_loop loop;          /* of a typical location; its count, which may be 0, is the run's */
    const medea_span **spans; /* by location: its own, or another's if it does not show the loop;
                                 NULL if its events end early */
    medea_pool pool;
} medea_iterations;

/**
 * Takes the visits of the region called `name` if that is not NULL; else the program's marks; else
 * a region or a sequence of calls that repeats. Release `*out` whatever the outcome.
 *
 * @retval MEDEA_ERR_DATA there is no such region
 */
MEDEA_MUST_USE medea_status medea_iterations_find(medea_store *store, const medea_run *run,
                                                  const medea_activities *activities,
                                                  const char *name, medea_iterations *out,
                                                  medea_error *err);

#endif
