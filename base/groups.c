#include "base/groups.h"
#include "base/sort.h"
#include <stdlib.h>
#include <string.h>

static uint64_t key_at(const medea_column *column, size_t row)
{
    if (column->type != MEDEA_REAL)
        return column->type == MEDEA_TEXT ? column->codes[row] : (uint64_t)column->integers[row];
    const double real = column->reals[row] + 0.0; /* -0 is 0 */
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static int by_number(const void *left, const void *right)
{
    const medea_value a = ((const medea_group *)left)->value,
                      b = ((const medea_group *)right)->value;
    if (a.type == MEDEA_INTEGER)
        return (a.integer > b.integer) - (a.integer < b.integer);
    return (a.real > b.real) - (a.real < b.real);
}

/* Gives each row the number of its group, or SIZE_MAX, and returns how many groups there are. */
static size_t number_rows(const medea_column *column, size_t row_count, size_t *numbers,
                          medea_pool *pool)
{
    medea_map known = {0};
    for (size_t row = 0; row < row_count && !pool->failed; row++) {
        numbers[row] = SIZE_MAX;
        if (medea_column_value(column, row).type == MEDEA_NULL)
            continue;
        const uint64_t *number = medea_map_insert(&known, key_at(column, row), known.count);
        pool->failed = !number;
        numbers[row] = number ? *number : SIZE_MAX;
    }
    const size_t count = known.count;
    medea_map_release(&known);
    return count;
}

medea_groups medea_groups_find(const medea_table *table, const medea_column *column,
                               medea_pool *pool)
{
    size_t *numbers = medea_pool_take(pool, table->row_count, sizeof *numbers);
    size_t *rows = medea_pool_take(pool, table->row_count, sizeof *rows);
    medea_groups groups = {.count =
                               numbers ? number_rows(column, table->row_count, numbers, pool) : 0};
    groups.items = medea_pool_take(pool, groups.count, sizeof *groups.items);
    if (!numbers || !rows || !groups.items || pool->failed)
        return (medea_groups){0};
    for (size_t row = 0; row < table->row_count; row++)
        ++*(numbers[row] == SIZE_MAX ? &groups.ungrouped : &groups.items[numbers[row]].row_count);
    for (size_t i = 0; i < groups.count; i++) {
        groups.items[i].rows = rows;
        rows += groups.items[i].row_count;
        groups.items[i].row_count = 0;
    }
    for (size_t row = 0; row < table->row_count; row++) {
        if (numbers[row] == SIZE_MAX)
            continue;
        medea_group *group = &groups.items[numbers[row]];
        group->rows[group->row_count++] = row;
        if (group->name)
            continue;
        medea_label buffer;
        group->value = medea_column_value(column, row);
        group->name = column->type == MEDEA_TEXT
                          ? group->value.text
                          : medea_pool_text(pool, medea_value_text(group->value, &buffer));
    }
    if (column->type != MEDEA_TEXT)
        qsort(groups.items, groups.count, sizeof *groups.items, by_number);
    return groups;
}

size_t medea_group_sorted_values(const medea_group *group, const medea_column *column, double *out)
{
    size_t count = 0;
    for (size_t i = 0; i < group->row_count; i++) {
        const double value = medea_column_number(column, group->rows[i]);
        if (isfinite(value))
            out[count++] = value;
    }
    medea_sort(out, count);
    return count;
}
