#include "record/probe/functions.h"
#include "record/probe/code.h"
#include "record/probe/throttle.h"

static void enter_in_profile(medea_thread *thread, uint64_t address)
{
    medea_node *node =
        medea_profile_enter(thread->profile, MEDEA_RAW_ENTER_FUNCTION, address, 0, medea_now());
    if (node->is_doomed) {
        medea_code_exclude(thread, address);
        medea_throttle_note_off(node);
    }
}

void __cyg_profile_func_enter(void *function, void *call_site)
{
    (void)call_site;
    medea_thread *thread = medea_thread_claim();
    if (!thread)
        return;
    const uint64_t address = medea_code_meet(thread, (uintptr_t)function);
    const bool is_recorded =
        medea_thread_push(thread, (uintptr_t)function, MEDEA_CALLERS_STACK(), address != 0);
    if (is_recorded && thread->profile)
        enter_in_profile(thread, address);
    else if (is_recorded)
        MEDEA_WRITE(thread, MEDEA_RAW_ENTER_FUNCTION, medea_now(), address);
    else if (thread->profile)
        thread->profile->current->values[MEDEA_VALUE_SKIPPED]++;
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
