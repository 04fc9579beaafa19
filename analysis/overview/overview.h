/* Where the time of a trace or profile goes: by activity, by location and by routine. */
#ifndef MEDEA_ANALYSIS_OVERVIEW_OVERVIEW_H
#define MEDEA_ANALYSIS_OVERVIEW_OVERVIEW_H
#include "base/result.h"
#include "store/stored_run.h"

/**
 * Adds the tables `activities`, `locations` and `routines`, with findings and figures, and for a
 * trace the parallelism profile. `rules` are the user's, or NULL.
 */
MEDEA_MUST_USE medea_status medea_overview(const medea_stored_run *stored, const char *rules,
                                           medea_result *result, medea_error *err);

#endif
