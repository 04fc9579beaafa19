/* Events gathered lane by lane from a text trace, whose locations are known only at its end and
 * whose records may be out of order. What outgrows memory waits in a temporary file. */
#ifndef MEDEA_INGEST_TIMELINE_H
#define MEDEA_INGEST_TIMELINE_H
#include "base/sink.h"
#include <stdio.h>

/** Starts as {0}. Lanes are small numbers of the caller's choice. */
typedef struct {
    struct medea_timeline_list *lists;
    size_t list_count, list_capacity, held_count;
    FILE *spill;
    int failure; /* an errno; additions are then ignored, and delivery fails */
} medea_timeline;

/** Events of the same time keep the order in which they were added. */
void medea_timeline_add(medea_timeline *timeline, uint32_t lane, medea_event event);

/** Adds an end of a message that was recorded apart from its call. Where one call ends as the next
 * begins, a receive goes into the first and anything else into the second. */
void medea_timeline_attach(medea_timeline *timeline, uint32_t lane, medea_event event);

static inline void medea_timeline_visit(medea_timeline *timeline, uint32_t lane,
                                        medea_event_kind kind, int64_t time_ns, uint32_t region)
{
    medea_timeline_add(timeline, lane,
                       (medea_event){.time_ns = time_ns, .kind = (uint8_t)kind, .region = region});
}

/** Completes an event with what was learnt later, or returns false to drop it. */
typedef bool medea_event_filter(void *context, medea_event *event);

/** Gives `sink` a lane's events in order of time, as all of `location`'s. `filter` may be NULL. */
MEDEA_MUST_USE medea_status medea_timeline_deliver(medea_timeline *timeline, uint32_t lane,
                                                   medea_event_filter *filter, void *context,
                                                   medea_sink *sink, uint32_t location,
                                                   medea_error *err);

void medea_timeline_release(medea_timeline *timeline);

#endif
