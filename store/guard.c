/* What users' SQL may do: read everything, and change only tables and views of their own. */
#include "store/internal.h"
#include <string.h>

static const char *const own_views[] = {"runs",    "run_parameters", "run_metadata", "repairs",
                                        "regions", "locations",      "callpaths",    "metrics",
                                        "profile", "jobs",           "samples"};

/* The first group only reads, whatever its argument; the second would set a value if given one. */
static const char *const listing_pragmas[] = {"table_info",      "table_xinfo", "table_list",
                                              "index_list",      "index_info",  "foreign_key_list",
                                              "integrity_check", "quick_check"};
static const char *const value_pragmas[] = {"application_id", "user_version",  "page_size",
                                            "page_count",     "journal_mode",  "freelist_count",
                                            "database_list",  "function_list", "compile_options"};

static bool is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (sqlite3_stricmp(name, names[i]) == 0)
            return true;
    return false;
}

bool medea_guard_reserves(const medea_store *store, const char *name)
{
    return sqlite3_strnicmp(name, "medea_", 6) == 0 || sqlite3_strnicmp(name, "sqlite_", 7) == 0 ||
           is_among(name, own_views, MEDEA_COUNT(own_views)) ||
           is_among(name, store->virtual_tables.strings, store->virtual_tables.count);
}

medea_status medea_guard_prepare(medea_store *store, medea_error *err)
{
    medea_table *tables = NULL;
    medea_status status = medea_store_execute(
        store, "SELECT name FROM medea_tables WHERE role <> 'saved'", NULL, 0, &tables, err);
    medea_names_release(&store->kept_tables);
    if (status == MEDEA_OK) {
        store->kept_tables = tables->columns[0].words;
        tables->columns[0].words = (medea_names){0};
    }
    medea_table_destroy(tables);
    return status;
}

#define refuse(store, ...) (medea_error_set(&(store)->refusal, __VA_ARGS__), SQLITE_DENY)

static int authorize_change(medea_store *store, const char *name, bool to_content)
{
    /* Renaming a table updates this one too. The authorizer would never see the new name. */
    if (sqlite3_stricmp(name, "sqlite_sequence") == 0)
        return refuse(store, "SQL cannot rename a table or change sqlite_sequence; copy a table "
                             "with CREATE TABLE ... AS SELECT");
    if (sqlite3_strnicmp(name, "sqlite_", 7) == 0)
        return SQLITE_OK; /* SQLite's bookkeeping, which its defensive mode protects */
    if (medea_guard_reserves(store, name))
        return refuse(store, "the name %s belongs to medea: SQL can only read it", name);
    if (to_content && is_among(name, store->kept_tables.strings, store->kept_tables.count))
        return refuse(store,
                      "the table %s belongs to a run: SQL can only read it. Change a copy made "
                      "with CREATE TABLE ... AS SELECT, or use the command remove",
                      name);
    return SQLITE_OK;
}

static int authorize_pragma(medea_store *store, const char *name, const char *argument)
{
    if (is_among(name, listing_pragmas, MEDEA_COUNT(listing_pragmas)) ||
        (!argument && is_among(name, value_pragmas, MEDEA_COUNT(value_pragmas))))
        return SQLITE_OK;
    return refuse(store, "PRAGMA %s is not allowed on a store", name);
}

static int authorize_write(medea_store *store, int action, const char *first, const char *second)
{
    switch (action) {
    case SQLITE_ALTER_TABLE:
        return authorize_change(store, second, true);
    case SQLITE_CREATE_INDEX:
    case SQLITE_CREATE_TEMP_INDEX:
    case SQLITE_DROP_INDEX:
    case SQLITE_DROP_TEMP_INDEX:
        return authorize_change(store, second, false);
    case SQLITE_ANALYZE:
    case SQLITE_REINDEX:
        return SQLITE_OK;
    case SQLITE_TRANSACTION:
    case SQLITE_SAVEPOINT:
        return store->depth ? refuse(store, "SQL cannot begin or end a transaction here")
                            : SQLITE_OK;
    case SQLITE_ATTACH: /* VACUUM attaches a nameless, temporary file */
        return first && !*first ? SQLITE_OK
                                : refuse(store, "SQL cannot open other files: ATTACH and VACUUM "
                                                "INTO are not allowed");
    case SQLITE_CREATE_TRIGGER:
    case SQLITE_CREATE_TEMP_TRIGGER:
    case SQLITE_CREATE_VTABLE:
        return refuse(store, "SQL cannot create triggers or virtual tables in a store");
    default:
        return authorize_change(store, first ? first : "", true);
    }
}

int medea_guard_authorize(void *context, int action, const char *first, const char *second,
                          const char *database, const char *view)
{
    (void)view;
    medea_store *store = context;
    if (store->trust == MEDEA_TRUST_OWN || action == SQLITE_SELECT || action == SQLITE_READ ||
        action == SQLITE_FUNCTION || action == SQLITE_RECURSIVE)
        return SQLITE_OK;
    if (action == SQLITE_PRAGMA)
        return authorize_pragma(store, first, second);
    /* The first use of a virtual table looks like an update of the schema. */
    if (action == SQLITE_UPDATE && strcmp(first, "sqlite_master") == 0)
        return SQLITE_OK;
    if (store->trust == MEDEA_TRUST_READER)
        return refuse(store, "only a query that reads is allowed here");
    if (database && sqlite3_strnicmp(database, "vacuum_", 7) == 0)
        return SQLITE_OK; /* the copy that VACUUM fills */
    return authorize_write(store, action, first, second);
}
