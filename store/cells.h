/* The cells of a run's profile, on their way into the store. */
#ifndef MEDEA_STORE_CELLS_H
#define MEDEA_STORE_CELLS_H
#include "base/sink.h"
#include "store/store.h"

/** Starts as {0}. */
typedef struct {
    medea_profile_cell *items;
    size_t count, capacity;
    bool failed; /* memory ran out: saving reports it */
} medea_cells;

void medea_cells_add(medea_cells *cells, medea_profile_cell cell);
void medea_cells_release(medea_cells *cells);

/**
 * Derives the inclusive or exclusive values that are NaN from the call tree, and adds the callers
 * that have no cell. With `add_totals`, a location and metric that only has cells of iterations
 * also gets their totals, as cells of the whole run.
 *
 * @retval MEDEA_ERR_DATA a cell comes twice, or refers to something that is not defined
 */
MEDEA_MUST_USE medea_status medea_cells_complete(medea_cells *cells, const medea_run *run,
                                                 bool add_totals, medea_error *err);

/** Stores the cells, and empties the list. Adds their number to `*stored`. */
MEDEA_MUST_USE medea_status medea_cells_save(medea_cells *cells, medea_store *store,
                                             const medea_run *run, uint64_t *stored,
                                             medea_error *err);

#endif
