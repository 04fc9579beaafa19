/* Pictures of a trace, whose size is the same for any number of events and locations. */
#ifndef MEDEA_ANALYSIS_OVERVIEW_TIMELINE_H
#define MEDEA_ANALYSIS_OVERVIEW_TIMELINE_H
#include "analysis/causes/inquiry.h"

/** Draws what the threads do over time, with their waits and the critical path: the whole run and,
 * if that hides the detail, a short stretch of it. */
MEDEA_MUST_USE medea_status medea_timeline(medea_store *store, const medea_run *run,
                                           const medea_cause_options *options, medea_result *result,
                                           medea_error *err);

#endif
