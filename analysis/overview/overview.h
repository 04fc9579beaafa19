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

struct medea_inquiry;

/** Adds leads from the account and the profile alone, for a run that has none from a replay. It
 * has the metric "time". */
MEDEA_MUST_USE medea_status medea_overview_leads(struct medea_inquiry *inquiry, bool is_parallel,
                                                 medea_result *result, medea_error *err);

#endif
