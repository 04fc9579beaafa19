/* What decides a trace's length, and whose extra work makes the others wait. */
#ifndef MEDEA_ANALYSIS_CAUSES_CRITICAL_PATH_H
#define MEDEA_ANALYSIS_CAUSES_CRITICAL_PATH_H
#include "base/result.h"
#include "trace/inquiry.h"

/** Adds the summary value seconds and the tables `regions`, `delays`, `callpaths` and `locations`,
 * with findings and figures. */
MEDEA_MUST_USE medea_status medea_critical_path(medea_inquiry *inquiry, medea_result *result,
                                                medea_error *err);

#endif
