/* Runs loaded once and shared by the virtual tables of a store and of its readers, so that a query
 * per location does not load the definitions each time. Safe for several threads. */
#ifndef MEDEA_STORE_SHARED_RUN_H
#define MEDEA_STORE_SHARED_RUN_H
#include "store/store.h"

typedef struct medea_shared_run {
    medea_run *run;
    const char **callpath_texts;
    size_t users;
    bool stale;
    struct medea_shared_run *next;
} medea_shared_run;

/** Lends the first trace whose id is above `after_id`, and whose name is `name` unless that is
 * NULL. Gives NULL if there is none. */
MEDEA_MUST_USE medea_status medea_shared_run_take(medea_store *store, const char *name,
                                                  int64_t after_id, medea_shared_run **out,
                                                  medea_error *err);
void medea_shared_run_return(medea_store *store, medea_shared_run *shared);

/** Called when a run changes, or its id may be used again. */
void medea_shared_runs_forget(medea_store *store);

#endif
