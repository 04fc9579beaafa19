/* Giving each column of a file that has been read its type, unit and name. */
#ifndef MEDEA_INGEST_CSV_COLUMNS_H
#define MEDEA_INGEST_CSV_COLUMNS_H
#include "base/run.h"
#include "base/table.h"
#include "ingest/csv/layout.h"

/** What is known of a column whose cells are still those of piece.h. */
typedef struct {
    bool has_fraction;
    size_t *first_lines; /* of each of its words */
    size_t line_capacity;
} medea_csv_draft;

/** Turns the cells into integers, reals or text, and notes in `run` what could not be kept. */
MEDEA_MUST_USE medea_status medea_csv_settle_types(medea_table *table,
                                                   const medea_csv_draft *drafts,
                                                   const medea_csv_layout *layout,
                                                   const medea_input *input, medea_run *run,
                                                   medea_error *err);

/** Adds the layout's columns to `table`, under distinct names. False if memory runs out. */
bool medea_csv_add_columns(medea_table *table, const medea_csv_layout *layout, medea_run *run);

/** Drops columns with neither a name nor a value, and marks identifiers and instants. */
void medea_csv_mark_columns(medea_table *table, const medea_csv_layout *layout, medea_run *run);

/** `text` without the apostrophe that keeps spreadsheets from taking it for a formula. */
const char *medea_csv_unprotected(const char *text);

#endif
