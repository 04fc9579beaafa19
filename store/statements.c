/* The store's own statements, and values on their way into SQLite. */
#include "base/progress.h"
#include "store/internal.h"
#include <stdarg.h>
#include <string.h>

enum { VALUES_PER_INSERT = 900, ROWS_BETWEEN_REPORTS = 65536 };

medea_status medea_store_script(medea_store *store, const char *sql, medea_error *err)
{
    const int code = sqlite3_exec(store->db, sql, NULL, NULL, NULL);
    return code == SQLITE_OK ? MEDEA_OK : medea_store_fail(store, code, err);
}

medea_status medea_store_scriptf(medea_store *store, medea_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    const medea_status status = sql ? medea_store_script(store, sql, err) : medea_fail_memory(err);
    sqlite3_free(sql);
    return status;
}

medea_status medea_store_integer(medea_store *store, int64_t *out, medea_error *err,
                                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    sqlite3_stmt *statement = NULL;
    int code = sql ? sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL) : SQLITE_NOMEM;
    if (code == SQLITE_OK)
        code = sqlite3_step(statement);
    *out = code == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    const medea_status status =
        code == SQLITE_ROW || code == SQLITE_DONE ? MEDEA_OK : medea_store_fail(store, code, err);
    sqlite3_finalize(statement);
    sqlite3_free(sql);
    return status;
}

int medea_sql_bind(sqlite3_stmt *statement, int position, medea_value value)
{
    switch (value.type) {
    case MEDEA_INTEGER:
        return sqlite3_bind_int64(statement, position, value.integer);
    case MEDEA_REAL:
        return sqlite3_bind_double(statement, position, value.real);
    case MEDEA_TEXT:
        return sqlite3_bind_text(statement, position, value.text, -1, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, position);
    }
}

void medea_sql_result(sqlite3_context *context, medea_value value)
{
    if (value.type == MEDEA_INTEGER)
        sqlite3_result_int64(context, value.integer);
    else if (value.type == MEDEA_REAL)
        sqlite3_result_double(context, value.real);
    else if (value.type == MEDEA_TEXT)
        sqlite3_result_text(context, value.text, -1, SQLITE_TRANSIENT);
    else
        sqlite3_result_null(context);
}

const char *medea_sql_type(medea_type type)
{
    return type == MEDEA_INTEGER ? "INTEGER" : type == MEDEA_REAL ? "REAL" : "TEXT";
}

static bool is_taken(const char *name, const char *const *names, size_t count, const char *taken)
{
    for (size_t i = 0; i < count; i++)
        if (names[i] && sqlite3_stricmp(name, names[i]) == 0)
            return true;
    return taken && sqlite3_stricmp(name, taken) == 0;
}

const char **medea_sql_column_names(medea_pool *pool, const medea_table *shape, const char *taken)
{
    const size_t count = shape->column_count;
    const char **names = medea_pool_take(pool, count, sizeof *names);
    for (size_t i = 0; names && i < count; i++)
        if (*shape->columns[i].name && !is_taken(shape->columns[i].name, names, i, taken))
            names[i] = shape->columns[i].name;
    /* Only now, so that a made-up name never displaces a given one. */
    for (size_t i = 0; names && i < count; i++) {
        const char *given = shape->columns[i].name;
        size_t number = *given ? 2 : i + 1;
        for (size_t j = 0; *given && !names[i] && j < i; j++)
            number += names[j] != shape->columns[j].name &&
                      sqlite3_stricmp(given, shape->columns[j].name) == 0;
        while (!names[i]) {
            const char *name =
                medea_pool_format(pool, "%s_%zu", *given ? given : "column", number++);
            if (pool->failed || !is_taken(name, names, count, taken))
                names[i] = name;
        }
    }
    return names;
}

int medea_sql_declare(sqlite3 *db, const medea_table *shape)
{
    medea_pool pool = {0};
    medea_text sql = {0};
    const char **names = medea_sql_column_names(&pool, shape, NULL);
    for (size_t i = 0; !pool.failed && i < shape->column_count; i++) {
        medea_text_add(&sql, i ? ", " : "CREATE TABLE x (");
        medea_text_add_quoted(&sql, names[i], '"');
        medea_text_format(&sql, " %s %s", medea_sql_type(shape->columns[i].type),
                          medea_unit_name(shape->columns[i].unit));
    }
    medea_text_add(&sql, ")");
    const int code = pool.failed || sql.failed ? SQLITE_NOMEM : sqlite3_declare_vtab(db, sql.data);
    if (code == SQLITE_OK)
        sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS); /* users' views may read it */
    medea_text_release(&sql);
    medea_pool_release(&pool);
    return code;
}

/* OR FAIL spares SQLite a journal per statement: the caller's transaction undoes a failure. */
static int prepare_insert(medea_store *store, const char *name, size_t width, size_t row_count,
                          sqlite3_stmt **out)
{
    medea_text sql = {0};
    medea_text_add(&sql, "INSERT OR FAIL INTO main.");
    medea_text_add_quoted(&sql, name, '"');
    for (size_t row = 0; row < row_count; row++) {
        medea_text_add(&sql, row ? ",(?" : " VALUES (?");
        for (size_t i = 1; i < width; i++)
            medea_text_add(&sql, ",?");
        medea_text_add(&sql, ")");
    }
    const int code =
        sql.failed ? SQLITE_NOMEM : sqlite3_prepare_v2(store->db, sql.data, -1, out, NULL);
    medea_text_release(&sql);
    return code;
}

/* Binds every `width`th parameter from `position` on. SQLite takes NaN as NULL. */
static int bind_column(sqlite3_stmt *statement, int position, int width, const medea_column *column,
                       size_t from, size_t to)
{
    int code = SQLITE_OK;
    if (column->type == MEDEA_REAL)
        for (size_t row = from; row < to && code == SQLITE_OK; row++, position += width)
            code = sqlite3_bind_double(statement, position, column->reals[row]);
    else
        for (size_t row = from; row < to && code == SQLITE_OK; row++, position += width)
            code = medea_sql_bind(statement, position, medea_column_value(column, row));
    return code;
}

static int insert_batch(sqlite3_stmt *statement, const medea_value *first, const medea_table *rows,
                        size_t from, size_t to)
{
    const int start = first ? 2 : 1, width = start - 1 + (int)rows->column_count;
    int code = SQLITE_OK;
    for (int row = 0; first && row < (int)(to - from) && code == SQLITE_OK; row++)
        code = medea_sql_bind(statement, 1 + row * width, *first);
    for (size_t i = 0; i < rows->column_count && code == SQLITE_OK; i++)
        code = bind_column(statement, start + (int)i, width, &rows->columns[i], from, to);
    if (code != SQLITE_OK)
        return code;
    sqlite3_step(statement);
    return sqlite3_reset(statement);
}

/* Inserts the rows from..to, a multiple of `batch`, with that many to a statement. */
static medea_status insert_range(medea_store *store, const char *name, const medea_value *first,
                                 const medea_table *rows, size_t from, size_t to, size_t batch,
                                 medea_error *err)
{
    if (from == to)
        return MEDEA_OK;
    sqlite3_stmt *statement = NULL;
    medea_status status = MEDEA_OK;
    int code = prepare_insert(store, name, rows->column_count + (first != NULL), batch, &statement);
    for (size_t row = from; row < to && code == SQLITE_OK && status == MEDEA_OK; row += batch) {
        code = insert_batch(statement, first, rows, row, row + batch);
        if ((row + batch) % ROWS_BETWEEN_REPORTS < batch)
            status = medea_progress("storing rows", (double)row / (double)rows->row_count, err);
    }
    if (code != SQLITE_OK)
        status = medea_store_fail(store, code, err);
    sqlite3_finalize(statement);
    return status;
}

medea_status medea_store_insert(medea_store *store, const char *name, const medea_value *first,
                                const medea_table *rows, medea_error *err)
{
    if (!rows || rows->failed)
        return medea_fail_memory(err);
    const size_t count = rows->row_count;
    const size_t batch = MEDEA_MAX(VALUES_PER_INSERT / (rows->column_count + 1), 1);
    /* A long statement takes longer to compile than a few rows take to insert. */
    const size_t batched = count < 8 * batch ? 0 : count - count % batch;
    const medea_status status = insert_range(store, name, first, rows, 0, batched, batch, err);
    return status == MEDEA_OK ? insert_range(store, name, first, rows, batched, count, 1, err)
                              : status;
}
