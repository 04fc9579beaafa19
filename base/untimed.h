/* Monitors that print no time stamps. */
#ifndef MEDEA_BASE_UNTIMED_H
#define MEDEA_BASE_UNTIMED_H
#include "base/run.h"
#include <string.h>

#define MEDEA_REPAIR_UNTIMED "no_time"

/** Whether the run's `time` counts samples, and not seconds. `run` may be NULL. */
static inline bool medea_is_untimed(const medea_run *run)
{
    for (size_t i = 0; run && i < run->repair_count; i++)
        if (strcmp(run->repairs[i].kind, MEDEA_REPAIR_UNTIMED) == 0)
            return true;
    return false;
}

#endif
