/* The SQLite file of a study: opening it, transactions, SQL and saved tables. */
#ifndef MEDEA_STORE_STORE_H
#define MEDEA_STORE_STORE_H
#include "base/rows.h"
#include "base/run.h"

typedef struct medea_store medea_store;

typedef enum {
    MEDEA_STORE_EXISTING, /* read-only if the file is */
    MEDEA_STORE_CREATE, /* made if missing; a new file that gets no commit is removed on closing */
    MEDEA_STORE_TEMPORARY /* empty, private and gone on closing; the path is ignored */
} medea_store_mode;

MEDEA_MUST_USE medea_status medea_store_open(const char *path, medea_store_mode mode,
                                             medea_store **out, medea_error *err);
void medea_store_close(medea_store *store);

/** Transactions nest. medea_store_end commits if `status` is MEDEA_OK and rolls back otherwise;
 * it returns `status`, or the commit's failure. */
MEDEA_MUST_USE medea_status medea_store_begin(medea_store *store, medea_error *err);
MEDEA_MUST_USE medea_status medea_store_end(medea_store *store, medea_status status,
                                            medea_error *err);

/**
 * Runs a user's SQL. The rows are those of its last statement, and are closed before the store.
 * Their columns carry units where they come straight from a column that has one.
 * With `read_only`, only one statement that changes nothing is allowed.
 */
MEDEA_MUST_USE medea_status medea_store_query(medea_store *store, const char *sql, bool read_only,
                                              medea_rows **out, medea_error *err);

/** Runs one statement with `values` for ?1, ?2... Gives its rows if `out` is not NULL. */
MEDEA_MUST_USE medea_status medea_store_execute(medea_store *store, const char *sql,
                                                const medea_value *values, size_t value_count,
                                                medea_table **out, medea_error *err);

/** Lists what SQL can name, virtual tables too: a row of `name` and `column` per column. */
MEDEA_MUST_USE medea_status medea_store_catalogue(medea_store *store, medea_table **out,
                                                  medea_error *err);

/** Lets SQL read `table` as temp.NAME, with rowids from 1, until it is lent again as NULL. */
MEDEA_MUST_USE medea_status medea_store_lend(medea_store *store, const char *name,
                                             const medea_table *table, medea_error *err);

/** Saves `rows` as an ordinary table. It replaces a table saved before, but no other. */
MEDEA_MUST_USE medea_status medea_store_save(medea_store *store, const char *name, medea_rows *rows,
                                             medea_error *err);

/**
 * Results about one run, kept in the table `name` behind a column `run`. Saving replaces that run's
 * rows, and removing the run removes them. Loading gives NULL if nothing was saved for the run.
 * Saving into a read-only store does nothing.
 */
MEDEA_MUST_USE medea_status medea_store_save_result(medea_store *store, const medea_run *run,
                                                    const char *name, const medea_table *table,
                                                    medea_error *err);
MEDEA_MUST_USE medea_status medea_store_load_result(medea_store *store, const medea_run *run,
                                                    const char *name, medea_table **out,
                                                    medea_error *err);

#endif
