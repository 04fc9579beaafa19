/* What the regions of raw events are called, in traces and profiles alike. */
#ifndef MEDEA_RECORD_LOGS_REGIONS_H
#define MEDEA_RECORD_LOGS_REGIONS_H
#include "record/logs/symbols.h"
#include <otf2/otf2.h>

/** Its texts last until the program ends. */
typedef struct {
    const char *name;
    medea_place place; /* `function` is the one that it lies in or is, or NULL */
    OTF2_Paradigm paradigm;
    OTF2_RegionRole role;
    const char *role_name; /* OTF2's, in capitals, or "BRANCH" */
} medea_described_region;

/** Takes in the names and probes that a process has noted. Their ids hold for all processes. */
void medea_regions_learn(const medea_recorded_process *process);

/** The name of a user's region or counter. */
const char *medea_regions_name(uint64_t id);

medea_described_region medea_regions_program(const medea_recorded_process *process);

/** The region that an event of `kind` enters, given its first two words. */
medea_described_region medea_regions_describe(medea_recording *recording,
                                              const medea_recorded_process *process,
                                              medea_raw_kind kind, uint64_t what, uint64_t site);

#endif
