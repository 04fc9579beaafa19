/* How a table lies in its file, found from the first lines: separator, header and first row. */
#ifndef MEDEA_INGEST_CSV_LAYOUT_H
#define MEDEA_INGEST_CSV_LAYOUT_H
#include "ingest/field.h"
#include "ingest/input.h"

typedef struct {
    medea_field name;     /* as written; empty without a header */
    bool has_values;      /* its first cells are mostly numbers or dates */
    char plain_mark;      /* the decimal mark if they are all plain numbers; else NUL */
    bool may_be_versions; /* so 1.10 must keep its spelling until that is settled */
} medea_csv_column_plan;

typedef struct {
    char separator;    /* as in medea_csv_record */
    char decimal_mark; /* by --decimal, else NUL */
    medea_csv_column_plan *columns;
    size_t width;
    size_t least_width; /* a row may lack the unnamed columns at the end */

    size_t header_line, units_line; /* 0 if there is none */
    size_t title_count;             /* of the lines above the table that are no comments */
    size_t first_line, first_byte;  /* where its rows begin */
    bool is_regular;                /* the text looks like a table, whatever its file's name */
    medea_pool pool;
} medea_csv_layout;

/** `text` is the start of the input, in whole lines. Release `out` even after a failure. */
MEDEA_MUST_USE medea_status medea_csv_layout_find(const medea_input *input, medea_field text,
                                                  medea_csv_layout *out, medea_error *err);
void medea_csv_layout_release(medea_csv_layout *layout);

/** Whether a row whose first field is `first` may be a comment. */
bool medea_csv_is_comment(medea_field first);

#endif
