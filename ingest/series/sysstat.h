/* What sysstat's programs share: the banner of their text, and the meaning of their columns. */
#ifndef MEDEA_INGEST_SERIES_SYSSTAT_H
#define MEDEA_INGEST_SERIES_SYSSTAT_H
#include "ingest/log.h"

typedef enum {
    MEDEA_SYSSTAT_METRIC,
    MEDEA_SYSSTAT_ENTITY, /* names the CPU, disk or the like that a row is about */
    MEDEA_SYSSTAT_TASK,   /* a process's or thread's id, to go with its command */
    MEDEA_SYSSTAT_LABEL   /* is not kept */
} medea_sysstat_role;

typedef struct {
    medea_sysstat_role role;
    const char *name;   /* of a metric as it is stored; else as written */
    const char *unit;   /* of a metric */
    const char *prefix; /* of an entity that is a number: "cpu" */
} medea_sysstat_column;

enum { MEDEA_SYSSTAT_NAME_SIZE = 1024 };

/** A header. Starts as {0}. */
typedef struct {
    medea_sysstat_column *columns;
    size_t count;
    bool is_since_boot; /* the row's values are averages since then, and count as missing */
    bool is_inventory;  /* it lists USB devices, which are no measurements */
    double *values;     /* of the row being read, one for each column */
    char entity[MEDEA_SYSSTAT_NAME_SIZE]; /* of that row */
    medea_pool pool;
} medea_sysstat_header;

MEDEA_MUST_USE medea_status medea_sysstat_header_read(medea_sysstat_header *header,
                                                      const medea_field *names, size_t count,
                                                      medea_log *log, medea_error *err);

/** Reads `cells` as the columns from `first` up to `end`, and adds their samples with the time,
 * interval and host of `when`. */
MEDEA_MUST_USE medea_status medea_sysstat_row_read(medea_sysstat_header *header, size_t first,
                                                   size_t end, const medea_field *cells,
                                                   medea_log_row when, medea_log *log,
                                                   medea_error *err);

/** Linux 6.1.0 (node01) 03/01/24 _x86_64_ (2 CPU) */
bool medea_sysstat_is_banner(medea_field line);

/** Gives a banner's host, which the run owns, and the local midnight of its date. */
MEDEA_MUST_USE medea_status medea_sysstat_banner_read(medea_log *log, medea_field line,
                                                      const char **host, double *midnight,
                                                      medea_error *err);

/** Chinese and Japanese put a character after each number of a time or date. `out` gets the numbers
 * with `mark` between them. Any other text is returned as it is. */
medea_field medea_sysstat_with_marks(medea_field text, char mark, medea_label *out);

/** Counts a restart or a comment, if `text` is one. */
bool medea_sysstat_note(medea_log *log, medea_field text);

#endif
