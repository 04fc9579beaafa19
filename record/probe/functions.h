/* The hooks that -finstrument-functions calls. */
#ifndef MEDEA_RECORD_FUNCTIONS_H
#define MEDEA_RECORD_FUNCTIONS_H
#include "record/probe/thread.h"

MEDEA_EXPORT void __cyg_profile_func_enter(void *function, void *call_site);
MEDEA_EXPORT void __cyg_profile_func_exit(void *function, void *call_site);

#endif
