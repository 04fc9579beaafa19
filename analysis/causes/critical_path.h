/* What decides a trace's length, and whose extra work makes the others wait. */
#ifndef MEDEA_ANALYSIS_CAUSES_CRITICAL_PATH_H
#define MEDEA_ANALYSIS_CAUSES_CRITICAL_PATH_H
#include "base/result.h"
#include "trace/inquiry.h"

/** Adds the summary value seconds and the tables `regions`, `delays`, `callpaths` and `locations`,
 * with findings and figures. */
MEDEA_MUST_USE medea_status medea_critical_path(medea_inquiry *inquiry, medea_result *result,
                                                medea_error *err);

/** If devices wait for each other in collectives, adds which one is late, and what it did for
 * longer. The inquiry has its blocks' stock. */
MEDEA_MUST_USE medea_status medea_tell_straggler(medea_inquiry *inquiry, medea_result *result,
                                                 medea_error *err);

#endif
