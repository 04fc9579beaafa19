/* A hardware file: a machine's compute rate, and what messages and collectives cost on it.
 * docs/calibrating.md describes its JSON. Keys that it does not know are ignored. */
#ifndef MEDEA_ANALYSIS_WHATIF_MACHINE_H
#define MEDEA_ANALYSIS_WHATIF_MACHINE_H
#include "trace/replay/network.h"
#include <math.h>
#include <yajl/yajl_tree.h>

enum { MEDEA_MACHINE_VERSION = 1 };

typedef struct {
    double bytes, rate; /* of data, and the bytes a second at which one core streams through it */
} medea_memory_rate;

typedef struct {
    double compute_rate; /* of one core, in operations a second; NaN if the file has none */
    double memory_rate;  /* the last of `memory`; NaN if the file has none */
    medea_memory_rate *memory;
    size_t memory_count;
    medea_network network; /* without points if the file has none */
    medea_pool pool;
} medea_machine;

#define MEDEA_NO_MACHINE ((medea_machine){.compute_rate = NAN, .memory_rate = NAN})

/** Release `*out` whatever the outcome. */
MEDEA_MUST_USE medea_status medea_machine_read(const char *path, medea_machine *out,
                                               medea_error *err);
void medea_machine_release(medea_machine *machine);

/** Reads a hardware file's list `memory`, which may be NULL. `pool` owns the rates. */
MEDEA_MUST_USE medea_status medea_memory_rates_read(yajl_val list, medea_pool *pool,
                                                    medea_memory_rate **out, size_t *count,
                                                    medea_error *err);

/** How many times as fast the machine's cores are as those of `compute_rate`; 1 if either is not
 * known. The recorder's quick measurement is not `exact`, and a small difference from it is none.
 */
double medea_machine_speed(const medea_machine *machine, double compute_rate, bool exact);

#endif
