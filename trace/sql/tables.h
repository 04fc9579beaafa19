/* The SQL tables of traces, and queries over building blocks that are in memory already. */
#ifndef MEDEA_TRACE_SQL_TABLES_H
#define MEDEA_TRACE_SQL_TABLES_H
#include "trace/match/blocks.h"

/** Lets SQL on this connection name them. */
MEDEA_MUST_USE medea_status medea_trace_tables_offer(medea_store *store, medea_error *err);

/** The column that says when a row of such a table begins; NULL for any other table. */
const char *medea_trace_table_time(const char *table);

typedef struct medea_blocks_loan {
    const medea_store *store;
    const medea_blocks *blocks;
    struct medea_blocks_loan *next;
} medea_blocks_loan;

/** Until it is recalled, the store's tables use `blocks` instead of matching their run again. */
void medea_blocks_lend(medea_blocks_loan *loan, const medea_store *store,
                       const medea_blocks *blocks);
void medea_blocks_recall(const medea_blocks_loan *loan);

/** Runs a user's SELECT, which can only read, and sees only `run` in the tables of runs. Of a
 * divided run it sees the events of this rank's locations. */
MEDEA_MUST_USE medea_status medea_run_query(medea_store *store, const medea_run *run,
                                            const char *select, medea_rows **out, medea_error *err);

/** Whether each row of a SELECT surely follows from one row of one table of events, so that it can
 * be run on the locations apart. A SELECT with a mistake is not. */
bool medea_query_is_row_wise(medea_store *store, const medea_run *run, const char *select);

/** A connection for one thread, with only the virtual tables. Close it with medea_store_close. */
MEDEA_MUST_USE medea_status medea_block_reader_open(medea_store *store, medea_store **out,
                                                    medea_error *err);

/** Compiles a SELECT over the building blocks, to be run on one location after another. Its
 * columns are numbers. medea_number_rows_restart takes the location. */
MEDEA_MUST_USE medea_status medea_block_rows_open(medea_store *reader, const medea_run *run,
                                                  const char *select, medea_rows **out,
                                                  medea_error *err);

#endif
