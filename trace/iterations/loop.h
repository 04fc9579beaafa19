/* Finding the main loop in the events of one location. */
#ifndef MEDEA_TRACE_ITERATIONS_LOOP_H
#define MEDEA_TRACE_ITERATIONS_LOOP_H
#include "base/sink.h"
#include "trace/iterations/iterations.h"

typedef struct medea_loop_search {
    const medea_run *run;
    const medea_regions *regions;
    uint32_t named;            /* the region that the user chose, or MEDEA_NONE */
    medea_profile_cell *cells; /* of the run's profile; free them */
    size_t *first_cells;       /* by location, and one more */

    /* By location: its loop, whose count is 0 if there is none, and the owner of its arrays. */
    medea_loop *loops;
    medea_pool *pools;
} medea_loop_search;

#endif
