/* Dates in users' SQL. Times are stored as numbers, and SQLite holds any number to be less than any
 * text, so date < '2024-02-01' would be true of every row. */
#ifndef MEDEA_STUDY_SQL_DATES_H
#define MEDEA_STUDY_SQL_DATES_H
#include "base/read_options.h"
#include "base/text.h"
#include "store/store.h"

typedef struct {
    medea_store *store;             /* which the SQL will run on */
    const medea_run *run;           /* the one that all rows are of, or NULL */
    const medea_read_options *read; /* may be NULL */
} medea_sql_context;

/**
 * Adds `sql` to `out`, with each comparison of a value with a quoted date rewritten so that a
 * number is compared as a time, and a text as before. LIKE and GLOB with a pattern for dates see
 * a number as 2024-01-31 08:30:00. A date without a zone is in that of the rows' run, else in the
 * one of --time-zone, else in UTC.
 *
 * @retval MEDEA_ERR_USAGE a date may have the day or the month first
 */
MEDEA_MUST_USE medea_status medea_sql_with_dates(const char *sql, medea_sql_context context,
                                                 medea_text *out, medea_error *err);

#endif
