/* From what the user asks of whatif to a scenario. */
#ifndef MEDEA_ANALYSIS_WHATIF_CHANGES_H
#define MEDEA_ANALYSIS_WHATIF_CHANGES_H
#include "analysis/whatif/machine.h"
#include "analysis/whatif/whatif.h"
#include "trace/replay/replay.h"

enum { MEDEA_MOST_PHRASES = 8 };

typedef struct {
    const medea_whatif_options *options;
    double latency_seconds, byte_seconds; /* NaN if not asked for */
    medea_machine machine, measured_on;
    medea_network_fit fit; /* of the measured network, unless a file or --ideal gives it */
    medea_scenario scenario;
    const char **phrases; /* a change each: "solve taking 0.5 times as long" */
    size_t phrase_count;
    medea_pool pool;
} medea_whatif_changes;

/** Reads the options and their files, without the trace. Release `*out` whatever the outcome. */
MEDEA_MUST_USE medea_status medea_changes_read(const medea_whatif_options *options,
                                               medea_whatif_changes *out, medea_error *err);

/** Makes the scenario. What has to be assumed becomes warnings of `result`. */
MEDEA_MUST_USE medea_status medea_changes_apply(medea_whatif_changes *changes,
                                                const medea_graph *graph, medea_result *result,
                                                medea_error *err);
void medea_changes_release(medea_whatif_changes *changes);

#endif
