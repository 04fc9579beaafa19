/* The CSV reader, for formats that are a table with a meaning of their own. */
#ifndef MEDEA_INGEST_CSV_CSV_H
#define MEDEA_INGEST_CSV_CSV_H
#include "base/table.h"
#include "ingest/input.h"

/** Reads all of `input`, and notes repairs in `run`. A row may end after `least_width` fields. */
MEDEA_MUST_USE medea_status medea_csv_read_table(medea_input *input, medea_run *run,
                                                 size_t least_width, medea_table **out,
                                                 medea_error *err);

#endif
