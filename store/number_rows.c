/* A compiled query of numbers, for a thread that runs it many times. */
#include "store/internal.h"
#include <stdlib.h>

enum { MOST_COLUMNS = 16 };

typedef struct {
    medea_rows rows;
    medea_store *reader;
    sqlite3_stmt *statement;
    medea_table *shape;
    medea_value values[MOST_COLUMNS];
} number_rows;

static medea_status next_row(medea_rows *rows, const medea_value **row, medea_error *err)
{
    number_rows *query = (number_rows *)rows;
    const int code = sqlite3_step(query->statement);
    *row = code == SQLITE_ROW ? query->values : NULL;
    for (size_t i = 0; *row && i < query->shape->column_count; i++) {
        sqlite3_value *value = sqlite3_column_value(query->statement, (int)i);
        query->values[i] = sqlite3_value_type(value) == SQLITE_NULL
                               ? medea_null()
                               : medea_real(sqlite3_value_double(value));
    }
    return *row || code == SQLITE_DONE ? MEDEA_OK : medea_store_fail(query->reader, code, err);
}

static void close_rows(medea_rows *rows)
{
    number_rows *query = (number_rows *)rows;
    sqlite3_finalize(query->statement);
    medea_table_destroy(query->shape);
    free(query);
}

static medea_status compile(number_rows *query, const char *sql, medea_error *err)
{
    const int code = sqlite3_prepare_v2(query->reader->db, sql, -1, &query->statement, NULL);
    if (code != SQLITE_OK)
        return medea_store_fail(query->reader, code, err);
    query->rows.shape = query->shape = medea_table_create("rows", "");
    const int count = MEDEA_MIN(sqlite3_column_count(query->statement), MOST_COLUMNS);
    for (int i = 0; query->shape && i < count; i++)
        medea_table_add_column(query->shape, sqlite3_column_name(query->statement, i), MEDEA_REAL,
                               MEDEA_UNIT_NONE);
    return query->shape && !query->shape->failed ? MEDEA_OK : medea_fail_memory(err);
}

medea_status medea_number_rows_open(medea_store *reader, const char *sql, medea_rows **out,
                                    medea_error *err)
{
    number_rows *query = malloc(sizeof *query);
    if (!query)
        return medea_fail_memory(err);
    *query = (number_rows){.rows = {.next = next_row, .close = close_rows}, .reader = reader};
    const medea_status status = compile(query, sql, err);
    if (status == MEDEA_OK)
        *out = &query->rows;
    else
        close_rows(&query->rows);
    return status;
}

void medea_number_rows_restart(medea_rows *rows, int64_t parameter)
{
    const number_rows *query = (number_rows *)rows;
    sqlite3_reset(query->statement);
    sqlite3_bind_int64(query->statement, 1, parameter);
}
