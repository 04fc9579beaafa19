/* Storing a trace, or its window, as another run. */
#ifndef MEDEA_TRACE_WALK_COPY_H
#define MEDEA_TRACE_WALK_COPY_H
#include "trace/walk/walk.h"

typedef struct {
    const char *name;
    const medea_fact *metadata;
    size_t metadata_count;
    /* Optional: an event's time in the copy. It sees each location's events in order. */
    int64_t (*retime)(void *context, const medea_walk *walk, const medea_event *event);
    void *context;
} medea_copy_options;

/** Adds the copy to `target` in a transaction. Its definitions have the indices of `run`'s. */
MEDEA_MUST_USE medea_status medea_trace_copy(medea_store *source, const medea_run *run,
                                             medea_store *target, const medea_copy_options *options,
                                             medea_error *err);

#endif
