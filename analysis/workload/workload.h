/* Medea's chain on a run, with the components, parameters and scale that suit its kind. */
#ifndef MEDEA_ANALYSIS_WORKLOAD_WORKLOAD_H
#define MEDEA_ANALYSIS_WORKLOAD_WORKLOAD_H
#include "base/dataset.h"
#include "base/outline.h"
#include "store/stored_run.h"

/** Chooses the parameters of `data` for a run of `kind`; it may add columns that it derives. */
MEDEA_MUST_USE medea_status medea_workload_choose(medea_dataset *data, const char *kind,
                                                  medea_result *result, medea_error *err);

/** Adds the steps: parameters, principal components, clusters, phases of a series, distributions.
 */
void medea_workload_characterize(medea_dataset *data, const char *kind, uint64_t seed,
                                 medea_outline *outline);

#endif
