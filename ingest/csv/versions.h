/* Columns of versions, in which 1.10 comes after 1.9 and is not the number 1.1. */
#ifndef MEDEA_INGEST_CSV_VERSIONS_H
#define MEDEA_INGEST_CSV_VERSIONS_H
#include "base/table.h"
#include "ingest/csv/sample.h"

/** By the name of column `index` and its cells in `rows`, the first of the file. */
bool medea_csv_may_be_versions(medea_field name, const medea_csv_row *rows, size_t index);

/** A word such as 1.10 that shows the column to hold versions, or MEDEA_NONE. Its cells are those
 * of piece.h, with a word for each fraction that ends in 0. */
uint32_t medea_csv_version_proof(const medea_column *column, size_t row_count);

#endif
