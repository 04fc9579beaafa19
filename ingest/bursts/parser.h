/* The lines of a profile.bursts, whose format record/collector/sheet.h gives. */
#ifndef MEDEA_INGEST_BURSTS_PARSER_H
#define MEDEA_INGEST_BURSTS_PARSER_H
#include "base/sink.h"

#define MEDEA_BURSTS_FILE "profile.bursts"
#define MEDEA_BURSTS_MARK "medea-profile\t"

enum { MEDEA_BURSTS_COLUMNS = 11 };

typedef enum {
    MEDEA_BURSTS_WITHIN, /* a burst is under way */
    MEDEA_BURSTS_WHOLE,  /* the line has ended one; take its cells and set `cell_count` to 0 */
    MEDEA_BURSTS_RESTART,
    MEDEA_BURSTS_END
} medea_bursts_step;

typedef struct {
    uint32_t *items;
    size_t count, capacity;
} medea_bursts_indices;

/** Starts as {0}, with `run` set. */
typedef struct {
    medea_run *run;
    medea_bursts_step step;
    medea_profile_cell *cells; /* exclusive values, of an iteration or, as MEDEA_NONE, of none */
    size_t cell_count, cell_capacity;

    bool has_version, has_block;
    uint32_t location, iteration;           /* of the rows that follow */
    uint32_t metrics[MEDEA_BURSTS_COLUMNS]; /* 1 more than the run's index; 0 until it is needed */
    medea_bursts_indices regions, paths;    /* the run's index for each of the file's */
    medea_bursts_indices next_iterations;   /* by location: the least that may still come */
    medea_names location_names;
    medea_table *threads,
        *lines; /* as in base/sink.h, or NULL; the first has a row for each location */
} medea_bursts_parser;

/** Reads one line, without its end, and may change it. An error gives just the cause. */
MEDEA_MUST_USE medea_status medea_bursts_parse(medea_bursts_parser *parser, char *line,
                                               medea_error *err);

/** Notes in the run that the file stops before its end. */
void medea_bursts_note_unfinished(medea_bursts_parser *parser);
void medea_bursts_release(medea_bursts_parser *parser);

#endif
