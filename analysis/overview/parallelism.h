/* Medea's parallelism profile, the number of locations in each activity against time, and its
 * shape, the share of the run in which exactly so many compute. */
#ifndef MEDEA_ANALYSIS_OVERVIEW_PARALLELISM_H
#define MEDEA_ANALYSIS_OVERVIEW_PARALLELISM_H
#include "analysis/activity.h"
#include "base/result.h"
#include "store/store.h"

/** Adds the table `shape`, a finding and two figures for a trace. One pass; constant memory. */
MEDEA_MUST_USE medea_status medea_parallelism(medea_store *store, const medea_run *run,
                                              const medea_activities *activities,
                                              medea_result *result, medea_error *err);

#endif
