/* The data of a report's timeline. */
#ifndef MEDEA_ANALYSIS_TIMELINE_TIMELINE_H
#define MEDEA_ANALYSIS_TIMELINE_TIMELINE_H
#include "base/result.h"
#include "trace/inquiry.h"

/** Adds the view "timeline" of a trace, if figures are wanted. Its size is bounded. It needs the
 * blocks, so ask for it before the inquiry's graph. */
MEDEA_MUST_USE medea_status medea_timeline(medea_inquiry *inquiry, medea_result *result,
                                           medea_error *err);

/* These add to the timeline of `result`, if it has one. */

/** Says which command shows more: `before`, then the option --window, then `after`. */
void medea_timeline_command(medea_result *result, const char *before, const char *after);

/** Starts a track below the rows, and lends its table, or NULL. Give it a row for each reading:
 * start and end in nanoseconds from the trace's start, and the value. */
medea_table *medea_timeline_track(medea_result *result, const char *name, const char *unit);

#endif
