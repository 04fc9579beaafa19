/* Fitting distributions to a data set's chosen columns. */
#ifndef MEDEA_ANALYSIS_FIT_FIT_H
#define MEDEA_ANALYSIS_FIT_FIT_H
#include "base/dataset.h"
#include "base/result.h"

enum { MEDEA_MOST_FITTED_GROUPS = 1000, MEDEA_NO_BOOTSTRAP = -1 };

/** All zero is the default. */
typedef struct {
    const char *families; /* comma-separated; NULL for all that suit each column */
    const char *by;       /* a column, or "cluster": fit each of its groups apart */
    const char *censored; /* a column that is true where a value is only a lower bound */
    const char *limit;    /* a column or a number: a value that reaches it is only a lower bound */
    int64_t bootstrap;    /* replicates; 0 for as many as are quick; or MEDEA_NO_BOOTSTRAP */
    bool quick;           /* for reports: no bootstrap, few mixtures, two small figures a column */
    uint64_t seed;
} medea_fit_options;

/**
 * Adds a finding per column, the tables `fits` (best first), `parameters`, `samples` and, where
 * they have rows, `values` and `skipped`, and figures. A column that cannot be fitted is a warning.
 *
 * @retval MEDEA_ERR_USAGE a family is unknown
 * @retval MEDEA_ERR_DATA  no column could be fitted
 */
MEDEA_MUST_USE medea_status medea_fit(const medea_dataset *data, const medea_fit_options *options,
                                      medea_result *result, medea_error *err);

#endif
