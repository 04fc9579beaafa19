/* Finding the main loop in the events of one location. */
#ifndef MEDEA_ANALYSIS_DYNAMICS_LOOP_H
#define MEDEA_ANALYSIS_DYNAMICS_LOOP_H
#include "analysis/dynamics/iterations.h"
#include "base/sink.h"

typedef struct {
    medea_store *store;
    const medea_run *run;
    const medea_activities *activities;
    uint32_t named;                  /* the region that the user chose, or MEDEA_NONE */
    const medea_profile_cell *cells; /* of the location's profile */
    size_t cell_count;
} medea_loop_search;

/** `pool` owns the arrays of `*out`, whose count is 0 if there is no loop. */
MEDEA_MUST_USE medea_status medea_loop_find(const medea_loop_search *search, uint32_t location,
                                            medea_pool *pool, medea_loop *out, medea_error *err);

#endif
