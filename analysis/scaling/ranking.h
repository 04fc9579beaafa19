/* The modelled series of the first metric, and what people are told and shown of them. */
#ifndef MEDEA_ANALYSIS_SCALING_RANKING_H
#define MEDEA_ANALYSIS_SCALING_RANKING_H
#include "analysis/scaling/measured.h"

typedef struct {
    const medea_measured *measured;
    const medea_measured_series *total; /* NULL for partial profiles */
    const medea_measured_series *paths; /* the largest at the target first; at least one */
    size_t count;
    const char **names; /* of the paths: the region, with its caller if that is ambiguous */
    double predicted_sum, nearest_sum; /* what shares are of; NaN if the parts overlap */
} medea_scaling_ranking;

/** Findings, the summary and the table `ranking`. */
MEDEA_MUST_USE medea_status medea_ranking_tell(const medea_scaling_ranking *ranking,
                                               medea_result *result, medea_error *err);
MEDEA_MUST_USE medea_status medea_ranking_draw(const medea_scaling_ranking *ranking,
                                               medea_result *result, medea_error *err);

#endif
