/* Whether a trace can be trusted: its clocks, its gaps, and what recording it cost. */
#ifndef MEDEA_ANALYSIS_CHECK_CHECK_H
#define MEDEA_ANALYSIS_CHECK_CHECK_H
#include "base/result.h"
#include "trace/inquiry.h"

/**
 * Adds a verdict, a finding for each fault, the counts as summary values, and the tables `repairs`
 * and `locations`. `run` is a trace; a faulty one is no error.
 */
MEDEA_MUST_USE medea_status medea_check(medea_inquiry *inquiry, medea_result *result,
                                        medea_error *err);

#endif
