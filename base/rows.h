/* Rows read once, one at a time, so that a long table need not be in memory. */
#ifndef MEDEA_BASE_ROWS_H
#define MEDEA_BASE_ROWS_H
#include "base/fail.h"
#include "base/table.h"

/** The first member of each implementation's own struct. */
typedef struct medea_rows medea_rows;
struct medea_rows {
    /* The name and the columns. Types are a guess: a value says its own. */
    const medea_table *shape;

    /* Sets `*row` to the next row's values, valid until the next call, or to NULL at the end. */
    medea_status (*next)(medea_rows *rows, const medea_value **row, medea_error *err);
    void (*close)(medea_rows *rows);
};

/** Reads `table`, which it borrows. NULL if memory runs out. */
medea_rows *medea_rows_open(const medea_table *table);
void medea_rows_close(medea_rows *rows);

/** The same, but the rows own `table`, even if they cannot be made. */
medea_rows *medea_rows_adopt(medea_table *table);

/** Cuts `*rows` down to the columns of the comma-separated `list`. `name` is theirs, for errors. */
MEDEA_MUST_USE medea_status medea_rows_keep_columns(medea_rows **rows, const char *name,
                                                    const char *list, medea_error *err);

/** Reads all that is left of `rows` into a new table. */
MEDEA_MUST_USE medea_status medea_rows_collect(medea_rows *rows, medea_table **out,
                                               medea_error *err);

#endif
