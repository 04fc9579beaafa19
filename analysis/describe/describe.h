/* Descriptive statistics of a data set's chosen columns. */
#ifndef MEDEA_ANALYSIS_DESCRIBE_DESCRIBE_H
#define MEDEA_ANALYSIS_DESCRIBE_DESCRIBE_H
#include "base/dataset.h"
#include "base/result.h"

/** All zero is the default. */
typedef struct {
    const char *by; /* a column: describe each of its values' rows apart */
    bool spearman;  /* add rank correlations, as a result that wants figures always does */
} medea_describe_options;

/**
 * Adds the tables `columns` and `correlations`, findings, and a heat map of the correlations.
 * Each column is described over its own finite values, each pair over the rows that have both.
 */
MEDEA_MUST_USE medea_status medea_describe(const medea_dataset *data,
                                           const medea_describe_options *options,
                                           medea_result *result, medea_error *err);

#endif
