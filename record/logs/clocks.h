/* One time for the whole trace: nanoseconds of rank 0's host since the first process began. */
#ifndef MEDEA_RECORD_LOGS_CLOCKS_H
#define MEDEA_RECORD_LOGS_CLOCKS_H
#include "record/logs/recording.h"

void medea_clocks_add_sample(medea_recorded_host *host, medea_clock_sample sample);

/** Fits each host's clock to the trace's. */
void medea_clocks_fit(medea_recording *recording);

/** The trace's time at a process's event time. One line serves all processes of a host, so
 * what happened in one order there stays in that order. */
static inline uint64_t medea_clocks_convert(const medea_recorded_process *process, uint64_t ticks)
{
    const medea_recorded_host *host = process->host;
    int64_t host_ticks = (int64_t)(process->origin_ticks + ticks - host->first.ticks);
    double time_ns = host->start_ns + (double)host_ticks * host->ns_per_tick;
    return time_ns > 0 && time_ns < (double)INT64_MAX ? (uint64_t)(int64_t)time_ns : 0;
}

#endif
