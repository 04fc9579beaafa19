/* A table's rows, divided by the value of one column. */
#ifndef MEDEA_BASE_GROUPS_H
#define MEDEA_BASE_GROUPS_H
#include "base/table.h"

typedef struct {
    const char *name; /* the value, exactly */
    medea_value value;
    size_t *rows; /* ascending */
    size_t row_count;
} medea_group;

typedef struct {
    medea_group *items; /* numbers in ascending order; texts in order of appearance */
    size_t count;
    size_t ungrouped; /* rows where the column is missing */
} medea_groups;

/** The groups borrow the table's texts, and `pool` owns the rest. None if the pool fails. */
medea_groups medea_groups_find(const medea_table *table, const medea_column *column,
                               medea_pool *pool);

/** Writes the finite numbers that `column` has in the group's rows, sorted, and counts them. */
size_t medea_group_sorted_values(const medea_group *group, const medea_column *column, double *out);

#endif
