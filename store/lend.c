/* A table in memory as a virtual table, so that SQL can filter it without a copy. */
#include "store/internal.h"
#include <stdlib.h>

typedef struct {
    sqlite3_vtab base;
    const medea_table *table;
} lent_table;

typedef struct {
    sqlite3_vtab_cursor base;
    size_t row;
} lent_cursor;

static const medea_table *table_of(const sqlite3_vtab_cursor *cursor)
{
    return ((const lent_table *)cursor->pVtab)->table;
}

static int connect_table(sqlite3 *db, void *table, int count, const char *const *arguments,
                         sqlite3_vtab **out, char **message)
{
    (void)count, (void)arguments, (void)message;
    const int code = medea_sql_declare(db, table);
    lent_table *self = code == SQLITE_OK ? calloc(1, sizeof *self) : NULL;
    if (!self)
        return code == SQLITE_OK ? SQLITE_NOMEM : code;
    self->table = table;
    *out = &self->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

static int plan_scan(sqlite3_vtab *table, sqlite3_index_info *plan)
{
    plan->estimatedRows = (sqlite3_int64)((const lent_table *)table)->table->row_count;
    plan->estimatedCost = (double)plan->estimatedRows;
    plan->orderByConsumed =
        plan->nOrderBy == 1 && plan->aOrderBy[0].iColumn < 0 && !plan->aOrderBy[0].desc;
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **out)
{
    (void)table;
    lent_cursor *cursor = calloc(1, sizeof *cursor);
    *out = (sqlite3_vtab_cursor *)cursor;
    return cursor ? SQLITE_OK : SQLITE_NOMEM;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    free(cursor);
    return SQLITE_OK;
}

static int start_scan(sqlite3_vtab_cursor *cursor, int number, const char *plan, int count,
                      sqlite3_value **values)
{
    (void)number, (void)plan, (void)count, (void)values;
    ((lent_cursor *)cursor)->row = 0;
    return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *cursor)
{
    ((lent_cursor *)cursor)->row++;
    return SQLITE_OK;
}

static int at_end(sqlite3_vtab_cursor *cursor)
{
    return ((lent_cursor *)cursor)->row >= table_of(cursor)->row_count;
}

static int give_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
    medea_sql_result(context, medea_column_value(&table_of(cursor)->columns[column],
                                                 ((lent_cursor *)cursor)->row));
    return SQLITE_OK;
}

static int give_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *out)
{
    *out = (sqlite3_int64)((lent_cursor *)cursor)->row + 1;
    return SQLITE_OK;
}

static const sqlite3_module lent_module = {
    .xCreate = connect_table,
    .xConnect = connect_table,
    .xBestIndex = plan_scan,
    .xDisconnect = disconnect_table,
    .xDestroy = disconnect_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_scan,
    .xNext = next_row,
    .xEof = at_end,
    .xColumn = give_column,
    .xRowid = give_rowid,
};

medea_status medea_store_lend(medea_store *store, const char *name, const medea_table *table,
                              medea_error *err)
{
    medea_status status = medea_store_scriptf(store, err, "DROP TABLE IF EXISTS temp.\"%w\"", name);
    if (status != MEDEA_OK)
        return status;
    /* Each table has a module of its own, which holds the pointer. A NULL module removes it. */
    char *module = sqlite3_mprintf("medea_lent_%s", name);
    if (!module || sqlite3_create_module(store->db, module, table ? &lent_module : NULL,
                                         (void *)table) != SQLITE_OK)
        status = medea_fail_memory(err);
    if (status == MEDEA_OK && table)
        status = medea_store_scriptf(store, err, "CREATE VIRTUAL TABLE temp.\"%w\" USING \"%w\"",
                                     name, module);
    sqlite3_free(module);
    return status;
}
