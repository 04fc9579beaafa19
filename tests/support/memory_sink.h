/* A sink that keeps all it is given, as it was given, for the tests of importers. */
#ifndef MEDEA_TESTS_MEMORY_SINK_H
#define MEDEA_TESTS_MEMORY_SINK_H
#include "base/read_options.h"
#include "base/sink.h"
#include "check.h"

typedef struct {
    medea_event *items;
    size_t count, capacity;
} memory_events;

typedef struct {
    medea_run *run;
    const char *label;
    memory_events *events; /* one for each location */
    size_t events_count, events_capacity;
    medea_profile_cell *cells;
    size_t cell_count, cell_capacity;
    medea_table *table; /* all batches joined; NULL if none came */
    medea_table_kind table_kind;
    bool ended;
} memory_run;

typedef struct memory_sink {
    medea_sink sink;
    memory_run *runs;
    size_t run_count, run_capacity;
    struct memory_sink *older;
} memory_sink;

/** An empty sink. It lasts until the program ends, as does all that is returned below. */
memory_sink *memory_sink_create(void);

/** Reads `path`, which must succeed. `options` may be NULL. */
memory_sink *ingest_all(const char *path, const medea_read_options *options);

/** The same, for an input that must hold exactly one run. */
const memory_run *ingest_run(const char *path, const medea_read_options *options);

/** Writes `text` to a scratch file called `name`, and reads its one run. */
const memory_run *ingest_text(const char *name, const char *text);

/** Reads `path`, which must fail. Returns the message. */
const char *ingest_error(const char *path, const medea_read_options *options);

/** The repair of that kind, or NULL; and its count, or 0. */
const medea_repair *repair_of(const memory_run *kept, const char *kind);
uint64_t repair_count(const memory_run *kept, const char *kind);

/** A cell of the run's table, which must exist. Missing is NaN, or "". */
double cell_number(const memory_run *kept, const char *column, size_t row);
const char *cell_text(const memory_run *kept, const char *column, size_t row);

#endif
