/* What each event adds to the metrics of the call path that it is in. */
#ifndef MEDEA_TRACE_WALK_AMOUNTS_H
#define MEDEA_TRACE_WALK_AMOUNTS_H
#include "trace/walk/walk.h"

/** The metrics that a trace has besides its counters; MEDEA_NONE for one that it lacks. */
typedef struct {
    uint32_t time, visits, messages_sent, messages_received, bytes_sent, bytes_received,
        bytes_written, bytes_read;
} medea_trace_metrics;

medea_trace_metrics medea_trace_metrics_of(const medea_run *run);

/** An unknown number of bytes is NaN. A level comes as it is, and a running total as its gain. */
typedef struct {
    uint32_t metric;
    double value;
} medea_amount;

enum { MEDEA_MOST_AMOUNTS = 2 };

/** Lists the amounts of the walk's `event`, but for time, and returns how many there are. */
size_t medea_event_amounts(const medea_trace_metrics *metrics, const medea_walk *walk,
                           const medea_event *event, medea_amount *out);

#endif
