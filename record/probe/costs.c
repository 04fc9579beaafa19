#include "record/probe/costs.h"
#include "record/probe/code.h"
#include "record/probe/functions.h"
#include "record/probe/source.h"
#include <inttypes.h>

enum { COST_ROUNDS = 8, COST_CALLS = 64 };

medea_probe_costs medea_costs;

static uint64_t least_ps(medea_thread *thread, void (*probe)(void))
{
    uint64_t least_ns = UINT64_MAX;
    for (int round = 0; round < COST_ROUNDS; round++) {
        uint64_t bytes_before = thread->log.header->total_bytes;
        medea_thread_release();
        uint64_t start_ns = medea_clock_steady_ns();
        for (int call = 0; call < COST_CALLS; call++)
            probe();
        uint64_t elapsed_ns = medea_clock_steady_ns() - start_ns;
        medea_thread_claim();
        medea_log_rewind(&thread->log, thread->log.header->total_bytes - bytes_before);
        if (elapsed_ns < least_ns)
            least_ns = elapsed_ns;
    }
    return least_ns * 1000 / COST_CALLS;
}

uint64_t medea_probe_cost_ps(medea_thread *thread, void (*probe)(void))
{
    medea_profile *own = thread->profile;
    if (!own)
        return least_ps(thread, probe);
    medea_profile *scratch = medea_profile_create(NULL, false);
    if (!scratch)
        return 0;
    thread->profile = scratch;
    const uint64_t cost_ps = least_ps(thread, probe);
    thread->profile = own;
    medea_profile_destroy(scratch);
    return cost_ps;
}

static char stand_in;

static void call_both_hooks(void)
{
    __cyg_profile_func_enter(&stand_in, NULL);
    __cyg_profile_func_exit(&stand_in, NULL);
}

static void visit_source(void)
{
    static medea_source_probe probe = {.is_noted = true, .kind = MEDEA_PROBE_FUNCTION};
    medea_source_probes_1.leave(&probe, medea_source_probes_1.enter(&probe), 0);
}

static void count_branch(void)
{
    static medea_source_probe probe = {.is_noted = true, .kind = MEDEA_PROBE_BRANCH};
    medea_source_probes_1.count(&probe, true);
}

static void measure_for_profile(medea_thread *thread)
{
    medea_costs.source_ps = medea_probe_cost_ps(thread, visit_source);
    medea_costs.count_ps = medea_probe_cost_ps(thread, count_branch);
    medea_note("source_cost %" PRIu64, medea_costs.source_ps);
    medea_note("count_cost %" PRIu64, medea_costs.count_ps);
    medea_code_exclude(thread, (uintptr_t)&stand_in);
    medea_note("skip_cost %" PRIu64, medea_probe_cost_ps(thread, call_both_hooks));
}

void medea_costs_measure(medea_thread *thread)
{
    medea_costs.hooks_ps = medea_probe_cost_ps(thread, call_both_hooks);
    medea_note("probe_cost %" PRIu64, medea_costs.hooks_ps);
    if (thread->profile)
        measure_for_profile(thread);
    medea_note_clock();
}
