#include "base/progress.h"
#include "ingest/nsight/export.h"
#include <sys/stat.h>

#define TAKE_ROW "medea_take_row"

enum {
    LONGEST_VALUE = 16 << 20,
    LEAST_ROW_BYTES = 4, /* a damaged file can list the same pages again and again */
    ROWS_BETWEEN_CHECKS = 1 << 16
};

static medea_status fail(const nsight_database *database, const char *table, medea_error *err)
{
    if (sqlite3_errcode(database->handle) == SQLITE_NOMEM)
        return medea_fail_memory(err);
    return medea_fail(err, MEDEA_ERR_DATA,
                      "%s: cannot read %s (%s); the file may be cut off, so export it again",
                      database->name, table, sqlite3_errmsg(database->handle));
}

static int only_reads(void *context, int action, const char *first, const char *second,
                      const char *schema, const char *view)
{
    (void)context, (void)schema;
    const bool takes_rows = action == SQLITE_FUNCTION && strcmp(second, TAKE_ROW) == 0;
    const bool lists_columns = action == SQLITE_PRAGMA && strcmp(first, "table_xinfo") == 0;
    return !view &&
                   (action == SQLITE_SELECT || action == SQLITE_READ || lists_columns || takes_rows)
               ? SQLITE_OK
               : SQLITE_DENY;
}

/* An immutable file is neither locked nor given a journal beside it. */
static int open_immutable(const char *path, sqlite3 **out)
{
    medea_text uri = {0};
    medea_text_add(&uri, *path == '/' ? "file://" : "file:./");
    for (const char *at = path; *at; at++)
        medea_text_format(&uri, strchr("%?#", *at) ? "%%%02X" : "%c", *at);
    medea_text_add(&uri, "?immutable=1");
    const int code =
        uri.failed
            ? SQLITE_NOMEM
            : sqlite3_open_v2(uri.data, out,
                              SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    medea_text_release(&uri);
    return code;
}

medea_status medea_nsight_open(const medea_input *input, nsight_database *out, medea_error *err)
{
    *out = (nsight_database){.name = input->name};
    struct stat facts;
    int code = SQLITE_NOTADB;
    if (strcmp(input->path, "-") != 0 && stat(input->path, &facts) == 0 && S_ISREG(facts.st_mode)) {
        out->most_rows = facts.st_size / LEAST_ROW_BYTES;
        code = open_immutable(input->path, &out->handle);
    }
    if (code == SQLITE_OK) {
        sqlite3_db_config(out->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
        sqlite3_db_config(out->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
        sqlite3_db_config(out->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
        sqlite3_db_config(out->handle, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
        sqlite3_drop_modules(out->handle, NULL);
        sqlite3_limit(out->handle, SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
        code = sqlite3_exec(out->handle, "PRAGMA cell_size_check = ON; SELECT 1 FROM sqlite_master",
                            NULL, NULL, NULL);
        sqlite3_set_authorizer(out->handle, only_reads, NULL);
    }
    if (code == SQLITE_NOTADB)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s is not a plain SQLite file; an Nsight export that is compressed or "
                          "piped has to be saved as one first",
                          input->name);
    return code == SQLITE_OK ? MEDEA_OK : fail(out, "its list of tables", err);
}

void medea_nsight_close(nsight_database *database)
{
    sqlite3_close(database->handle);
    database->handle = NULL;
}

bool medea_nsight_has(const nsight_database *database, const char *table)
{
    return sqlite3_table_column_metadata(database->handle, "main", table, NULL, NULL, NULL, NULL,
                                         NULL, NULL) == SQLITE_OK;
}

/* A generated column could be any computation, so it counts as missing. */
static bool list_columns(const nsight_database *database, const char *table, medea_text *out)
{
    char sql[100];
    sqlite3_snprintf(sizeof sql, sql, "PRAGMA table_xinfo(%s)", table);
    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL);
    while (statement && (code = sqlite3_step(statement)) == SQLITE_ROW)
        if (sqlite3_column_int(statement, 6) == 0 && sqlite3_column_text(statement, 1))
            medea_text_format(out, "%s|", (const char *)sqlite3_column_text(statement, 1));
    sqlite3_finalize(statement);
    return code == SQLITE_DONE;
}

typedef struct {
    sqlite3_stmt *statement;
    int count, text_column;
    const nsight_database *database;
    const char *table;
    nsight_row_reader *read;
    void *context;
    int64_t row_count;
    medea_status status;
    medea_error *err;
} selection;

static medea_status prepare(const nsight_database *database, const char *table, const char *columns,
                            selection *out, medea_error *err)
{
    medea_text present = {0}, sql = {0};
    medea_status status =
        list_columns(database, table, &present) ? MEDEA_OK : fail(database, table, err);
    for (const char *at = columns; status == MEDEA_OK && *at; at += strspn(at, "!$ ")) {
        const medea_field name = {at, strcspn(at, "!$ ")};
        const bool has = medea_field_is(name, medea_text_string(&present));
        at += name.length;
        if (!has && *at == '!')
            status = medea_fail(err, MEDEA_ERR_DATA, "%s: the table %s has no column %.*s",
                                database->name, table, MEDEA_QUOTE(name));
        if (*at == '$')
            out->text_column = out->count;
        medea_text_add(&sql, out->count++ ? ", " : "SELECT " TAKE_ROW "(");
        medea_text_format(&sql, has ? "[%.*s]" : "NULL", MEDEA_QUOTE(name));
    }
    medea_text_format(&sql, ") FROM %s NOT INDEXED", table);
    if (status == MEDEA_OK && (sql.failed || present.failed))
        status = medea_fail_memory(err);
    if (status == MEDEA_OK &&
        sqlite3_prepare_v2(database->handle, sql.data, -1, &out->statement, NULL) != SQLITE_OK)
        status = fail(database, table, err);
    medea_text_release(&present);
    medea_text_release(&sql);
    return status;
}

/* Rows come as the arguments of an aggregate, which takes half the time of stepping through them.
 */
static void take_row(sqlite3_context *call, int count, sqlite3_value **values)
{
    selection *self = sqlite3_user_data(call);
    nsight_row row;
    row.text = (medea_field){NULL, 0};
    for (int i = 0; i < count; i++) {
        const int type = sqlite3_value_type(values[i]);
        row.at[i] = type == SQLITE_INTEGER ? sqlite3_value_int64(values[i]) : NSIGHT_NULL;
        const unsigned char *text =
            i == self->text_column && type == SQLITE_TEXT ? sqlite3_value_text(values[i]) : NULL;
        if (text)
            row.text = medea_field_of((const char *)text);
    }
    self->read(self->context, &row);
    if (++self->row_count > self->database->most_rows)
        self->status =
            medea_fail(self->err, MEDEA_ERR_DATA, "%s is damaged: the table %s has no end",
                       self->database->name, self->table);
    else if (self->row_count % ROWS_BETWEEN_CHECKS == 0)
        self->status = medea_progress("reading the export", -1, self->err);
    if (self->status != MEDEA_OK)
        sqlite3_result_error_code(call, SQLITE_ABORT);
}

static void end_rows(sqlite3_context *call)
{
    (void)call;
}

medea_status medea_nsight_scan(const nsight_database *database, const char *table,
                               const char *columns, nsight_row_reader *read, void *context,
                               medea_error *err)
{
    if (!medea_nsight_has(database, table))
        return MEDEA_OK;
    selection rows = {NULL, 0, -1, database, table, read, context, .err = err};
    if (sqlite3_create_function(database->handle, TAKE_ROW, -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                &rows, NULL, take_row, end_rows) != SQLITE_OK)
        return fail(database, table, err);
    rows.status = prepare(database, table, columns, &rows, err);
    if (rows.status == MEDEA_OK && sqlite3_step(rows.statement) != SQLITE_ROW &&
        rows.status == MEDEA_OK)
        rows.status = fail(database, table, err);
    sqlite3_finalize(rows.statement);
    return rows.status;
}
