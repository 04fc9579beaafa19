/* What a recording shows inside the computation, besides its functions: lines, files and IPC. */
#ifndef MEDEA_ANALYSIS_SAMPLED_DETAILS_H
#define MEDEA_ANALYSIS_SAMPLED_DETAILS_H
#include "base/result.h"
#include "store/store.h"

/** Adds the tables `unnamed`, `lines`, `files` and `counters` with their findings, each if the run
 * has the data. */
MEDEA_MUST_USE medea_status medea_sampled_details(medea_store *store, const medea_run *run,
                                                  medea_result *result, medea_error *err);

#endif
