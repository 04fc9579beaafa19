#include "base/dataset.h"
#include "base/text.h"
#include <stdlib.h>
#include <string.h>

medea_status medea_dataset_column(const medea_dataset *data, const char *name, medea_column **out,
                                  medea_error *err)
{
    const medea_table *table = data->table;
    *out = medea_table_find(table, name);
    if (*out)
        return MEDEA_OK;
    medea_text known = {0};
    for (size_t i = 0; i < table->column_count; i++)
        medea_text_format(&known, "%s%s", i ? ", " : "", table->columns[i].name);
    medea_error_set(err, "%s has no column '%s'; it has %s", table->name, name,
                    medea_text_string(&known));
    medea_text_release(&known);
    return MEDEA_ERR_DATA;
}

static void choose(medea_dataset *data, medea_column *column)
{
    if (column->type == MEDEA_INTEGER) { /* in place: both take 8 bytes */
        for (size_t row = 0; row < data->table->row_count; row++) {
            const double real = medea_column_number(column, row);
            memcpy(&column->integers[row], &real, sizeof real);
        }
        column->type = MEDEA_REAL;
    }
    data->chosen[data->chosen_count++] = column;
}

static medea_status refuse_text(const medea_table *table, const medea_column *column,
                                medea_error *err)
{
    for (size_t row = 0; row < table->row_count; row++) {
        const medea_value value = medea_column_value(column, row);
        double number;
        if (value.type == MEDEA_TEXT && !medea_parse_real(value.text, strlen(value.text), &number))
            return medea_fail(err, MEDEA_ERR_DATA,
                              "%s: column '%s' holds text, not numbers: row %zu has '%.60s'",
                              table->name, column->name, row + 1, value.text);
    }
    return medea_fail(err, MEDEA_ERR_DATA, "%s: column '%s' %s", table->name, column->name,
                      column->words.count ? "holds text, not numbers" : "has no values");
}

static medea_status choose_named(medea_dataset *data, const char *name, medea_error *err)
{
    medea_column *column;
    const medea_status status = medea_dataset_column(data, name, &column, err);
    if (status != MEDEA_OK)
        return status;
    if (column->type == MEDEA_TEXT)
        return refuse_text(data->table, column, err);
    for (size_t i = 0; i < data->chosen_count; i++)
        if (data->chosen[i] == column)
            return medea_fail(err, MEDEA_ERR_DATA, "column '%s' is named twice", name);
    choose(data, column);
    return MEDEA_OK;
}

static bool is_measurement(const medea_table *table, const medea_column *column)
{
    if (column->type == MEDEA_TEXT || column->unit == MEDEA_UNIT_IDENTIFIER ||
        column->unit == MEDEA_UNIT_INSTANT)
        return false;
    for (size_t row = 0; row < table->row_count; row++)
        if (!isnan(medea_column_number(column, row)))
            return true;
    return false;
}

static void choose_measurements(medea_dataset *data, const char **except, size_t except_count)
{
    for (size_t i = 0; i < data->table->column_count; i++) {
        medea_column *column = &data->table->columns[i];
        bool wanted = is_measurement(data->table, column);
        for (size_t j = 0; wanted && j < except_count; j++)
            wanted = medea_table_find(data->table, except[j]) != column;
        if (wanted)
            choose(data, column);
    }
}

medea_status medea_dataset_choose(medea_dataset *data, const char *list, const char *except,
                                  medea_error *err)
{
    medea_status status = MEDEA_OK;
    medea_pool pool = {0};
    size_t count;
    const char **names = medea_split(&pool, list ? list : except, ',', &count);
    if (list && count > 1 && medea_table_find(data->table, list)) { /* a name with a comma */
        names[0] = list;
        count = 1;
    }
    free(data->chosen);
    data->chosen = calloc(data->table->column_count + 1, sizeof *data->chosen);
    data->chosen_count = 0;
    data->chosen_by_user = list != NULL;
    if (!data->chosen || pool.failed)
        status = medea_fail_memory(err);
    else if (!list)
        choose_measurements(data, names, count);
    for (size_t i = 0; list && i < count && status == MEDEA_OK; i++)
        status = choose_named(data, names[i], err);
    if (status == MEDEA_OK && data->chosen_count == 0)
        status =
            medea_fail(err, MEDEA_ERR_DATA, "%s has no column of measured numbers%s",
                       data->table->name, list ? " in that list" : "; name one with --columns");
    medea_pool_release(&pool);
    return status;
}

void medea_dataset_release(medea_dataset *data)
{
    medea_table_destroy(data->table);
    free(data->chosen);
    *data = (medea_dataset){0};
}
