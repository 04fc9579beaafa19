/* For monitors that print a line of names, and then a line of values for each sample. */
#ifndef MEDEA_INGEST_SERIES_SHEET_H
#define MEDEA_INGEST_SERIES_SHEET_H
#include "ingest/csv/record.h"
#include "ingest/log.h"

typedef struct {
    const char *metric; /* NULL: the column holds no measurement */
    const char *entity, *unit;
    bool is_rate; /* its first value is an average since the machine started */
    double value; /* in the current line */
} medea_sheet_column;

/** Starts as {0}. */
typedef struct {
    medea_sheet_column *columns;
    size_t count;
    medea_csv_record record;
    medea_pool pool; /* of the columns and their texts */
} medea_sheet;

/** Replaces the columns by `count` empty ones. */
MEDEA_MUST_USE medea_status medea_sheet_start(medea_sheet *sheet, size_t count, medea_error *err);
const char *medea_sheet_keep(medea_sheet *sheet, medea_field text);
void medea_sheet_release(medea_sheet *sheet);

/** Splits the log's current line as CSV, into the fields of the sheet's record. */
MEDEA_MUST_USE medea_status medea_sheet_split(medea_sheet *sheet, const medea_log *log,
                                              medea_field line, char separator, medea_error *err);

MEDEA_MUST_USE medea_status medea_sheet_check_width(const medea_sheet *sheet, const medea_log *log,
                                                    size_t count, medea_error *err);

/** Sets a column's value. An empty `cell` is missing. */
MEDEA_MUST_USE medea_status medea_sheet_set(medea_sheet_column *column, const medea_log *log,
                                            medea_field cell, medea_error *err);

/** Adds the values with what `when` says; a column's own entity wins. */
void medea_sheet_add(const medea_sheet *sheet, medea_log *log, medea_log_row when, bool is_first);

/** Warns that `time` counts the samples. `advice` says how to get time stamps. */
void medea_sheet_warn_untimed(medea_log *log, const char *advice);

#endif
