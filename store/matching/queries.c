/* Narrows a SELECT to one run, or one location, by shadowing each table with its own rows of it.
 * SQLite flattens these, so the conditions reach the virtual tables. */
#include "store/internal.h"
#include "store/matching/columns.h"
#include "store/matching/tables.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void shadow(medea_text *sql, const char *table, const medea_run *run, bool copies,
                   const char *more)
{
    medea_text_add(sql, sql->length == 0 ? "WITH " : ", ");
    medea_text_add_quoted(sql, table, '"');
    medea_text_add(sql, " AS ");
    medea_text_add(sql, copies ? "MATERIALIZED" : "NOT MATERIALIZED");
    medea_text_add(sql, " (SELECT * FROM main.");
    medea_text_add_quoted(sql, table, '"');
    medea_text_add(sql, " WHERE run = ");
    medea_text_add_quoted(sql, run->name, '\'');
    medea_text_format(sql, "%s)", more);
}

static bool is_name_part(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* How often `table` stands in `select` as a word, other than before one of its columns. */
static size_t count_mentions(const char *select, const char *table)
{
    const size_t length = strlen(table);
    size_t count = 0;
    for (const char *at = select; (at = strcasestr(at, table)) != NULL; at += length)
        count += (at == select || !is_name_part(at[-1])) && !is_name_part(at[length]) &&
                 at[length] != '.';
    return count;
}

static size_t count_event_tables(const char *select)
{
    size_t mentions = count_mentions(select, "visits");
    for (size_t i = 0; i < MEDEA_ROWS_COUNT; i++)
        mentions += count_mentions(select, medea_block_tables[i].name);
    return mentions;
}

/* `more` is a further condition on the tables that are made from events. */
static medea_status open_query(medea_store *store, const medea_run *run, const char *select,
                               const char *more, medea_rows **out, medea_error *err)
{
    static const char *const others[] = {"locations", "regions", "callpaths", "profile"};
    /* SQLite indexes a copy for a join, but would scan a virtual table once per row of the other.
     */
    const bool copies = count_event_tables(select) > 1;
    medea_text sql = {0};
    shadow(&sql, "visits", run, copies, more);
    for (size_t i = 0; i < MEDEA_ROWS_COUNT; i++)
        shadow(&sql, medea_block_tables[i].name, run, copies, more);
    for (size_t i = 0; i < MEDEA_COUNT(others); i++)
        shadow(&sql, others[i], run, false, "");
    medea_text_format(&sql, " SELECT * FROM (%s\n)", select);
    const medea_status status =
        sql.failed ? medea_fail_memory(err) : medea_store_query(store, sql.data, true, out, err);
    medea_text_release(&sql);
    return status;
}

medea_status medea_run_query(medea_store *store, const medea_run *run, const char *select,
                             medea_rows **out, medea_error *err)
{
    medea_text kept = {0};
    for (uint32_t i = 0; run->keepers && i < run->location_count; i++)
        if (medea_is_kept(run, i))
            medea_text_format(&kept, ", %u", i);
    medea_pool pool = {0};
    const char *more =
        run->keepers ? medea_pool_format(&pool, " AND location IN (-1%s)", medea_text_string(&kept))
                     : "";
    const medea_status status = kept.failed || pool.failed
                                    ? medea_fail_memory(err)
                                    : open_query(store, run, select, more, out, err);
    medea_text_release(&kept);
    medea_pool_release(&pool);
    return status;
}

/* A reader has no ordinary table or view, and only an aggregate makes a row of no rows. */
static bool gives_nothing_of_nothing(medea_store *store, const medea_run *run, const char *select)
{
    medea_store *reader = NULL;
    medea_rows *rows = NULL;
    const medea_value *row = NULL;
    medea_status status = medea_store_open_reader(store, &reader, NULL);
    if (status == MEDEA_OK)
        status = medea_block_rows_open(reader, run, select, &rows, NULL);
    if (status == MEDEA_OK) {
        medea_block_rows_restart(rows, MEDEA_NONE);
        status = rows->next(rows, &row, NULL);
    }
    medea_rows_close(rows);
    medea_store_close(reader);
    return status == MEDEA_OK && !row;
}

bool medea_query_is_row_wise(medea_store *store, const medea_run *run, const char *select)
{
    static const char *const mixers[] = {"join",  "group",  "having", "over",
                                         "limit", "values", "with",   "counter_readings"};
    for (size_t i = 0; i < MEDEA_COUNT(mixers); i++)
        if (count_mentions(select, mixers[i]) > 0)
            return false;
    return count_mentions(select, "select") == 1 && count_event_tables(select) == 1 &&
           gives_nothing_of_nothing(store, run, select);
}

medea_status medea_block_reader_open(medea_store *store, medea_store **out, medea_error *err)
{
    return medea_store_open_reader(store, out, err);
}

enum { MOST_COLUMNS = 16 };

typedef struct {
    medea_rows rows;
    medea_store *reader;
    sqlite3_stmt *statement;
    medea_table *shape;
    medea_value values[MOST_COLUMNS];
} block_rows;

static medea_status next_row(medea_rows *rows, const medea_value **row, medea_error *err)
{
    block_rows *query = (block_rows *)rows;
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
    block_rows *query = (block_rows *)rows;
    sqlite3_finalize(query->statement);
    medea_table_destroy(query->shape);
    free(query);
}

static medea_status compile(block_rows *query, const char *sql, medea_error *err)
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

medea_status medea_block_rows_open(medea_store *reader, const medea_run *run, const char *select,
                                   medea_rows **out, medea_error *err)
{
    block_rows *query = malloc(sizeof *query);
    if (!query)
        return medea_fail_memory(err);
    *query = (block_rows){.rows = {.next = next_row, .close = close_rows}, .reader = reader};
    medea_text sql = {0};
    for (size_t i = 0; i <= MEDEA_ROWS_COUNT; i++) {
        const char *table = i < MEDEA_ROWS_COUNT ? medea_block_tables[i].name : "visits";
        if (count_mentions(select, table) > 0)
            shadow(&sql, table, run, false, " AND location = ?1");
    }
    medea_text_format(&sql, " %s", select);
    const medea_status status = sql.failed ? medea_fail_memory(err) : compile(query, sql.data, err);
    medea_text_release(&sql);
    if (status == MEDEA_OK)
        *out = &query->rows;
    else
        close_rows(&query->rows);
    return status;
}

void medea_block_rows_restart(medea_rows *rows, uint32_t location)
{
    const block_rows *query = (block_rows *)rows;
    sqlite3_reset(query->statement);
    sqlite3_bind_int64(query->statement, 1, location);
}
