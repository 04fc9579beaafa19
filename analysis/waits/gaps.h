/* What a trace leaves out, and so what cannot be known from it. */
#ifndef MEDEA_ANALYSIS_WAITS_GAPS_H
#define MEDEA_ANALYSIS_WAITS_GAPS_H
#include "base/result.h"
#include "trace/inquiry.h"

/** Adds a warning for each kind of block that lacks partners. Returns how many it added. */
size_t medea_warn_of_gaps(const medea_blocks *blocks, medea_result *result);

/** Says how much of the account is in calls with unknown partners, and in which, if that is worth
 * saying. Returns whether it is. */
bool medea_tell_unknown(const medea_inquiry *inquiry, medea_result *result);

#endif
