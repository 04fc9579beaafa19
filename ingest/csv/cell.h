/* What the text of one cell can mean. */
#ifndef MEDEA_INGEST_CSV_CELL_H
#define MEDEA_INGEST_CSV_CELL_H
#include "base/unit.h"
#include "ingest/dates.h"

typedef enum {
    MEDEA_CELL_TEXT,
    MEDEA_CELL_MISSING, /* empty, NA, null and the like */
    MEDEA_CELL_INVALID, /* an infinity or a spreadsheet's error: missing, but worth a warning */
    MEDEA_CELL_NUMBER,
    MEDEA_CELL_DATE
} medea_cell_kind;

typedef struct {
    medea_cell_kind kind;
    medea_date date;

    /* A number's value if the decimal mark is a point, and if it is a comma; NaN where it cannot
     * be. Times are in seconds, sizes in bytes, and percentages are shares. */
    double with_point, with_comma;
    medea_unit unit;
    const char *other_unit; /* such as "W" or "$"; static. NULL if `unit` says all */
    bool is_code;           /* it has only digits, and a leading zero or too many for 64 bits */
} medea_cell;

medea_cell medea_cell_read(medea_field field);

/** Whether `field` is the name of a unit, or anything in brackets. */
bool medea_cell_is_unit(medea_field field);

/** The quick way for most cells: a number with no unit, grouping or leading zero, which a double
 * holds. `mark` is the decimal mark. */
bool medea_cell_plain(medea_field field, char mark, double *value, bool *is_whole);

#endif
