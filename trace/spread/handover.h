/* At the end of a divided import, the ranks hand the leader their chunks of events, and what it
 * needs for the profile: each location's call tree, and the sketches. */
#ifndef MEDEA_TRACE_SPREAD_HANDOVER_H
#define MEDEA_TRACE_SPREAD_HANDOVER_H
#include "store/trace.h"

/** All ranks call this. The leader then has all locations, and finishes the trace. The others can
 * read their own events. */
MEDEA_MUST_USE medea_status medea_trace_unite(medea_trace *trace, bool *has_events,
                                              medea_error *err);

#endif
