/* What each event adds to the metrics of the call path that it is in. */
#ifndef MEDEA_TRACE_WALK_AMOUNTS_H
#define MEDEA_TRACE_WALK_AMOUNTS_H
#include "trace/walk/walk.h"
#include <math.h>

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

static inline double medea_size_amount(uint64_t bytes)
{
    return bytes == MEDEA_UNKNOWN_BYTES ? NAN : (double)bytes;
}

static inline size_t medea_list_amounts(medea_amount first, medea_amount second, medea_amount *out)
{
    size_t count = 0;
    if (first.metric != MEDEA_NONE && first.value != 0)
        out[count++] = first;
    if (second.metric != MEDEA_NONE && second.value != 0)
        out[count++] = second;
    return count;
}

/** Lists the amounts of the walk's `event`, but for time, and returns how many there are. */
static inline size_t medea_event_amounts(const medea_trace_metrics *metrics, const medea_walk *walk,
                                         const medea_event *event, medea_amount *out)
{
    switch (event->kind) {
    case MEDEA_EVENT_LEAVE:
        return medea_list_amounts((medea_amount){metrics->visits, 1 + (double)event->extra_visits},
                                  (medea_amount){MEDEA_NONE, 0}, out);
    case MEDEA_EVENT_SEND:
        return medea_list_amounts(
            (medea_amount){metrics->messages_sent, 1},
            (medea_amount){metrics->bytes_sent, medea_size_amount(event->bytes)}, out);
    case MEDEA_EVENT_RECEIVE:
        return medea_list_amounts(
            (medea_amount){metrics->messages_received, 1},
            (medea_amount){metrics->bytes_received, medea_size_amount(event->bytes)}, out);
    case MEDEA_EVENT_COLLECTIVE:
        return medea_list_amounts(
            (medea_amount){metrics->bytes_sent, medea_size_amount(event->bytes)},
            (medea_amount){metrics->bytes_received, medea_size_amount(event->bytes_received)}, out);
    case MEDEA_EVENT_IO:
        return medea_list_amounts(
            (medea_amount){metrics->bytes_written, medea_size_amount(event->bytes)},
            (medea_amount){metrics->bytes_read, medea_size_amount(event->bytes_received)}, out);
    case MEDEA_EVENT_COUNTER: {
        const bool is_total = walk->run->metrics[event->metric].kind == MEDEA_METRIC_TOTAL;
        *out = (medea_amount){event->metric,
                              event->value - (is_total ? walk->readings[event->metric] : 0)};
        return isfinite(out->value) != 0;
    }
    default:
        return 0;
    }
}

#endif
