/* A hardware file: a machine's compute rate, and what messages and collectives cost on it.
 * docs/whatif.md describes its JSON. Keys that it does not know are ignored. */
#ifndef MEDEA_ANALYSIS_REPLAY_MACHINE_H
#define MEDEA_ANALYSIS_REPLAY_MACHINE_H
#include "analysis/replay/network.h"

enum { MEDEA_MACHINE_VERSION = 1 };

typedef struct {
    double compute_rate;   /* of one core, in operations a second; NaN if the file has none */
    medea_network network; /* without points if the file has none */
    medea_pool pool;
} medea_machine;

/** Release `*out` whatever the outcome. */
MEDEA_MUST_USE medea_status medea_machine_read(const char *path, medea_machine *out,
                                               medea_error *err);
void medea_machine_release(medea_machine *machine);

#endif
