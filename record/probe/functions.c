#include "record/probe/functions.h"
#include "record/probe/code.h"
#include <inttypes.h>

enum { COST_ROUNDS = 8, COST_CALLS = 64 };

void __cyg_profile_func_enter(void *function, void *call_site)
{
    (void)call_site;
    medea_thread *thread = medea_thread_claim();
    if (!thread)
        return;
    uint64_t address = (uintptr_t)function;
    if (medea_thread_push(thread, address, medea_code_meet(thread, address)))
        MEDEA_WRITE(thread, MEDEA_RAW_ENTER_FUNCTION, medea_now(), address);
    medea_thread_release();
}

void __cyg_profile_func_exit(void *function, void *call_site)
{
    (void)call_site;
    medea_thread *thread = medea_thread_claim();
    if (!thread)
        return;
    medea_thread_pop(thread, (uintptr_t)function);
    medea_thread_release();
}

uint64_t medea_probe_cost_ps(medea_thread *thread, void (*probe)(void))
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

static void call_both_hooks(void)
{
    static char stand_in;
    __cyg_profile_func_enter(&stand_in, NULL);
    __cyg_profile_func_exit(&stand_in, NULL);
}

void medea_functions_measure_cost(medea_thread *thread)
{
    medea_note("probe_cost %" PRIu64, medea_probe_cost_ps(thread, call_both_hooks));
    medea_note_clock();
}
