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

/** Shrinks SQLite's cache, which speeds up writing, but only takes memory while events are read. */
MEDEA_MUST_USE medea_status medea_store_spare_memory(medea_store *store, medea_error *err);

struct medea_trace;

/** Called within an import's transaction. */
typedef struct {
    /* Of a run that has `keepers`, before it is saved: joins its parts. */
    medea_status (*unite)(struct medea_trace *trace, bool *has_events, medea_error *err);
    /* Once its events are stored. */
    medea_status (*check)(medea_store *store, medea_run *run, medea_error *err);
} medea_trace_hooks;

void medea_store_on_new_trace(medea_store *store, medea_trace_hooks hooks);

/**
 * Opens a connection for one more thread, on any store, even in a transaction. It has the SQL
 * functions, but no ordinary table: a query that names one fails to compile
 * there, and must run on `store` itself. Events, blobs and shared runs can be read through it.
 * While readers work, `store` is used only by event cursors. Close them first, with
 * medea_store_close.
 */
MEDEA_MUST_USE medea_status medea_store_open_reader(medea_store *store, medea_store **out,
                                                    medea_error *err);

/** The store that a reader was opened on, or else `store` itself. */
const medea_store *medea_store_root(const medea_store *store);

/** Compiles a query whose first 16 columns are numbers. Restarting it gives ?1 a value. */
MEDEA_MUST_USE medea_status medea_number_rows_open(medea_store *reader, const char *sql,
                                                   medea_rows **out, medea_error *err);
void medea_number_rows_restart(medea_rows *rows, int64_t parameter);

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
 * Results about one run, kept in tables of their names behind a column `run`. Saving all or none
 * replaces that run's rows, and removing the run removes them. Loading gives NULL if nothing was
 * saved for the run. Saving into a read-only store does nothing, and nothing is kept for a part of
 * a run.
 */
MEDEA_MUST_USE medea_status medea_store_save_results(medea_store *store, const medea_run *run,
                                                     medea_table *const *tables, size_t count,
                                                     medea_error *err);
MEDEA_MUST_USE medea_status medea_store_load_result(medea_store *store, const medea_run *run,
                                                    const char *name, medea_table **out,
                                                    medea_error *err);

#endif
