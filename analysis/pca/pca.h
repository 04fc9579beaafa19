/* Principal components of a data set's chosen columns. */
#ifndef MEDEA_ANALYSIS_PCA_PCA_H
#define MEDEA_ANALYSIS_PCA_PCA_H
#include "analysis/prepare/prepare.h"

/** All zero is the default. */
typedef struct {
    medea_prepare_options prepare;
    bool varimax;
    size_t components; /* to keep; 0 for all, or to rotate those above the mean eigenvalue */
} medea_pca_options;

/**
 * Adds the tables `components` and `loadings`, findings, and the scree and loadings figures.
 * Unless `scores` is NULL it gets a new table, the caller's, with a column per component kept and
 * a row per row of the data; rows that took no part are missing there.
 */
MEDEA_MUST_USE medea_status medea_pca(const medea_dataset *data, const medea_pca_options *options,
                                      medea_result *result, medea_table **scores, medea_error *err);

#endif
