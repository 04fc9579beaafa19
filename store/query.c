/* SQL statements as rows. */
#include "store/internal.h"
#include "store/tables.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    medea_rows rows;
    medea_store *store;
    sqlite3_stmt *statement;
    medea_trust trust;
    medea_table *shape;
    medea_value *values;
    int code;      /* of the last step */
    bool consumed; /* its row was handed out */
} query;

static void close_query(medea_rows *rows)
{
    query *self = (query *)rows;
    if (!self)
        return;
    sqlite3_finalize(self->statement);
    medea_table_destroy(self->shape);
    free(self->values);
    free(self);
}

/* A step may compile the statement again, so it too runs under the authorizer. */
static medea_status step(query *self, medea_error *err)
{
    medea_store *store = self->store;
    const medea_trust outer = store->trust;
    store->trust = self->trust;
    self->code = sqlite3_step(self->statement);
    store->trust = outer;
    self->consumed = false;
    if (self->code == SQLITE_ROW || self->code == SQLITE_DONE)
        return MEDEA_OK;
    return medea_store_fail(store, self->code, err);
}

static medea_value column_value(sqlite3_stmt *statement, int column)
{
    sqlite3_value *value = sqlite3_column_value(statement, column);
    switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
        return (medea_value){MEDEA_INTEGER, .integer = sqlite3_value_int64(value)};
    case SQLITE_FLOAT:
        return medea_real(sqlite3_value_double(value));
    case SQLITE_TEXT:
        return (medea_value){MEDEA_TEXT, .text = (const char *)sqlite3_value_text(value)};
    case SQLITE_BLOB:
        return medea_string("(blob)");
    default:
        return medea_null();
    }
}

static medea_status next_row(medea_rows *rows, const medea_value **row, medea_error *err)
{
    query *self = (query *)rows;
    *row = NULL;
    const medea_status status = self->consumed ? step(self, err) : MEDEA_OK;
    if (status != MEDEA_OK || self->code != SQLITE_ROW)
        return status;
    for (size_t i = 0; i < self->shape->column_count; i++) {
        self->values[i] = column_value(self->statement, (int)i);
        if (self->values[i].type == MEDEA_TEXT && !self->values[i].text)
            return medea_fail_memory(err);
    }
    self->consumed = true;
    *row = self->values;
    return MEDEA_OK;
}

/* The narrowest guess is safe, since a table's column widens to fit what it is given. */
static medea_type guess_type(const query *self, int column)
{
    const char *declared = sqlite3_column_decltype(self->statement, column);
    const medea_type first =
        self->code == SQLITE_ROW ? column_value(self->statement, column).type : MEDEA_NULL;
    if (first != MEDEA_NULL)
        return first;
    if (declared && medea_starts_with(declared, "TEXT"))
        return MEDEA_TEXT;
    return declared && medea_starts_with(declared, "REAL") ? MEDEA_REAL : MEDEA_INTEGER;
}

/* A virtual table declares a unit after the type; those of ordinary tables are in medea_units. */
static int find_unit(const query *self, sqlite3_stmt *lookup, int column, medea_unit *out)
{
    const char *declared = sqlite3_column_decltype(self->statement, column);
    *out = declared && strchr(declared, ' ') ? medea_unit_named(strchr(declared, ' ') + 1)
                                             : MEDEA_UNIT_NONE;
    const char *table = lookup ? sqlite3_column_table_name(self->statement, column) : NULL;
    if (!table || *out != MEDEA_UNIT_NONE)
        return SQLITE_OK;
    medea_sql_bind(lookup, 1, medea_string(table));
    medea_sql_bind(lookup, 2, medea_string(sqlite3_column_origin_name(self->statement, column)));
    const unsigned char *name =
        sqlite3_step(lookup) == SQLITE_ROW ? sqlite3_column_text(lookup, 0) : NULL;
    if (name)
        *out = medea_unit_named((const char *)name);
    return sqlite3_reset(lookup);
}

static medea_status describe(query *self, medea_error *err)
{
    medea_store *store = self->store;
    const int count = sqlite3_column_count(self->statement);
    sqlite3_stmt *lookup = NULL;
    int code = SQLITE_OK;
    /* A host's SQLite may be built without the functions that trace a column to its table. */
    if (count > 0 && store->root == store && !store->is_guest)
        code = sqlite3_prepare_v2(
            store->db, "SELECT unit FROM medea_units WHERE table_name = ? AND column_name = ?", -1,
            &lookup, NULL);
    self->rows.shape = self->shape = medea_table_create("rows", "");
    for (int i = 0; i < count && code == SQLITE_OK; i++) {
        medea_unit unit;
        const char *name = sqlite3_column_name(self->statement, i);
        code = name ? find_unit(self, lookup, i, &unit) : SQLITE_NOMEM;
        if (code == SQLITE_OK)
            medea_table_add_column(self->shape, name, guess_type(self, i), unit);
    }
    const medea_status status = code == SQLITE_OK ? MEDEA_OK : medea_store_fail(store, code, err);
    sqlite3_finalize(lookup);
    self->values = calloc((size_t)count + 1, sizeof *self->values);
    return self->shape && !self->shape->failed && self->values ? status : medea_fail_memory(err);
}

/* Compiles the first statement of `*sql`, and moves `*sql` past it. */
static medea_status compile(query *self, const char **sql, medea_error *err)
{
    medea_store *store = self->store;
    sqlite3_finalize(self->statement);
    const medea_trust outer = store->trust;
    store->trust = self->trust;
    const int code = sqlite3_prepare_v2(store->db, *sql, -1, &self->statement, sql);
    store->trust = outer;
    return code == SQLITE_OK ? MEDEA_OK : medea_store_fail(store, code, err);
}

static query *create_query(medea_store *store, medea_trust trust)
{
    query *self = malloc(sizeof *self);
    if (self)
        *self = (query){.rows = {NULL, next_row, close_query}, .store = store, .trust = trust};
    return self;
}

/* Skips what is no statement: blanks, semicolons and comments. */
static const char *skip_filler(const char *sql)
{
    for (;;) {
        sql += strspn(sql, " \t\r\n\f;");
        if (medea_starts_with(sql, "--")) {
            sql = strchrnul(sql, '\n');
        } else if (medea_starts_with(sql, "/*")) {
            const char *end = strstr(sql + 2, "*/");
            sql = end ? end + 2 : strchr(sql, '\0');
        } else {
            return sql;
        }
    }
}

static medea_status start_reading(query *self, const char *sql, medea_error *err)
{
    const medea_status status = compile(self, &sql, err);
    if (status != MEDEA_OK)
        return status;
    if (*skip_filler(sql))
        return medea_fail(err, MEDEA_ERR_STORE, "only one SQL statement is allowed here");
    if (!sqlite3_stmt_readonly(self->statement))
        return medea_fail(err, MEDEA_ERR_STORE, "only a query that reads is allowed here");
    return step(self, err);
}

/* Runs all statements but the last, and takes the first step of that. */
static medea_status start_script(query *self, const char *sql, medea_error *err)
{
    medea_store *store = self->store;
    medea_status status = medea_guard_prepare(store, err);
    bool wrote = false;
    while (status == MEDEA_OK && *sql) {
        status = compile(self, &sql, err);
        sql = skip_filler(sql);
        if (status != MEDEA_OK)
            break;
        wrote |= !sqlite3_stmt_readonly(self->statement);
        do
            status = step(self, err);
        while (status == MEDEA_OK && self->code == SQLITE_ROW && *sql);
    }
    if (store->depth == 0 && !sqlite3_get_autocommit(store->db)) {
        sqlite3_reset(self->statement);
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
        if (status == MEDEA_OK)
            status = medea_fail(err, MEDEA_ERR_STORE,
                                "the transaction was rolled back: give BEGIN, the changes and "
                                "COMMIT in one command");
    }
    if (status != MEDEA_OK || !wrote)
        return status;
    store->committed |= store->depth == 0;
    return medea_tables_forget_dropped(store, err);
}

static medea_status hand_over(query *self, medea_status status, medea_rows **out, medea_error *err)
{
    if (status == MEDEA_OK)
        status = describe(self, err);
    if (status == MEDEA_OK)
        *out = &self->rows;
    else
        close_query(&self->rows);
    return status;
}

medea_status medea_store_query(medea_store *store, const char *sql, bool read_only,
                               medea_rows **out, medea_error *err)
{
    sql = skip_filler(sql);
    if (!*sql)
        return medea_fail(err, MEDEA_ERR_USAGE, "the SQL holds no statement");
    query *self = create_query(store, read_only ? MEDEA_TRUST_READER : MEDEA_TRUST_USER);
    if (!self)
        return medea_fail_memory(err);
    medea_status status = read_only ? start_reading(self, sql, err) : start_script(self, sql, err);
    return hand_over(self, status, out, err);
}

medea_status medea_store_open_rows(medea_store *store, const char *sql, const medea_value *values,
                                   size_t value_count, medea_rows **out, medea_error *err)
{
    query *self = create_query(store, MEDEA_TRUST_OWN);
    if (!self)
        return medea_fail_memory(err);
    medea_status status = compile(self, &sql, err);
    for (size_t i = 0; status == MEDEA_OK && i < value_count; i++) {
        const int code = medea_sql_bind(self->statement, (int)i + 1, values[i]);
        if (code != SQLITE_OK)
            status = medea_store_fail(store, code, err);
    }
    if (status == MEDEA_OK)
        status = step(self, err);
    return hand_over(self, status, out, err);
}

medea_status medea_store_execute(medea_store *store, const char *sql, const medea_value *values,
                                 size_t value_count, medea_table **out, medea_error *err)
{
    medea_rows *rows = NULL;
    medea_status status = medea_store_open_rows(store, sql, values, value_count, &rows, err);
    if (status == MEDEA_OK && out)
        status = medea_rows_collect(rows, out, err);
    medea_rows_close(rows);
    return status;
}
