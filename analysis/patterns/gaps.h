/* What a trace leaves out, and so what cannot be known from it. */
#ifndef MEDEA_ANALYSIS_PATTERNS_GAPS_H
#define MEDEA_ANALYSIS_PATTERNS_GAPS_H
#include "base/result.h"
#include "store/matching/blocks.h"

/** Adds a warning for each kind of block that lacks partners. Returns how many it added. */
size_t medea_warn_of_gaps(const medea_blocks *blocks, medea_result *result);

#endif
