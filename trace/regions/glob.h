/* The globs of activity rules: ksh's extended ones, in any letter case. */
#ifndef MEDEA_TRACE_REGIONS_GLOB_H
#define MEDEA_TRACE_REGIONS_GLOB_H
#include <stdbool.h>

bool medea_glob_matches(const char *glob, const char *text);

#endif
