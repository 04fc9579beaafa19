#include "base/rows.h"
#include "base/progress.h"
#include <stdlib.h>

typedef struct {
    medea_rows rows;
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
