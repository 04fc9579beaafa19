/* Fitting curves to a data set's chosen columns, as functions of another. */
#ifndef MEDEA_ANALYSIS_CURVE_CURVE_H
#define MEDEA_ANALYSIS_CURVE_CURVE_H
#include "base/dataset.h"
#include "base/result.h"

/** All zero is the default. */
typedef struct {
    const char *x;        /* a column; NULL for the number of the row */
    const char *families; /* comma-separated; NULL for all four */
} medea_curve_options;

/**
 * Adds a finding per column, the tables `curves` (best first), `parameters` and `residuals` (of
 * each column's best curve), and figures.
 *
 * @retval MEDEA_ERR_USAGE a family is unknown
 * @retval MEDEA_ERR_DATA  no curve could be fitted to any column
 */
MEDEA_MUST_USE medea_status medea_curves(const medea_dataset *data,
                                         const medea_curve_options *options, medea_result *result,
                                         medea_error *err);

#endif
