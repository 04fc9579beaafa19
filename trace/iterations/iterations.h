/* The iterations of a trace's main loop: when each begins and ends, on each location. */
#ifndef MEDEA_TRACE_ITERATIONS_ITERATIONS_H
#define MEDEA_TRACE_ITERATIONS_ITERATIONS_H
#include "base/sink.h"
#include "trace/regions/regions.h"
#include "trace/walk/walk.h"

/* Fewer repetitions than this may well be chance. */
enum { MEDEA_FEWEST_ITERATIONS = 8 };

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
    size_t first;             /* of a window: how many of the run's come before these */

    /* What the search goes by. */
    const medea_run *whole;
    const medea_regions *regions;
    uint32_t named;            /* the region that the user chose, or MEDEA_NONE */
    medea_profile_cell *cells; /* of the run's profile */
    size_t *first_cells;       /* by location, and one more */
    medea_loop *loops;         /* by location; the count is 0 where there is none */
    medea_pool *pools;         /* the owners of their arrays */
    medea_pool pool;
} medea_iterations;

/**
 * Finding them takes three steps: begin, walk the whole run with the finder, and agree. It takes
 * the visits of the region called `name` if that is not NULL; else the program's marks; else a
 * region or a sequence of calls that repeats. Release `*out` whatever the outcome.
 *
 * @retval MEDEA_ERR_DATA there is no such region
 */
MEDEA_MUST_USE medea_status medea_iterations_begin(medea_store *store, const medea_run *whole,
                                                   const medea_regions *regions, const char *name,
                                                   medea_iterations *out, medea_error *err);
medea_consumer medea_iterations_finder(medea_iterations *iterations);

/** Keeps those that lie in the window of `run`, if it has one. False if memory runs out. */
bool medea_iterations_agree(medea_iterations *iterations, const medea_run *run);
void medea_iterations_release(medea_iterations *iterations);

#endif
