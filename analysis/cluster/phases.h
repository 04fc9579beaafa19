/* The phases of a time series: its intervals' clusters, laid out over time. */
#ifndef MEDEA_ANALYSIS_CLUSTER_PHASES_H
#define MEDEA_ANALYSIS_CLUSTER_PHASES_H
#include "analysis/cluster/cluster.h"

/**
 * Adds the table `phases`, a row per stretch of intervals in one cluster, with a finding and
 * figures of the phases and of the first few series. `intervals` are in order of host and time.
 */
MEDEA_MUST_USE medea_status medea_phases(const medea_dataset *intervals,
                                         const medea_clustering *clustering, medea_result *result,
                                         medea_error *err);

/** `intervals` without the series that only drift, as free memory does: they would cut each phase
 * into an early and a late one. It borrows all that it has, and `pool` owns its list of columns. */
medea_dataset medea_phase_features(const medea_dataset *intervals, medea_pool *pool,
                                   medea_result *result);

#endif
