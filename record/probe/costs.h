/* What the probes cost, timed in the measured process itself. */
#ifndef MEDEA_RECORD_COSTS_H
#define MEDEA_RECORD_COSTS_H
#include "record/probe/thread.h"

typedef struct {
    uint64_t hooks_ps, source_ps; /* an enter with its leave */
    uint64_t count_ps;            /* of a branch */
} medea_probe_costs;

extern medea_probe_costs medea_costs;

/** Measures and notes them. The thread must be claimed; its recording is left as it was. */
void medea_costs_measure(medea_thread *thread);

/** Returns the picoseconds that one call of `probe` takes, leaving no trace of it. */
MEDEA_EXPORT uint64_t medea_probe_cost_ps(medea_thread *thread, void (*probe)(void));

#endif
