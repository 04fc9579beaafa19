/* The column table: what importers yield, analyses read and results hold.
 *
 *     medea_table *table = medea_table_create("regions", "region:text visits:int time:seconds");
 *     MEDEA_ROW(table, medea_string(name), medea_integer(visits), medea_real(seconds));
 *
 * Building needs one check, at the end: after memory runs out, `failed` is set and every addition
 * is ignored. Adding to a NULL table is ignored too. */
#ifndef MEDEA_BASE_TABLE_H
#define MEDEA_BASE_TABLE_H
#include "base/map.h"
#include "base/unit.h"
#include <math.h>

typedef enum { MEDEA_NULL, MEDEA_INTEGER, MEDEA_REAL, MEDEA_TEXT } medea_type;

/** One cell. Its text is borrowed. */
typedef struct {
    medea_type type;
    union {
        int64_t integer;
        double real;
        const char *text;
    };
} medea_value;

#define MEDEA_MISSING_INTEGER INT64_MIN

static inline medea_value medea_null(void)
{
    return (medea_value){.type = MEDEA_NULL};
}

/* MEDEA_MISSING_INTEGER, NaN and NULL each give a null. */
static inline medea_value medea_integer_value(int64_t integer)
{
    return (medea_value){integer == MEDEA_MISSING_INTEGER ? MEDEA_NULL : MEDEA_INTEGER,
                         .integer = integer};
}
#define medea_integer(integer) medea_integer_value((int64_t)(integer))

static inline medea_value medea_real(double real)
{
    return (medea_value){isnan(real) ? MEDEA_NULL : MEDEA_REAL, .real = real};
}

static inline medea_value medea_string(const char *text)
{
    return (medea_value){text ? MEDEA_TEXT : MEDEA_NULL, .text = text};
}

/** The number in `value`; NaN for text and null. */
static inline double medea_value_number(medea_value value)
{
    return value.type == MEDEA_REAL      ? value.real
           : value.type == MEDEA_INTEGER ? (double)value.integer
                                         : NAN;
}

typedef struct {
    const char *name;
    medea_type type; /* never MEDEA_NULL */
    medea_unit unit;
    union {                /* malloc'd, with room for the table's row_capacity */
        int64_t *integers; /* MEDEA_MISSING_INTEGER where missing */
        double *reals;     /* NaN where missing */
        uint32_t *codes;   /* ids in `words`; MEDEA_NONE where missing */
    };
    medea_names words;
} medea_column;

typedef struct {
    const char *name;
    medea_column *columns;
    size_t column_count, column_capacity;
    size_t row_count, row_capacity;
    bool failed;
    medea_pool pool; /* the names */
} medea_table;

/**
 * `columns` lists NAME:KIND between blanks, and may be empty. The kinds: text; int, id and bytes
 * (integers); real, seconds, share, instant and size (reals, the last in bytes).
 * Returns NULL if memory runs out.
 */
medea_table *medea_table_create(const char *name, const char *columns);
void medea_table_destroy(medea_table *table);

/** Adds a column, missing in all rows so far. Returns it (until the next is added), or NULL. */
medea_column *medea_table_add_column(medea_table *table, const char *name, medea_type type,
                                     medea_unit unit);

/** Sets the number of rows; new ones are missing in every column. False if the table failed. */
bool medea_table_resize(medea_table *table, size_t row_count);

/** Sets a cell, copying text. A value that does not fit widens the column: integer, real, text. */
void medea_table_set(medea_table *table, size_t row, size_t column, medea_value value);

/** Adds a row of `count` values from the left; further columns are missing. */
void medea_table_append(medea_table *table, const medea_value *values, size_t count);

#define MEDEA_ROW(table, ...)                                                                      \
    medea_table_append(table, (const medea_value[]){__VA_ARGS__},                                  \
                       sizeof((medea_value[]){__VA_ARGS__}) / sizeof(medea_value))

/** Adds the rows of `more`, and those of its columns that `table` lacks by name. */
void medea_table_extend(medea_table *table, const medea_table *more);

/** The column called `name`, or else the first so called in any letter case; else NULL. */
medea_column *medea_table_find(const medea_table *table, const char *name);

/** A new table of the rows at rows[0..count), in that order; NULL if memory runs out. */
medea_table *medea_table_select(const medea_table *table, const size_t *rows, size_t count);

static inline medea_value medea_column_value(const medea_column *column, size_t row)
{
    if (column->type == MEDEA_REAL)
        return medea_real(column->reals[row]);
    if (column->type == MEDEA_INTEGER)
        return medea_integer(column->integers[row]);
    const uint32_t code = column->codes[row];
    return medea_string(code == MEDEA_NONE ? NULL : column->words.strings[code]);
}

/** The cell of the column called `name`; null if there is no such column. */
static inline medea_value medea_table_value(const medea_table *table, const char *name, size_t row)
{
    const medea_column *column = medea_table_find(table, name);
    return column ? medea_column_value(column, row) : medea_null();
}

/** Whether a column of a table with rows is missing in all of them. */
bool medea_column_is_blank(const medea_table *table, const medea_column *column);

/** The number at `row`; NaN if it is missing or text. */
static inline double medea_column_number(const medea_column *column, size_t row)
{
    return medea_value_number(medea_column_value(column, row));
}

/** `value` as exact text, "" for null. A number is written into `*buffer`. */
const char *medea_value_text(medea_value value, medea_label *buffer);

/** The same for people, rounded and in a handy unit; "-" for null. */
const char *medea_value_show(medea_value value, medea_unit unit, medea_label *buffer);

#endif
