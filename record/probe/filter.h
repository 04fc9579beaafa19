/* The rules of --filter, applied to the symbols of the measured program. */
#ifndef MEDEA_RECORD_FILTER_H
#define MEDEA_RECORD_FILTER_H
#include "record/common/map.h"

/** Adds to `excluded` the address of each function that the rules drop from the ELF file at
 * `path`, loaded at `bias`. Not thread-safe. */
void medea_filter_apply(const char *path, uint64_t bias, medea_map *excluded);

#endif
