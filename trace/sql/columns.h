/* The building blocks as rows. */
#ifndef MEDEA_TRACE_SQL_COLUMNS_H
#define MEDEA_TRACE_SQL_COLUMNS_H
#include "store/location_table.h"
#include "trace/match/blocks.h"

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

/* Every table starts with the call in which its location may wait. */
#define MEDEA_CALL_COLUMNS                                                                         \
    "enter:instant leave:instant callpath_id:id duration:seconds region:text callpath:text "
enum { MEDEA_CALL_COLUMN_COUNT = 6 };

/** `call` may be NULL. */
medea_value medea_call_value(const medea_block_row *row, const medea_block_call *call,
                             size_t column);

/* For the tables that read a run's blocks: those that are lent, or else newly matched ones. */
MEDEA_MUST_USE medea_status medea_scan_open_blocks(const medea_scan *scan, void **out,
                                                   medea_error *err);
void medea_scan_close_blocks(void *state);
const medea_blocks *medea_scan_blocks(const medea_scan *scan);

extern const medea_location_table medea_edge_table, medea_visit_table, medea_reading_table;

#endif
