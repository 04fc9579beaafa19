/* Instructions and cycles, under the names that the monitors give them. */
#ifndef MEDEA_ANALYSIS_SAMPLED_COUNTERS_H
#define MEDEA_ANALYSIS_SAMPLED_COUNTERS_H
#include "store/store.h"

/** The run's metric that counts those, or MEDEA_NONE. */
uint32_t medea_instructions_metric(const medea_run *run);
uint32_t medea_cycles_metric(const medea_run *run);

/** Summed over the locations; NaN if they were not counted. */
typedef struct {
    double instructions, cycles;
} medea_useful_counts;

/** What was counted in the program's own work, as the activity `rules` (or NULL) tell it. */
MEDEA_MUST_USE medea_status medea_useful_counts_find(medea_store *store, const medea_run *run,
                                                     const char *rules, medea_useful_counts *out,
                                                     medea_error *err);

#endif
