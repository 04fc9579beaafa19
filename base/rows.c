#include "base/rows.h"
#include "base/dataset.h"
#include "base/progress.h"
#include "base/text.h"
#include <stdlib.h>

typedef struct {
    medea_rows rows;
    medea_table *owned;
    size_t next_row;
    medea_value values[];
} table_rows;

static medea_status next_of_table(medea_rows *rows, const medea_value **row, medea_error *err)
{
    (void)err;
    table_rows *self = (table_rows *)rows;
    *row = NULL;
    if (self->next_row == rows->shape->row_count)
        return MEDEA_OK;
    for (size_t i = 0; i < rows->shape->column_count; i++)
        self->values[i] = medea_column_value(&rows->shape->columns[i], self->next_row);
    self->next_row++;
    *row = self->values;
    return MEDEA_OK;
}

static void close_of_table(medea_rows *rows)
{
    medea_table_destroy(((table_rows *)rows)->owned);
    free(rows);
}

medea_rows *medea_rows_open(const medea_table *table)
{
    table_rows *self = calloc(1, sizeof *self + table->column_count * sizeof self->values[0]);
    if (!self)
        return NULL;
    self->rows = (medea_rows){table, next_of_table, close_of_table};
    return &self->rows;
}

medea_rows *medea_rows_adopt(medea_table *table)
{
    medea_rows *rows = table && !table->failed ? medea_rows_open(table) : NULL;
    if (rows)
        ((table_rows *)rows)->owned = table;
    else
        medea_table_destroy(table);
    return rows;
}

typedef struct {
    medea_rows rows;
    medea_rows *all;
    medea_table *shape; /* its pool owns the arrays */
    size_t *picks;
    medea_value *values;
} narrow_rows;

static medea_status next_narrow(medea_rows *rows, const medea_value **row, medea_error *err)
{
    narrow_rows *self = (narrow_rows *)rows;
    const medea_value *wide = NULL;
    const medea_status status = self->all->next(self->all, &wide, err);
    for (size_t i = 0; wide && i < self->shape->column_count; i++)
        self->values[i] = wide[self->picks[i]];
    *row = wide ? self->values : NULL;
    return status;
}

static void close_narrow(medea_rows *rows)
{
    narrow_rows *self = (narrow_rows *)rows;
    medea_rows_close(self->all);
    medea_table_destroy(self->shape);
}

medea_status medea_rows_keep_columns(medea_rows **rows, const char *name, const char *list,
                                     medea_error *err)
{
    medea_table *shape = medea_table_create(name, ""), all = *(*rows)->shape;
    if (!shape)
        return medea_fail_memory(err);
    all.name = name;
    size_t count;
    const char **names = medea_split(&shape->pool, list, ',', &count);
    size_t *picks = medea_pool_take(&shape->pool, count, sizeof *picks);
    medea_value *values = medea_pool_take(&shape->pool, count, sizeof *values);
    narrow_rows *self = medea_pool_take(&shape->pool, 1, sizeof *self);
    medea_status status = shape->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < count; i++) {
        medea_column *column;
        status = medea_dataset_column(&(medea_dataset){.table = &all}, names[i], &column, err);
        if (status != MEDEA_OK)
            break;
        picks[i] = (size_t)(column - all.columns);
        if (!medea_table_add_column(shape, column->name, column->type, column->unit))
            status = medea_fail_memory(err);
    }
    if (status != MEDEA_OK) {
        medea_table_destroy(shape);
        return status;
    }
    *self = (narrow_rows){{shape, next_narrow, close_narrow}, *rows, shape, picks, values};
    *rows = &self->rows;
    return MEDEA_OK;
}

void medea_rows_close(medea_rows *rows)
{
    if (rows)
        rows->close(rows);
}

medea_status medea_rows_collect(medea_rows *rows, medea_table **out, medea_error *err)
{
    medea_status status = MEDEA_OK;
    medea_table *table = medea_table_select(rows->shape, NULL, 0);
    const medea_value *row = NULL;
    while (table && !table->failed && status == MEDEA_OK) {
        status = rows->next(rows, &row, err);
        if (status != MEDEA_OK || !row)
            break;
        medea_table_append(table, row, table->column_count);
        if (table->row_count % 65536 == 0)
            status = medea_progress("reading rows", -1, err);
    }
    if (status == MEDEA_OK && (!table || table->failed))
        status = medea_fail_memory(err);
    if (status == MEDEA_OK)
        *out = table;
    else
        medea_table_destroy(table);
    return status;
}
