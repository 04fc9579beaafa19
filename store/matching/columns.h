/* The building blocks as rows. */
#ifndef MEDEA_STORE_MATCHING_COLUMNS_H
#define MEDEA_STORE_MATCHING_COLUMNS_H
#include "store/matching/blocks.h"

typedef struct {
    const medea_blocks *blocks;
    const char *const *callpath_texts;
    medea_ref ref; /* the block of the row; of a message, its send */
} medea_block_row;

typedef enum {
    MEDEA_ROWS_MESSAGES,
    MEDEA_ROWS_SENDS,
    MEDEA_ROWS_COLLECTIVES,
    MEDEA_ROWS_BARRIERS,
    MEDEA_ROWS_HANDOFFS,
    MEDEA_ROWS_PARALLELS,
    MEDEA_ROWS_IDLINGS,
    MEDEA_ROWS_COUNT
} medea_block_rows_kind;

typedef struct {
    const char *name, *columns;
    const char *filters;                /* text columns that rows are chosen by, or NULL */
    size_t filter_column, filter_count; /* they follow each other */
    medea_value (*value)(const medea_block_row *row, size_t column);
} medea_block_table;

extern const medea_block_table medea_block_tables[MEDEA_ROWS_COUNT];

#endif
