/* The hooks that -finstrument-functions calls. */
#ifndef MEDEA_RECORD_FUNCTIONS_H
#define MEDEA_RECORD_FUNCTIONS_H
#include "record/probe/thread.h"

MEDEA_EXPORT void __cyg_profile_func_enter(void *function, void *call_site);
MEDEA_EXPORT void __cyg_profile_func_exit(void *function, void *call_site);

/** Notes what a pair of hooks costs. The thread must be claimed; its log is left as it was. */
void medea_functions_measure_cost(medea_thread *thread);

/** Returns the picoseconds that one call of `probe` takes, leaving no trace of it in the log. */
MEDEA_EXPORT uint64_t medea_probe_cost_ps(medea_thread *thread, void (*probe)(void));

#endif
