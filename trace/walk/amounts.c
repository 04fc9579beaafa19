#include "trace/walk/amounts.h"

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
