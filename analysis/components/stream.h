/* Components made from events as they are read, so that a long run is never in memory. */
#ifndef MEDEA_ANALYSIS_COMPONENTS_STREAM_H
#define MEDEA_ANALYSIS_COMPONENTS_STREAM_H
#include "analysis/components/internal.h"
#include "trace/walk/amounts.h"

typedef struct medea_stream medea_stream;

typedef struct {
    const char *columns; /* after run, location and rank, and before the tally's */
    bool has_tally, by_activity;
    size_t state_size; /* zeroed for each location */

    /* Sees each event before the stack changes, and then NULL at the location's end. */
    void (*take)(medea_stream *stream, const medea_event *event);
    void (*release)(void *state); /* optional */
} medea_stream_kind;

struct medea_stream {
    medea_rows rows;
    const medea_stream_kind *kind;
    medea_store *store;
    const medea_run *run;
    medea_regions activities;
    const char **paths;
    void *state;

    uint32_t location; /* being walked, or next to be */
    medea_walk walk;
    medea_trace_metrics metrics;
    medea_table *batch;
    size_t next_row;
    medea_value *values;
    medea_pool pool; /* set `failed` if memory runs out */
};

MEDEA_MUST_USE medea_status medea_stream_open(const medea_component_source *source,
                                              const medea_stream_kind *kind, medea_rows **out,
                                              medea_error *err);

/** Adds to `tally` the messages, bytes or counter value that `event` brings. */
void medea_stream_count(const medea_stream *stream, const medea_event *event, double *tally);

/** Clears `tally`, and gives it the levels that hold now. */
void medea_stream_start_tally(const medea_stream *stream, double *tally);

/** Adds a row of the kind's own columns and, if it has one, the tally. */
void medea_stream_emit(medea_stream *stream, const medea_value *values, size_t count,
                       const double *tally);

/** The name of a call path's region; MEDEA_OUTSIDE for MEDEA_NONE. */
medea_value medea_stream_region(const medea_stream *stream, uint32_t callpath);

#endif
