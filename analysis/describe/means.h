/* What each series of a monitor comes to over the whole recording. */
#ifndef MEDEA_ANALYSIS_DESCRIBE_MEANS_H
#define MEDEA_ANALYSIS_DESCRIBE_MEANS_H
#include "base/result.h"
#include "store/stored_run.h"

/** Adds the table `means`, in which a sample weighs as much as its interval is long. */
MEDEA_MUST_USE medea_status medea_series_means(const medea_stored_run *series, medea_result *result,
                                               medea_error *err);

#endif
