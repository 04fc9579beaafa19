/* What the header says about the columns. */
#include "ingest/csv/columns.h"
#include <ctype.h>
#include <stdlib.h>

enum { LONG_COUNT = 100 };

const char *medea_csv_unprotected(const char *text)
{
    const size_t apostrophes = strspn(text, "'");
    return text + (apostrophes > 0 && text[apostrophes] && strchr("=+-@\t\r", text[apostrophes]));
}

/* SQL does not tell Time from time. */
static bool claim(medea_names *taken, const char *name, medea_pool *pool)
{
    const size_t length = strlen(name), before = taken->count;
    char *folded = medea_pool_copy(pool, name, length + 1, 1);
    for (size_t i = 0; folded && i < length; i++)
        folded[i] = (char)tolower((unsigned char)folded[i]);
    pool->failed |= !folded || medea_names_add(taken, folded, length) == MEDEA_NONE;
    return pool->failed || taken->count > before;
}

bool medea_csv_add_columns(medea_table *table, const medea_csv_layout *layout, medea_run *run)
{
    medea_pool pool = {0};
    medea_names taken = {0};
    bool *is_first = medea_pool_take(&pool, layout->width, sizeof *is_first);
    for (size_t i = 0; is_first && i < layout->width; i++)
        is_first[i] = layout->columns[i].name.length > 0 &&
                      claim(&taken, medea_csv_unprotected(layout->columns[i].name.text), &pool);
    for (size_t i = 0; is_first && !pool.failed && i < layout->width; i++) {
        const bool named = layout->columns[i].name.length > 0;
        const char *given = named ? medea_csv_unprotected(layout->columns[i].name.text)
                                  : medea_pool_format(&pool, "column%zu", i + 1);
        const char *name = given;
        for (size_t copy = 2; !is_first[i] && !claim(&taken, name, &pool); copy++)
            name = medea_pool_format(&pool, "%s_%zu", given, copy < 10 ? copy : copy + i);
        if (named && name != given)
            medea_run_repair(run, "duplicate_name", 1,
                             "line %zu: the name '%s' is taken, so column %zu is called '%s'",
                             layout->header_line, given, i + 1, name);
        medea_table_add_column(table, name, MEDEA_INTEGER, MEDEA_UNIT_NONE);
    }
    const bool done = !pool.failed && !table->failed;
    medea_names_release(&taken);
    medea_pool_release(&pool);
    return done;
}

/* 1, 2, 3 may be a measurement, such as a number of threads, unless it goes on and on. */
static bool numbers_rows(const medea_table *table, const medea_csv_column_plan *plan,
                         bool has_header, medea_run *run)
{
    const medea_column *column = &table->columns[0];
    const double first = medea_column_number(column, 0);
    if (table->column_count < 2 || (first != 0 && first != 1))
        return false;
    for (size_t row = 1; row < table->row_count; row++)
        if (medea_column_number(column, row) != first + (double)row)
            return false;
    if (has_header && medea_field_is(plan->name, "|#|unnamed: 0|index|idx|i|t|row|no|no.|nr|"
                                                 "obs|step|iteration|sample|trial|run|rank"))
        return true;
    if (table->row_count < LONG_COUNT ||
        (has_header &&
         medea_field_is(
             plan->name,
             "x|n|p|size|length|bytes|value|ranks|procs|processors|threads|nodes|cores")))
        return false;
    medea_run_repair(
        run, "row_numbers", 1,
        "column '%s' counts the rows, so analyses leave it out unless --columns names it",
        column->name);
    return true;
}

static bool is_unix_time(const medea_column *column)
{
    const double first = medea_column_number(column, 0);
    return first > 6e8 && first < 4e9 &&
           medea_field_is(medea_field_of(column->name), "time|timestamp|epoch|date|unix_time|ts");
}

/* Spreadsheets count days from 1900; these are the years 1995 to 2050. */
static bool holds_serial_dates(const medea_column *column, size_t row_count)
{
    const medea_field name = medea_field_of(column->name);
    const bool names_date = medea_field_ends(name, "date") && !medea_field_ends(name, "update") &&
                            !medea_field_ends(name, "candidate");
    if (!names_date && !medea_field_ends(name, "stamp") && !medea_field_ends(name, "_at") &&
        !medea_field_is(
            name, "day|when|start|started|end|ended|finished|submit|submitted|created|updated"))
        return false;
    for (size_t row = 0; row < row_count; row++)
        if (fabs(medea_column_number(column, row) - 44750) > 10050)
            return false;
    return !isnan(medea_column_number(column, 0));
}

/* A start or an end may as well be a plain number of that size. */
static void read_serial_dates(medea_column *column, size_t row_count, medea_run *run)
{
    enum { DAY = 86400, UNIX_DAY = 25569 };
    const bool is_sure = !medea_field_is(medea_field_of(column->name), "start|end");
    medea_run_repair(run, is_sure ? "serial_dates" : "maybe_serial_dates", 1,
                     is_sure
                         ? "column '%s' holds a spreadsheet's day numbers, which were read as dates"
                         : "column '%s' may hold a spreadsheet's day numbers, which were read as "
                           "plain numbers; format them as dates before saving",
                     column->name);
    if (!is_sure)
        return;
    for (size_t row = 0; row < row_count; row++) { /* in place: both types take 8 bytes */
        const double seconds =
            round((medea_column_number(column, row) - UNIX_DAY) * DAY * 1e3) / 1e3;
        memcpy(&column->integers[row], &seconds, sizeof seconds);
    }
    column->type = MEDEA_REAL;
    column->unit = MEDEA_UNIT_INSTANT;
}

static bool is_empty(const medea_column *column, size_t row_count)
{
    for (size_t row = 0; row < row_count; row++)
        if (medea_column_value(column, row).type != MEDEA_NULL)
            return false;
    return true;
}

void medea_csv_mark_columns(medea_table *table, const medea_csv_layout *layout, medea_run *run)
{
    size_t kept = 0, first = 0;
    for (size_t i = 0; i < layout->width; i++) {
        medea_column *column = &table->columns[i];
        if (layout->width > 1 && layout->columns[i].name.length == 0 &&
            is_empty(column, table->row_count)) {
            free(column->reals);
            medea_names_release(&column->words);
            continue;
        }
        if (column->type != MEDEA_TEXT && column->unit == MEDEA_UNIT_NONE)
            column->unit = medea_is_identifier_name(column->name) ? MEDEA_UNIT_IDENTIFIER
                           : is_unix_time(column)                 ? MEDEA_UNIT_INSTANT
                                                                  : MEDEA_UNIT_NONE;
        if (column->unit == MEDEA_UNIT_NONE && holds_serial_dates(column, table->row_count))
            read_serial_dates(column, table->row_count, run);
        first = kept == 0 ? i : first;
        table->columns[kept++] = *column;
    }
    table->column_count = kept;
    if (kept > 0 && table->columns[0].unit == MEDEA_UNIT_NONE &&
        numbers_rows(table, &layout->columns[first], layout->header_line > 0, run))
        table->columns[0].unit = MEDEA_UNIT_IDENTIFIER;
}
