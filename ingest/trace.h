/* What the trace formats have in common. */
#ifndef MEDEA_INGEST_TRACE_H
#define MEDEA_INGEST_TRACE_H
#include "base/sink.h"
#include "ingest/input.h"

/** Adds a location; a name already in `taken` gets a number after it. */
uint32_t medea_trace_add_location(medea_run *run, medea_names *taken, medea_location location);

/** Adds a counter, under another name if it has one that every profile uses. */
uint32_t medea_trace_add_counter(medea_run *run, medea_metric metric);

/** Adds the communicator of the processes 0 to `count` - 1. */
uint32_t medea_trace_add_world(medea_run *run, size_t count);

/** Sets the parameters `ranks` and `threads` (the most in one process) from the locations. */
void medea_trace_set_size(medea_run *run);

/** Reads one line, which it may change. A malformed one yields MEDEA_ERR_DATA and just the cause.
 */
typedef medea_status medea_record_reader(void *context, char *line, medea_error *err);

/** Gives `read` each line that is not blank, without its leading blanks, and names the line of an
 * error. A last line that has no end and is malformed counts as cut off. */
MEDEA_MUST_USE medea_status medea_trace_read_lines(medea_input *input, medea_run *run,
                                                   medea_record_reader *read, void *context,
                                                   medea_error *err);

/** Ends the next word of a line, which blanks delimit and double quotes hold together, and moves
 * `*cursor` past it. NULL if there is none, or its quote is never closed. */
char *medea_trace_word(char **cursor);

/** One location's events on their way to a sink. Set the first three members. */
typedef struct {
    medea_sink *sink;
    uint32_t location;
    medea_error *err;
    medea_status status; /* after a failure, events are ignored */
    size_t count;
    medea_event events[256];
} medea_event_batch;

void medea_batch_add(medea_event_batch *batch, medea_event event);

/** Sends the rest, and ends the location. */
MEDEA_MUST_USE medea_status medea_batch_end(medea_event_batch *batch);

#endif
