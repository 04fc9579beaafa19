/* Finer clusters where a scheduler feels them. */
#ifndef MEDEA_ANALYSIS_MODEL_SPLIT_H
#define MEDEA_ANALYSIS_MODEL_SPLIT_H
#include "analysis/model/source.h"

/**
 * Splits up to `most` clusters in two by width. A few wide and long jobs cause much of the waiting,
 * and k-means leaves them in a cluster with narrow ones, whose copula makes too many or too few.
 */
MEDEA_MUST_USE medea_status medea_partition_split(medea_partition *partition, const double *runs,
                                                  const double *widths, size_t most,
                                                  medea_error *err);

#endif
