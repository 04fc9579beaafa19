/* An Nsight Systems export while it is read. database.c reads the foreign SQLite file, cuda.c and
 * mpi.c know its tables, and nsight.c makes the run. An export has only the tables of what it saw,
 * and their columns differ between versions. */
#ifndef MEDEA_INGEST_NSIGHT_EXPORT_H
#define MEDEA_INGEST_NSIGHT_EXPORT_H
#include "base/text.h"
#include "ingest/field.h"
#include "ingest/gpu/capture.h"
#include <sqlite3.h>

#define NSIGHT_NULL INT64_MIN
enum { NSIGHT_MOST_COLUMNS = 10 };

typedef struct {
    sqlite3 *handle;
    const char *name;
    int64_t most_rows; /* that a table can have in a file of this size */
} nsight_database;

/** A row's integers; NSIGHT_NULL for any other value, and in a column that the table lacks. */
typedef struct {
    int64_t at[NSIGHT_MOST_COLUMNS];
    medea_field text; /* of the column that holds text; NULL without one */
} nsight_row;

typedef void nsight_row_reader(void *context, const nsight_row *row);

/** Opens a file such that nothing in it can write, or run code. Close it also after a failure. */
MEDEA_MUST_USE medea_status medea_nsight_open(const medea_input *input, nsight_database *out,
                                              medea_error *err);
void medea_nsight_close(nsight_database *database);

/** Whether it has an ordinary table of that name; a view does not count. */
bool medea_nsight_has(const nsight_database *database, const char *table);

/** Gives `read` each row of `table`, if there is one. `columns` stand between blanks. One that ends
 * in ! must be there, and one that ends in $ holds the text. */
MEDEA_MUST_USE medea_status medea_nsight_scan(const nsight_database *database, const char *table,
                                              const char *columns, nsight_row_reader *read,
                                              void *context, medea_error *err);

typedef struct {
    medea_capture capture;
    medea_text scratch;
    struct nsight_mpi *mpi;

    /* Of the file being read. */
    nsight_database database;
    uint32_t file;
    size_t first_process;
    const char *host;
    int64_t origin_ns, last_ns; /* the latter on its own clock */
    medea_names strings;
    medea_map string_ids; /* the export's id -> one of `strings` */
    medea_map names;      /* (the export's id, kind of span) -> a name of the book */
} nsight_export;

/** An id of StringIds as text; NULL if there is none. */
const char *medea_nsight_string(const nsight_export *self, int64_t id);

/** The same as the name of a span. */
uint32_t medea_nsight_name(nsight_export *self, int64_t id, medea_span_kind kind);

/** The capture's process of a globalPid or globalTid. */
uint32_t medea_nsight_process(nsight_export *self, int64_t global_id);

/** A time of the file on the run's clock. One that is missing or absurd stays absurd. */
int64_t medea_nsight_time(nsight_export *self, int64_t time_ns);

/** Adds a span of the row's first three columns: start, end and globalTid. May give NULL. */
medea_raw_span *medea_nsight_on_thread(nsight_export *self, const nsight_row *row);

MEDEA_MUST_USE medea_status medea_nsight_read_cuda(nsight_export *self, medea_error *err);
MEDEA_MUST_USE medea_status medea_nsight_read_mpi(nsight_export *self, medea_error *err);

/** Turns the ranks and handles in MPI's events into processes and communicators of the run. */
void medea_nsight_finish_mpi(nsight_export *self);
void medea_nsight_release_mpi(nsight_export *self);

#endif
