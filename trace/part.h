/* Choosing a part of a trace, by time or by iterations. */
#ifndef MEDEA_TRACE_PART_H
#define MEDEA_TRACE_PART_H
#include "base/result.h"
#include "store/store.h"

/** As the user typed them; NULL for what was not given. */
typedef struct {
    const char *window;     /* "A:B", in seconds from the trace's start */
    const char *iterations; /* "A:B", from 0 and without B */
    const char *iteration;  /* the region whose visits are the iterations */
    const char *rules;
} medea_part_choice;

static inline bool medea_part_is_chosen(const medea_part_choice *choice)
{
    return choice->window || choice->iterations;
}

/**
 * Makes the view of `run` that store/window.h describes. `pool` owns it, and it borrows `run`.
 * `result` may be NULL; else it is told which part that is.
 *
 * @retval MEDEA_ERR_USAGE the choice is malformed
 * @retval MEDEA_ERR_DATA  the run is no trace, or does not have such a part
 */
MEDEA_MUST_USE medea_status medea_part_choose(medea_store *store, const medea_run *run,
                                              const medea_part_choice *choice, medea_pool *pool,
                                              medea_result *result, const medea_run **out,
                                              medea_error *err);

#endif
