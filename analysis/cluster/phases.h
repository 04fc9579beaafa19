/* The phases of a monitor's time series. */
#ifndef MEDEA_ANALYSIS_CLUSTER_PHASES_H
#define MEDEA_ANALYSIS_CLUSTER_PHASES_H
#include "analysis/cluster/cluster.h"

/** Finds the phases of `intervals`, which are in order of host and time, and describes them as
 * medea_cluster does its clusters. */
MEDEA_MUST_USE medea_status medea_phase_classes(const medea_dataset *intervals,
                                                medea_result *result, medea_clustering *out,
                                                medea_error *err);

/** Adds the table `phases`, a row per stretch of intervals in one of those classes, with a finding
 * and figures of the phases and of the first few series. */
MEDEA_MUST_USE medea_status medea_phases(const medea_dataset *intervals,
                                         const medea_clustering *clustering, medea_result *result,
                                         medea_error *err);

#endif
