/* Performance dynamics: how a run, or any series, changes over time. */
#ifndef MEDEA_ANALYSIS_DYNAMICS_DYNAMICS_H
#define MEDEA_ANALYSIS_DYNAMICS_DYNAMICS_H
#include "analysis/dynamics/history.h"
#include "base/dataset.h"

typedef struct {
    medea_history_options history;
    const char *by; /* a column whose values divide the rows into series, or NULL */
    bool in_report; /* too little to go on is MEDEA_ERR_DATA, not a finding; phases are left to
                       `analyze` for columns */
    bool lists_all; /* the table `iterations` is filled however long it is */
} medea_dynamics_options;

/* Both add the summary (iterations, series), the tables `changes`, `properties`, `phases`,
 * `iterations`, `scales` and `shapes`, findings and figures. */

/** `stored` is a trace or a profile. */
MEDEA_MUST_USE medea_status medea_dynamics_of_run(const medea_stored_run *stored,
                                                  const medea_dynamics_options *options,
                                                  medea_result *result, medea_error *err);
MEDEA_MUST_USE medea_status medea_dynamics_of_columns(const medea_dataset *data,
                                                      const medea_dynamics_options *options,
                                                      medea_result *result, medea_error *err);

#endif
