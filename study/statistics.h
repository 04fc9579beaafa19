/* Describing a SOURCE, and finding its principal components and clusters. */
#ifndef MEDEA_STUDY_STATISTICS_H
#define MEDEA_STUDY_STATISTICS_H
#include "analysis/cluster/cluster.h"
#include "analysis/describe/describe.h"
#include "analysis/pca/pca.h"
#include "study/study.h"

MEDEA_MUST_USE medea_status medea_study_describe(medea_study *study, medea_source source,
                                                 const medea_describe_options *options,
                                                 medea_result *result, medea_error *err);

/* With `per_row`, these add the source's rows with their new columns, as the table `scores` or
 * `assignments`. */
MEDEA_MUST_USE medea_status medea_study_pca(medea_study *study, const medea_source *source,
                                            const medea_pca_options *options, bool per_row,
                                            medea_result *result, medea_error *err);
MEDEA_MUST_USE medea_status medea_study_cluster(medea_study *study, const medea_source *source,
                                                const medea_cluster_options *options, bool per_row,
                                                medea_result *result, medea_error *err);

#endif
