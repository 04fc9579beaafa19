/* Taking one record of CSV text apart. Records with quoted fields go through libcsv. */
#ifndef MEDEA_INGEST_CSV_RECORD_H
#define MEDEA_INGEST_CSV_RECORD_H
#include "base/text.h"
#include "ingest/field.h"
#include <csv.h>

typedef enum {
    MEDEA_CSV_RECORD,
    MEDEA_CSV_BAD_QUOTES, /* the first line was taken, as one field */
    MEDEA_CSV_UNCLOSED,   /* the text ends inside quotes; nothing was taken */
    MEDEA_CSV_NO_MEMORY
} medea_csv_outcome;

/** Starts as {.separator = ...}, where ' ' is any run of blanks and '\n' is none. */
typedef struct {
    char separator;
    medea_fields fields; /* valid until the next record */
    size_t line_count;   /* that the record took */
    bool quoted;         /* it has a quoted field */

    struct csv_parser parser;
    medea_text unquoted;
    bool ended, failed;
} medea_csv_record;

/** Takes a record off `*rest`, which is not empty and ends with a line end. */
medea_csv_outcome medea_csv_record_read(medea_csv_record *record, medea_field *rest);
void medea_csv_record_release(medea_csv_record *record);

#endif
