/* Recognising a store, and bringing it up to the current format. */
#include "base/embedded.h"
#include "store/internal.h"

enum { APPLICATION_ID = 0x4d454445 }; /* "MEDE" */

/* Script i turns format i into format i + 1; an empty file is format 0. Never edit a released one.
 */
static const char *const migrations[] = {"store/schema_1.sql", "store/schema_2.sql"};
enum { CURRENT_FORMAT = MEDEA_COUNT(migrations) };

static medea_status read_format(medea_store *store, int64_t *format, medea_error *err)
{
    int64_t application = 0, objects = 0;
    medea_status status = medea_store_script(store, "SAVEPOINT format", err);
    if (status != MEDEA_OK)
        return status;
    status = medea_store_integer(store, &application, err, "PRAGMA application_id");
    if (status == MEDEA_OK)
        status = medea_store_integer(store, format, err, "PRAGMA user_version");
    if (status == MEDEA_OK && application != APPLICATION_ID)
        status = medea_store_integer(store, &objects, err, "SELECT count(*) FROM sqlite_schema");
    const medea_status ended =
        medea_store_script(store, "RELEASE format", status == MEDEA_OK ? err : NULL);
    if (status != MEDEA_OK || ended != MEDEA_OK)
        return status != MEDEA_OK ? status : ended;

    if (application == APPLICATION_ID ? *format < 1 : application || objects || *format)
        return medea_fail(err, MEDEA_ERR_STORE,
                          "%s is not a medea store: it is another program's SQLite database",
                          store->path);
    if (*format > CURRENT_FORMAT)
        return medea_fail(err, MEDEA_ERR_STORE,
                          "%s was written by a newer medea: its format version is %lld, and this "
                          "medea reads up to %d",
                          store->path, (long long)*format, CURRENT_FORMAT);
    return MEDEA_OK;
}

static medea_status migrate(medea_store *store, medea_error *err)
{
    medea_status status = medea_store_begin(store, err);
    if (status != MEDEA_OK)
        return status;
    int64_t format = 0;
    status = read_format(store, &format, err); /* another process may have been first */
    for (; status == MEDEA_OK && format < CURRENT_FORMAT; format++)
        status = medea_store_script(store, medea_embedded(migrations[format]), err);
    if (status == MEDEA_OK)
        status =
            medea_store_scriptf(store, err, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                                APPLICATION_ID, CURRENT_FORMAT);
    return medea_store_end(store, status, err);
}

static medea_status check_object(medea_store *store, sqlite3_stmt *model, medea_error *err)
{
    const unsigned char *name = sqlite3_column_text(model, 0), *sql = sqlite3_column_text(model, 1);
    if (!name || !sql)
        return medea_fail_memory(err);
    int64_t same = 0;
    const medea_status status = medea_store_integer(
        store, &same, err, "SELECT 1 FROM main.sqlite_schema WHERE name = %Q AND sql = %Q", name,
        sql);
    if (status == MEDEA_OK && !same)
        return medea_fail(err, MEDEA_ERR_STORE,
                          "%s is damaged: %s is missing or was changed by another program",
                          store->path, name);
    return status;
}

/* The code trusts its tables to be tables, with their columns and keys. So each must be defined
 * exactly as in an empty store of that format. */
static medea_status check_schema(medea_store *store, int64_t format, medea_error *err)
{
    sqlite3 *empty = NULL;
    sqlite3_stmt *objects = NULL;
    int code = sqlite3_open(":memory:", &empty);
    for (int64_t i = 0; code == SQLITE_OK && i < format; i++)
        code = sqlite3_exec(empty, medea_embedded(migrations[i]), NULL, NULL, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_prepare_v2(empty, "SELECT name, sql FROM sqlite_schema WHERE sql NOT NULL",
                                  -1, &objects, NULL);
    medea_status status = MEDEA_OK;
    while (objects && status == MEDEA_OK && (code = sqlite3_step(objects)) == SQLITE_ROW)
        status = check_object(store, objects, err);
    sqlite3_finalize(objects);
    sqlite3_close(empty);
    return status == MEDEA_OK && code != SQLITE_DONE ? medea_fail_memory(err) : status;
}

medea_status medea_schema_prepare(medea_store *store, bool may_create, medea_error *err)
{
    int64_t format = 0;
    medea_status status = read_format(store, &format, err);
    if (status == MEDEA_OK && format > 0)
        status = check_schema(store, format, err);
    if (status != MEDEA_OK || format == CURRENT_FORMAT)
        return status;
    if (format == 0 && !may_create)
        return medea_fail(err, MEDEA_ERR_STORE, "%s is not a medea store: it is empty",
                          store->path);
    if (store->is_guest) /* its file is not ours to change; the virtual tables read any format */
        return MEDEA_OK;
    store->is_outdated = format > 0;
    if (format == 0) /* so that removing a run gives its space back */
        status =
            medea_store_script(store, "PRAGMA page_size = 8192; PRAGMA auto_vacuum = FULL", err);
    return status == MEDEA_OK ? migrate(store, err) : status;
}
