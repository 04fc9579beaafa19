/* Medea's parallelism profile, the number of locations in each activity against time, and its
 * shape, the share of the run in which exactly so many compute. */
#ifndef MEDEA_ANALYSIS_OVERVIEW_PARALLELISM_H
#define MEDEA_ANALYSIS_OVERVIEW_PARALLELISM_H
#include "base/result.h"
#include "trace/inquiry.h"

/** Adds the table `shape`, a finding and two figures for a trace. */
MEDEA_MUST_USE medea_status medea_parallelism(medea_inquiry *inquiry, medea_result *result,
                                              medea_error *err);

#endif
