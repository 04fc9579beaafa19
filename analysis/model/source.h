/* The rows that a model is made from, divided into clusters. */
#ifndef MEDEA_ANALYSIS_MODEL_SOURCE_H
#define MEDEA_ANALYSIS_MODEL_SOURCE_H
#include "analysis/model/model.h"

typedef struct {
    size_t *rows; /* of the table, a cluster after another */
    size_t row_count;
    size_t starts[MEDEA_MOST_MODEL_CLUSTERS + 1]; /* of each cluster in `rows` */
    size_t cluster_count;
} medea_partition;

/**
 * `data` with only the columns that tell its rows apart, borrowing all that it has. For jobs those
 * are run time and processors, which it writes to `pair`: all else follows from them, or is often
 * unknown.
 */
medea_dataset medea_model_features(const medea_dataset *data, const medea_column **pair);

/** No cluster is so small that its marginals would give its rows away. `pool` owns the rows. */
MEDEA_MUST_USE medea_status medea_model_partition(const medea_dataset *data,
                                                  const medea_model_options *options,
                                                  medea_pool *pool, medea_result *result,
                                                  medea_partition *out, medea_error *err);

#endif
