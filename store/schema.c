/* Recognising a store, and bringing it up to the current format. */
#include "base/embedded.h"
#include "store/internal.h"

enum { APPLICATION_ID = 0x4d454445 }; /* "MEDE" */

/* Script i turns format i into format i + 1; an empty file is format 0. Never edit a released one.
 */
static const char *const migrations[] = {"store/schema_1.sql"};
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
    sqlite3_exec(store->db, "RELEASE format", NULL, NULL, NULL);
    if (status != MEDEA_OK)
        return status;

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

medea_status medea_schema_prepare(medea_store *store, bool may_create, medea_error *err)
{
    int64_t format = 0;
    medea_status status = read_format(store, &format, err);
    if (status != MEDEA_OK || format == CURRENT_FORMAT)
        return status;
    if (format == 0 && !may_create)
        return medea_fail(err, MEDEA_ERR_STORE, "%s is not a medea store: it is empty",
                          store->path);
    if (format == 0) /* so that removing a run gives its space back */
        status =
            medea_store_script(store, "PRAGMA page_size = 8192; PRAGMA auto_vacuum = FULL", err);
    return status == MEDEA_OK ? migrate(store, err) : status;
}
