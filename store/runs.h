/* The runs of a store: adding, listing, loading and removing them. */
#ifndef MEDEA_STORE_RUNS_H
#define MEDEA_STORE_RUNS_H
#include "base/sink.h"
#include "store/store.h"

/**
 * Opens a sink that writes runs into `store`, inside the caller's transaction. A run is stored
 * under the name and parameters that it has at end_run, which also sets its id; a name that is
 * taken is an error. A plain table becomes an SQL table named after its run. The run stays lent
 * until the next begin_run or the closing, so that the caller can read its repairs.
 */
MEDEA_MUST_USE medea_status medea_store_sink_open(medea_store *store, medea_sink **out,
                                                  medea_error *err);
void medea_store_sink_close(medea_sink *sink);

/**
 * A row per run, in order of import: name, format, kind ("trace", "profile", "series", "jobs" or
 * "table"), events, rows, locations, seconds (its length, if known), parameters ("a=1 b=2") and
 * table_name (of a plain table).
 */
MEDEA_MUST_USE medea_status medea_store_list_runs(medea_store *store, medea_table **out,
                                                  medea_error *err);

/** Loads the definitions, facts and repairs of the run called `name`; NULL if there is none. */
MEDEA_MUST_USE medea_status medea_store_load_run(medea_store *store, const char *name,
                                                 medea_run **out, medea_error *err);

/** Loads the cells of the whole run's profile, by location, then call path. Free them with free. */
MEDEA_MUST_USE medea_status medea_store_load_profile(medea_store *store, const medea_run *run,
                                                     medea_profile_cell **out, size_t *count,
                                                     medea_error *err);

/** The same without holding them all: `visit` gets the cells of each location that has any. */
typedef void medea_profile_visitor(void *context, const medea_profile_cell *cells, size_t count);
MEDEA_MUST_USE medea_status medea_store_scan_profile(medea_store *store, const medea_run *run,
                                                     medea_profile_visitor *visit, void *context,
                                                     medea_error *err);

/** The cells of a dynamic profile's iterations, in their order, a location's at a time. */
MEDEA_MUST_USE medea_status medea_store_scan_iterations(medea_store *store, const medea_run *run,
                                                        medea_profile_visitor *visit, void *context,
                                                        medea_error *err);

/** Removes a run with all that belongs to it, or else a saved table of that name. */
MEDEA_MUST_USE medea_status medea_store_remove(medea_store *store, const char *name,
                                               medea_error *err);

#endif
