/* The phases of a monitor's time series. */
#ifndef MEDEA_ANALYSIS_CLUSTER_PHASES_H
#define MEDEA_ANALYSIS_CLUSTER_PHASES_H
#include "analysis/cluster/cluster.h"

/** Whether the rows are the intervals of one monitor's series, in order of host and time. */
bool medea_is_monitored(const medea_dataset *data);

/** Adds the table `phases`, a row per stretch of intervals in one cluster of MEDEA_PHASES, with a
 * finding and figures of the phases and of the first few series. */
MEDEA_MUST_USE medea_status medea_phases(const medea_dataset *intervals,
                                         const medea_clustering *clustering, medea_result *result,
                                         medea_error *err);

#endif
