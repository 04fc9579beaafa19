/* The entry point of libmedea_sqlite, which gives any program's SQLite the store's virtual tables
 * and functions. It is built from base/, store/ and trace/, with every call into SQLite going to
 * the host's own copy. */
#include "store/internal.h"
#include "trace/sql/tables.h"

SQLITE_EXTENSION_INIT1

enum { OLDEST_SQLITE = 3038000 }; /* for sqlite3_vtab_in */

__attribute__((visibility("default"))) int
sqlite3_medeasqlite_init(sqlite3 *db, char **message, const sqlite3_api_routines *routines);

static void give_version(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    sqlite3_result_text(context, MEDEA_VERSION, -1, SQLITE_STATIC);
}

static void close_store(void *store)
{
    medea_store_close(store);
}

static medea_status extend(sqlite3 *db, medea_error *err)
{
    if (sqlite3_libversion_number() < OLDEST_SQLITE)
        return medea_fail(err, MEDEA_ERR_USAGE, "medea needs SQLite 3.38 or later, and this is %s",
                          sqlite3_libversion());
    if (sqlite3_exec(db, "SELECT medea_version()", NULL, NULL, NULL) == SQLITE_OK)
        return MEDEA_OK; /* loaded before */
    medea_store *store = NULL;
    const medea_status status = medea_store_join(db, &store, err);
    if (status != MEDEA_OK)
        return status;
    /* The function owns the store, which so lasts as long as the connection. */
    if (sqlite3_create_function_v2(db, "medea_version", 0, SQLITE_UTF8 | SQLITE_INNOCUOUS, store,
                                   give_version, NULL, NULL, close_store) != SQLITE_OK)
        return medea_fail_memory(err);
    const medea_status extended = medea_functions_register(store, err);
    return extended == MEDEA_OK ? medea_trace_tables_offer(store, err) : extended;
}

int sqlite3_medeasqlite_init(sqlite3 *db, char **message, const sqlite3_api_routines *routines)
{
    SQLITE_EXTENSION_INIT2(routines)
    medea_error err;
    if (extend(db, &err) == MEDEA_OK)
        return SQLITE_OK;
    *message = sqlite3_mprintf("%s", err.message);
    return SQLITE_ERROR;
}
