/* The first records of a file, with the kind of each cell, under the separator that suits best. */
#ifndef MEDEA_INGEST_CSV_SAMPLE_H
#define MEDEA_INGEST_CSV_SAMPLE_H
#include "ingest/csv/cell.h"

enum { MEDEA_CSV_MOST_COLUMNS = 100000 };

typedef struct {
    medea_field *fields;
    unsigned char *kinds;         /* medea_cell_kind */
    size_t count, filled, values; /* of fields: all, those not empty, and numbers or dates */
    size_t line, byte;            /* where it starts */
    bool is_comment;
} medea_csv_row;

/** Starts as {0}. */
typedef struct {
    char separator;
    medea_csv_row *rows; /* one more, an empty one, marks the end */
    size_t count;
    size_t width, regular_count; /* the most common number of fields, and how many rows have it */
    size_t filled_count;         /* of rows that are neither empty nor comments */
    double value_share;          /* of the cells of regular rows */
    medea_pool pool;             /* `failed` if memory ran out */
} medea_csv_sample;

/** Reads the start of `text`, which begins at `line`, with `separator`, or with the best if that is
 * NUL. Release the pool afterwards. */
void medea_csv_sample_take(medea_csv_sample *sample, medea_field text, size_t line, char separator);

static inline bool medea_csv_is_value(unsigned char kind)
{
    return kind == MEDEA_CELL_NUMBER || kind == MEDEA_CELL_DATE;
}

#endif
