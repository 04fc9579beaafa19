/* Narrows a SELECT to one run, or one location, by shadowing each table with its own rows of it.
 * SQLite flattens these, so the conditions reach the virtual tables. */
#include "base/text.h"
#include "trace/sql/columns.h"
#include "trace/sql/tables.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { EVENT_TABLE_COUNT = MEDEA_ROWS_COUNT + 2 };

/* The tables of calls that are made from events. */
static const char *event_table(size_t index)
{
    return index < MEDEA_ROWS_COUNT    ? medea_block_tables[index].name
           : index == MEDEA_ROWS_COUNT ? medea_edge_table.name
                                       : medea_visit_table.name;
}

const char *medea_trace_table_time(const char *table)
{
    for (size_t i = 0; i < EVENT_TABLE_COUNT; i++)
        if (strcasecmp(table, event_table(i)) == 0 && i != MEDEA_ROWS_IDLINGS)
            return i <= MEDEA_ROWS_SENDS ? "send_enter" : "enter";
    return strcasecmp(table, medea_reading_table.name) == 0 ? "time" : NULL;
}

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
    size_t mentions = 0;
    for (size_t i = 0; i < EVENT_TABLE_COUNT; i++)
        mentions += count_mentions(select, event_table(i));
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
    for (size_t i = 0; i < EVENT_TABLE_COUNT; i++)
        shadow(&sql, event_table(i), run, copies, more);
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
    medea_status status = medea_block_reader_open(store, &reader, NULL);
    if (status == MEDEA_OK)
        status = medea_block_rows_open(reader, run, select, &rows, NULL);
    if (status == MEDEA_OK) {
        medea_number_rows_restart(rows, MEDEA_NONE);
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
    const medea_status status = medea_store_open_reader(store, out, err);
    return status == MEDEA_OK ? medea_trace_tables_offer(*out, err) : status;
}

medea_status medea_block_rows_open(medea_store *reader, const medea_run *run, const char *select,
                                   medea_rows **out, medea_error *err)
{
    medea_text sql = {0};
    for (size_t i = 0; i < EVENT_TABLE_COUNT; i++)
        if (count_mentions(select, event_table(i)) > 0)
            shadow(&sql, event_table(i), run, false, " AND location = ?1");
    medea_text_format(&sql, " %s", select);
    const medea_status status =
        sql.failed ? medea_fail_memory(err) : medea_number_rows_open(reader, sql.data, out, err);
    medea_text_release(&sql);
    return status;
}
