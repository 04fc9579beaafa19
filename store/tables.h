/* The ordinary tables that medea makes: imported, saved, and results per run. */
#ifndef MEDEA_STORE_TABLES_H
#define MEDEA_STORE_TABLES_H
#include "store/store.h"

/** Stores `rows` under the name of `run`, or a variant if that is taken. The run owns `*name`. */
MEDEA_MUST_USE medea_status medea_tables_import(medea_store *store, medea_run *run,
                                                const medea_table *rows, const char **name,
                                                medea_error *err);

/** Drops a run's imported table, and deletes its rows from the results. */
MEDEA_MUST_USE medea_status medea_tables_remove_run(medea_store *store, int64_t run_id,
                                                    medea_error *err);

/** Drops a saved table or a table of results. Any other name is an error. */
MEDEA_MUST_USE medea_status medea_tables_remove(medea_store *store, const char *name,
                                                medea_error *err);

/** Forgets the units and roles of tables that are gone. */
MEDEA_MUST_USE medea_status medea_tables_forget_dropped(medea_store *store, medea_error *err);

#endif
