/* What decides a trace's length, and whose extra work makes the others wait. */
#ifndef MEDEA_ANALYSIS_CAUSES_CRITICAL_PATH_H
#define MEDEA_ANALYSIS_CAUSES_CRITICAL_PATH_H
#include "analysis/causes/inquiry.h"

/** Adds the summary value seconds and the tables `regions`, `delays`, `callpaths` and `locations`,
 * with findings and figures. */
MEDEA_MUST_USE medea_status medea_critical_path(medea_store *store, const medea_run *run,
                                                const medea_cause_options *options,
                                                medea_result *result, medea_error *err);

#endif
