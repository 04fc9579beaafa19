/* What the trace formats have in common when they define a run. */
#ifndef MEDEA_INGEST_TRACE_H
#define MEDEA_INGEST_TRACE_H
#include "base/run.h"

/** Adds a location; a name already in `taken` gets a number after it. */
uint32_t medea_trace_add_location(medea_run *run, medea_names *taken, medea_location location);

/** Adds a counter, under another name if it has one that every profile uses. */
uint32_t medea_trace_add_counter(medea_run *run, medea_metric metric);

/** Adds the communicator of the processes 0 to `count` - 1. */
uint32_t medea_trace_add_world(medea_run *run, size_t count);

/** Sets the parameters `ranks` and `threads` (the most in one process) from the locations. */
void medea_trace_set_size(medea_run *run);

#endif
