/* What the efficiency factors need of a trace's events. */
#ifndef MEDEA_ANALYSIS_CAUSES_WINDOW_H
#define MEDEA_ANALYSIS_CAUSES_WINDOW_H
#include "analysis/causes/factors.h"

/** Fills the uses, the window and its ideal length. The inquiry has its places, and `out` tells
 * whether there is MPI. Of a divided run all ranks call it, and the leader gets all. */
MEDEA_MUST_USE medea_status medea_window_measure(medea_inquiry *inquiry, medea_usage *out,
                                                 medea_result *result, medea_error *err);

#endif
