/* Ticks become steady nanoseconds by a host's first and last reading of both, and those become
 * the reference host's by the first and last offset measured against it. */
#include "record/logs/clocks.h"
#include <float.h>

void medea_clocks_add_sample(medea_recorded_host *host, medea_clock_sample sample)
{
    if (host->first.ticks == 0 || sample.ticks < host->first.ticks)
        host->first = sample;
    if (sample.ticks > host->last.ticks)
        host->last = sample;
}

static double difference(uint64_t later, uint64_t earlier)
{
    return (double)(int64_t)(later - earlier);
}

static void add_offsets(const medea_recorded_process *process)
{
    medea_recorded_host *host = process->host;
    for (const char *note = NULL; (note = medea_next_note(process, "offset", note));) {
        host->last_offset.own_ns = medea_note_number(&note);
        host->last_offset.reference_ns = medea_note_number(&note);
        if (host->offset_count++ == 0)
            host->first_offset = host->last_offset;
    }
}

static void fit_host(medea_recorded_host *host, const medea_recorded_host *reference)
{
    double ticks = difference(host->last.ticks, host->first.ticks);
    host->ns_per_tick =
        ticks > 0 ? difference(host->last.steady_ns, host->first.steady_ns) / ticks : 1;
    if (host->offset_count == 0) {
        host->start_ns = difference(host->first.wall_ns, reference->first.wall_ns);
        return;
    }
    const medea_offset *first = &host->first_offset, *last = &host->last_offset;
    double span_ns = difference(last->own_ns, first->own_ns);
    double rate = span_ns > 0 ? difference(last->reference_ns, first->reference_ns) / span_ns : 1;
    host->start_ns = difference(first->reference_ns, reference->first.steady_ns) +
                     rate * difference(host->first.steady_ns, first->own_ns);
    host->ns_per_tick *= rate;
}

static void begin_at_zero(medea_recording *recording, const medea_recorded_host *reference)
{
    double earliest_ns = DBL_MAX;
    for (size_t i = 0; i < recording->process_count; i++) {
        const medea_recorded_process *process = &recording->processes[i];
        const medea_recorded_host *host = process->host;
        double start_ns = host->start_ns +
                          difference(process->origin_ticks, host->first.ticks) * host->ns_per_tick;
        if (!process->is_missing && start_ns < earliest_ns)
            earliest_ns = start_ns;
    }
    for (size_t i = 0; i < recording->host_count; i++)
        recording->hosts[i]->start_ns -= earliest_ns;
    recording->start_wall_ns = reference->first.wall_ns + (uint64_t)(int64_t)earliest_ns;
}

void medea_clocks_fit(medea_recording *recording)
{
    const medea_recorded_process *processes = recording->processes;
    const medea_recorded_host *reference = processes[0].host;
    for (size_t i = 0; i < recording->rank_count; i++)
        if (processes[i - processes[i].rank].host == reference)
            add_offsets(&processes[i]);
    for (size_t i = 0; i < recording->host_count; i++)
        fit_host(recording->hosts[i], reference);
    for (size_t i = 0; i < recording->process_count; i++)
        if (processes[i].host != reference && processes[i].host->offset_count == 0)
            medea_recording_warn(recording, "the clock offset of some hosts could not be measured, "
                                            "so their times agree only as well as their dates do");
    begin_at_zero(recording, reference);
}
