/* The rules of --filter, applied to the symbols of the measured program. */
#ifndef MEDEA_RECORD_FILTER_H
#define MEDEA_RECORD_FILTER_H
#include "record/common/map.h"

/** Adds to `excluded` the address of each function that the rules drop from the ELF file at
 * `path`, loaded at `bias`. Not thread-safe. */
void medea_filter_apply(const char *path, uint64_t bias, medea_map *excluded);

/** Whether the rules keep the region `name`, which lies in `function` or, for NULL, is one. If they
 * make it the phase, that is remembered under `key`: the first word of the events that enter it. */
bool medea_filter_keeps(uint64_t key, const char *name, const char *function);
bool medea_filter_is_phase(uint64_t key);

#endif
