#include "trace/walk/amounts.h"
#include <math.h>

medea_trace_metrics medea_trace_metrics_of(const medea_run *run)
{
    return (medea_trace_metrics){medea_run_find_metric(run, "time"),
                                 medea_run_find_metric(run, "visits"),
                                 medea_run_find_metric(run, "messages_sent"),
                                 medea_run_find_metric(run, "messages_received"),
                                 medea_run_find_metric(run, "bytes_sent"),
                                 medea_run_find_metric(run, "bytes_received"),
                                 medea_run_find_metric(run, "io_bytes_written"),
                                 medea_run_find_metric(run, "io_bytes_read")};
}

static double size_of(uint64_t bytes)
{
    return bytes == MEDEA_UNKNOWN_BYTES ? NAN : (double)bytes;
}

static size_t list_sums(medea_amount first, medea_amount second, medea_amount *out)
{
    size_t count = 0;
    if (first.metric != MEDEA_NONE && first.value != 0)
        out[count++] = first;
    if (second.metric != MEDEA_NONE && second.value != 0)
        out[count++] = second;
    return count;
}

size_t medea_event_amounts(const medea_trace_metrics *metrics, const medea_walk *walk,
                           const medea_event *event, medea_amount *out)
{
    switch (event->kind) {
    case MEDEA_EVENT_LEAVE:
        return list_sums((medea_amount){metrics->visits, 1 + (double)event->extra_visits},
                         (medea_amount){MEDEA_NONE, 0}, out);
    case MEDEA_EVENT_SEND:
        return list_sums((medea_amount){metrics->messages_sent, 1},
                         (medea_amount){metrics->bytes_sent, size_of(event->bytes)}, out);
    case MEDEA_EVENT_RECEIVE:
        return list_sums((medea_amount){metrics->messages_received, 1},
                         (medea_amount){metrics->bytes_received, size_of(event->bytes)}, out);
    case MEDEA_EVENT_COLLECTIVE:
        return list_sums((medea_amount){metrics->bytes_sent, size_of(event->bytes)},
                         (medea_amount){metrics->bytes_received, size_of(event->bytes_received)},
                         out);
    case MEDEA_EVENT_IO:
        return list_sums((medea_amount){metrics->bytes_written, size_of(event->bytes)},
                         (medea_amount){metrics->bytes_read, size_of(event->bytes_received)}, out);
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
