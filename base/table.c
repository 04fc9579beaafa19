#include "base/table.h"
#include "base/text.h"
#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    medea_type type;
    medea_unit unit;
} kinds[] = {
    {"text", MEDEA_TEXT, MEDEA_UNIT_NONE},        {"int", MEDEA_INTEGER, MEDEA_UNIT_NONE},
    {"id", MEDEA_INTEGER, MEDEA_UNIT_IDENTIFIER}, {"bytes", MEDEA_INTEGER, MEDEA_UNIT_BYTES},
    {"real", MEDEA_REAL, MEDEA_UNIT_NONE},        {"seconds", MEDEA_REAL, MEDEA_UNIT_SECONDS},
    {"share", MEDEA_REAL, MEDEA_UNIT_SHARE},      {"instant", MEDEA_REAL, MEDEA_UNIT_INSTANT},
    {"size", MEDEA_REAL, MEDEA_UNIT_BYTES},
};

static void add_declared_column(medea_table *table, const char *declaration)
{
    const char *colon = strchrnul(declaration, ':');
    size_t kind = 0;
    while (kind < MEDEA_COUNT(kinds) && strcmp(kinds[kind].name, colon + (*colon != '\0')) != 0)
        kind++;
    assert(kind < MEDEA_COUNT(kinds));
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)(colon - declaration), declaration);
    medea_table_add_column(table, name, kinds[kind].type, kinds[kind].unit);
}

medea_table *medea_table_create(const char *name, const char *columns)
{
    medea_table *table = calloc(1, sizeof *table);
    if (!table)
        return NULL;
    table->name = medea_pool_text(&table->pool, name);
    size_t count;
    const char **declarations = medea_split(&table->pool, columns, ' ', &count);
    for (size_t i = 0; i < count; i++)
        add_declared_column(table, declarations[i]);
    if (table->failed || table->pool.failed) {
        medea_table_destroy(table);
        return NULL;
    }
    return table;
}

static void release_column(medea_column *column)
{
    free(column->reals);
    medea_names_release(&column->words);
}

void medea_table_destroy(medea_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->column_count; i++)
        release_column(&table->columns[i]);
    free(table->columns);
    medea_pool_release(&table->pool);
    free(table);
}

static bool allocate_cells(medea_column *column, size_t capacity)
{
    const size_t cell_size = column->type == MEDEA_TEXT ? sizeof(uint32_t) : sizeof(double);
    void *cells = reallocarray(column->reals, MEDEA_MAX(capacity, 1), cell_size);
    if (cells)
        column->reals = cells;
    return cells != NULL;
}

static void clear_cells(medea_column *column, size_t from, size_t to)
{
    for (size_t row = from; row < to; row++) {
        if (column->type == MEDEA_REAL)
            column->reals[row] = NAN;
        else if (column->type == MEDEA_INTEGER)
            column->integers[row] = MEDEA_MISSING_INTEGER;
        else
            column->codes[row] = MEDEA_NONE;
    }
}

medea_column *medea_table_add_column(medea_table *table, const char *name, medea_type type,
                                     medea_unit unit)
{
    if (!table || table->failed)
        return NULL;
    medea_column column = {.name = medea_pool_text(&table->pool, name), .type = type, .unit = unit};
    table->failed =
        table->pool.failed ||
        !medea_reserve(table->columns, table->column_capacity, table->column_count + 1) ||
        !allocate_cells(&column, table->row_capacity);
    if (table->failed)
        return NULL;
    clear_cells(&column, 0, table->row_count);
    table->columns[table->column_count] = column;
    return &table->columns[table->column_count++];
}

static bool reserve_rows(medea_table *table, size_t row_count)
{
    if (!table || table->failed)
        return false;
    if (row_count <= table->row_capacity)
        return true;
    const size_t capacity = MEDEA_MAX(row_count, MEDEA_MAX(2 * table->row_capacity, 16));
    for (size_t i = 0; i < table->column_count && !table->failed; i++)
        table->failed = !allocate_cells(&table->columns[i], capacity);
    if (!table->failed)
        table->row_capacity = capacity;
    return !table->failed;
}

bool medea_table_resize(medea_table *table, size_t row_count)
{
    if (!reserve_rows(table, row_count))
        return false;
    for (size_t i = 0; i < table->column_count; i++)
        clear_cells(&table->columns[i], table->row_count, row_count);
    table->row_count = row_count;
    return true;
}

/* `value` is no wider than the column. */
static bool put(medea_column *column, size_t row, medea_value value)
{
    if (value.type == MEDEA_NULL) {
        clear_cells(column, row, row + 1);
    } else if (column->type == MEDEA_REAL) {
        column->reals[row] = medea_value_number(value);
    } else if (column->type == MEDEA_INTEGER) {
        column->integers[row] = value.integer;
    } else {
        medea_label buffer;
        const char *text = medea_value_text(value, &buffer);
        column->codes[row] = medea_names_add(&column->words, text, strlen(text));
        return column->codes[row] != MEDEA_NONE;
    }
    return true;
}

static bool widen(const medea_table *table, medea_column *column, medea_type type)
{
    medea_column wide = {.name = column->name, .type = type, .unit = column->unit};
    bool done = allocate_cells(&wide, table->row_capacity);
    for (size_t row = 0; done && row < table->row_count; row++)
        done = put(&wide, row, medea_column_value(column, row));
    release_column(done ? column : &wide);
    if (done)
        *column = wide;
    return done;
}

void medea_table_set(medea_table *table, size_t row, size_t column, medea_value value)
{
    if (!table || table->failed)
        return;
    medea_column *cells = &table->columns[column];
    if ((value.type > cells->type && !widen(table, cells, value.type)) || !put(cells, row, value))
        table->failed = true;
}

void medea_table_append(medea_table *table, const medea_value *values, size_t count)
{
    if (!table || !reserve_rows(table, table->row_count + 1))
        return;
    assert(count <= table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        medea_table_set(table, table->row_count, i, i < count ? values[i] : medea_null());
    table->row_count += !table->failed;
}

void medea_table_extend(medea_table *table, const medea_table *more)
{
    if (!table || !medea_table_resize(table, table->row_count + more->row_count))
        return;
    const size_t before = table->row_count - more->row_count;
    for (size_t i = 0; i < more->column_count; i++) {
        const medea_column *from = &more->columns[i], *to = medea_table_find(table, from->name);
        if (!to && !(to = medea_table_add_column(table, from->name, from->type, from->unit)))
            return;
        const size_t column = (size_t)(to - table->columns);
        for (size_t row = 0; row < more->row_count; row++)
            medea_table_set(table, before + row, column, medea_column_value(from, row));
    }
}

medea_column *medea_table_find(const medea_table *table, const char *name)
{
    medea_column *near = NULL;
    for (size_t i = 0; i < table->column_count; i++) {
        if (strcmp(table->columns[i].name, name) == 0)
            return &table->columns[i];
        if (!near && strcasecmp(table->columns[i].name, name) == 0)
            near = &table->columns[i];
    }
    return near;
}

medea_table *medea_table_select(const medea_table *table, const size_t *rows, size_t count)
{
    medea_table *selected = medea_table_create(table->name, "");
    medea_table_resize(selected, count);
    for (size_t i = 0; i < table->column_count; i++) {
        const medea_column *column = &table->columns[i];
        medea_table_add_column(selected, column->name, column->type, column->unit);
        for (size_t row = 0; row < count; row++)
            medea_table_set(selected, row, i, medea_column_value(column, rows[row]));
    }
    if (selected && selected->failed) {
        medea_table_destroy(selected);
        return NULL;
    }
    return selected;
}

const char *medea_value_text(medea_value value, medea_label *buffer)
{
    if (value.type == MEDEA_NULL || value.type == MEDEA_TEXT)
        return value.type == MEDEA_TEXT ? value.text : "";
    if (value.type == MEDEA_REAL)
        *buffer = medea_real_text(value.real);
    else
        *medea_integer_write(value.integer, buffer->text) = '\0';
    return buffer->text;
}

const char *medea_value_show(medea_value value, medea_unit unit, medea_label *buffer)
{
    if (value.type == MEDEA_NULL)
        return "-";
    if (value.type == MEDEA_TEXT || unit == MEDEA_UNIT_IDENTIFIER)
        return medea_value_text(value, buffer);
    *buffer = medea_show(medea_value_number(value), unit);
    return buffer->text;
}

bool medea_column_is_blank(const medea_table *table, const medea_column *column)
{
    for (size_t row = 0; row < table->row_count; row++)
        if (medea_column_value(column, row).type != MEDEA_NULL)
            return false;
    return table->row_count > 0;
}
