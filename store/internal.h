/* What the files of store/ share. Outside it, only the SQLite extension and tests include this. */
#ifndef MEDEA_STORE_INTERNAL_H
#define MEDEA_STORE_INTERNAL_H
#include "base/text.h"
#include "store/blobs.h"
#include <pthread.h>
#ifdef MEDEA_EXTENSION
#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT3
#else
#include <sqlite3.h>
#endif

/** What the statement being compiled or run may do. */
typedef enum { MEDEA_TRUST_OWN, MEDEA_TRUST_USER, MEDEA_TRUST_READER } medea_trust;

struct medea_store {
    sqlite3 *db;
    const char *path;     /* for messages */
    medea_store *root;    /* itself, or the store that a reader was opened on */
    pthread_mutex_t lock; /* recursive; of the root, around its use by cursors and readers */
    int depth;            /* of transactions */
    bool created, committed, read_only_seen, lacks_locks;
    bool is_outdated; /* it was opened in an older format */
    bool
        is_guest; /* `db` is another program's: no statement may outlast a call, no thread use it */

    medea_trust trust;
    medea_error refusal;        /* why the authorizer last said no */
    medea_names virtual_tables; /* the eponymous ones */
    medea_names kept_tables;    /* what users' SQL may not change */

    medea_status callback_status; /* how a virtual table last failed */
    sqlite3_stmt *read_blob, *write_blob;
    medea_error write_failure; /* of a blob, for the other threads that write */
    struct medea_shared_run *shared_runs;
    medea_map doubted_parts; /* token to run, for those that this transaction begins or gives up */
    medea_trace_hooks on_new_trace;
    medea_pool pool;
};

/** Turns SQLite's last error, whose code is `code`, into a message and a status other than OK. */
medea_status medea_store_fail(medea_store *store, int code, medea_error *err);

/** Runs statements that take no values and give no rows. */
MEDEA_MUST_USE medea_status medea_store_script(medea_store *store, const char *sql,
                                               medea_error *err);

/** The same for one made by sqlite3_mprintf, where "%w" quotes a name and %Q a string. */
MEDEA_MUST_USE medea_status medea_store_scriptf(medea_store *store, medea_error *err,
                                                const char *format, ...);

/** The integer that a query made in the same way gives first; 0 if it gives none. */
MEDEA_MUST_USE medea_status medea_store_integer(medea_store *store, int64_t *out, medea_error *err,
                                                const char *format, ...);

/** Like medea_store_execute, with the rows as a stream. It borrows the values' texts. */
MEDEA_MUST_USE medea_status medea_store_open_rows(medea_store *store, const char *sql,
                                                  const medea_value *values, size_t value_count,
                                                  medea_rows **out, medea_error *err);

/** Appends `rows` to the SQL table `name`, each after the value `*first` unless that is NULL.
 * A NULL or failed table counts as a lack of memory. */
MEDEA_MUST_USE medea_status medea_store_insert(medea_store *store, const char *name,
                                               const medea_value *first, const medea_table *rows,
                                               medea_error *err);

/** Makes a guest of the open connection `db`, whose settings stay as they are. */
MEDEA_MUST_USE medea_status medea_store_join(sqlite3 *db, medea_store **out, medea_error *err);

/** Binds `value`, whose text must outlast the statement's use of it. */
int medea_sql_bind(sqlite3_stmt *statement, int position, medea_value value);

/** Gives `value` as the result of a function or a virtual table's column. */
void medea_sql_result(sqlite3_context *context, medea_value value);

/** Tells SQLite a virtual table's columns, in a form from which queries recover their units. */
int medea_sql_declare(sqlite3 *db, const medea_table *shape);

/** An SQL name for each column, distinct in any letter case from each other
 * and from `taken` (which may be NULL). `pool` owns them, and fails if memory runs out. */
const char **medea_sql_column_names(medea_pool *pool, const medea_table *shape, const char *taken);

/** "INTEGER", "REAL" or "TEXT". */
const char *medea_sql_type(medea_type type);

/* Parts of opening a connection. */
MEDEA_MUST_USE medea_status medea_schema_prepare(medea_store *store, bool may_create,
                                                 medea_error *err);
MEDEA_MUST_USE medea_status medea_functions_register(medea_store *store, medea_error *err);
int medea_guard_authorize(void *context, int action, const char *first, const char *second,
                          const char *database, const char *view);

/** Refreshes `kept_tables`, before a user's statement that may write. */
MEDEA_MUST_USE medea_status medea_guard_prepare(medea_store *store, medea_error *err);

/** Whether medea or SQLite keeps `name` for itself, whatever the file holds. */
bool medea_guard_reserves(const medea_store *store, const char *name);

#endif
