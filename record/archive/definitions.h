/* OTF2's strings, regions, call sites and metrics. Each is written when it is first asked for. */
#ifndef MEDEA_RECORD_DEFINITIONS_H
#define MEDEA_RECORD_DEFINITIONS_H
#include "record/logs/regions.h"
#include <otf2/otf2.h>

enum {
    MEDEA_ATTRIBUTE_SOURCE,
    MEDEA_ATTRIBUTE_CALLER,
    MEDEA_ATTRIBUTE_VISITS,
    MEDEA_ATTRIBUTE_ITERATION,
    MEDEA_ATTRIBUTE_PROBED_COMM,
    MEDEA_ATTRIBUTE_PROBED_SENDER,
    MEDEA_ATTRIBUTE_PROBED_TAG,
    MEDEA_ATTRIBUTE_SOURCES,
    MEDEA_ATTRIBUTE_COLLECTIVE_FILE,
    MEDEA_ATTRIBUTE_BLOCKED,
};

typedef struct {
    OTF2_SourceCodeLocationRef source; /* undefined without debug information */
    OTF2_StringRef caller;
} medea_site;

typedef struct {
    medea_recording *recording;
    OTF2_GlobalDefWriter *writer;
    medea_map strings, regions, sources, metrics, parameters;
    const medea_recorded_process *process;
    medea_map process_regions, process_sites; /* by what the process's events hold */
} medea_definitions;

/** Writes the clock, paradigms and attributes. */
void medea_definitions_begin(medea_definitions *definitions);

/** Sets the process whose addresses and names the functions below are given. */
void medea_definitions_select(medea_definitions *definitions,
                              const medea_recorded_process *process);

OTF2_StringRef medea_define_string(medea_definitions *definitions, const char *text);
OTF2_RegionRef medea_define_program(medea_definitions *definitions);
OTF2_MetricRef medea_define_counter(medea_definitions *definitions, uint64_t name);

/** OTF2 has no events for OpenMP's dependences, so each kind is a parameter. */
OTF2_ParameterRef medea_define_dependence(medea_definitions *definitions, medea_dependence kind);

OTF2_RegionRef medea_define_described(medea_definitions *definitions, medea_described_region what);

/** A metric whose values count from the thread's start. */
OTF2_MetricRef medea_define_total(medea_definitions *definitions, const char *name,
                                  const char *unit);

/** Undefined if the place has no file. */
OTF2_SourceCodeLocationRef medea_define_source(medea_definitions *definitions,
                                               const medea_place *place);
medea_site medea_define_site(medea_definitions *definitions, uint64_t address);

/** The region that an event enters. */
OTF2_RegionRef medea_define_region(medea_definitions *definitions, const medea_raw_event *event);

#endif
