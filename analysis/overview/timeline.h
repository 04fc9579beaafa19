/* Pictures of a trace, whose size is the same for any number of events and locations. */
#ifndef MEDEA_ANALYSIS_OVERVIEW_TIMELINE_H
#define MEDEA_ANALYSIS_OVERVIEW_TIMELINE_H
#include "base/result.h"
#include "trace/inquiry.h"

/** Draws what the threads do over time, with their waits and the critical path: the whole run and,
 * if that hides the detail, a short stretch of it. */
MEDEA_MUST_USE medea_status medea_timeline(medea_inquiry *inquiry, medea_result *result,
                                           medea_error *err);

#endif
