/* Monitors that print no time stamps. */
#ifndef MEDEA_BASE_UNTIMED_H
#define MEDEA_BASE_UNTIMED_H
#include "base/run.h"

#define MEDEA_REPAIR_UNTIMED "no_time"

/** Whether the run's `time` counts samples, and not seconds. `run` may be NULL. */
static inline bool medea_is_untimed(const medea_run *run)
{
    return run && medea_run_repaired(run, MEDEA_REPAIR_UNTIMED);
}

#endif
