/* What the tables, findings and figures of a profile share. */
#ifndef MEDEA_ANALYSIS_PROFILE_RANKED_H
#define MEDEA_ANALYSIS_PROFILE_RANKED_H
#include "analysis/profile/sums.h"
#include "base/result.h"

typedef struct {
    medea_store *store;
    const medea_run *run;
    uint32_t metric_id;
    const medea_metric *metric;
    medea_unit unit;
    medea_profile_sums sums;
    size_t *ranking; /* the regions that occur, by exclusive value */
    size_t ranked_count;
    size_t *ranks; /* by region: its place in `ranking` */
    medea_pool pool;
} medea_ranked_profile;

void medea_profile_explain(const medea_ranked_profile *self, medea_result *result);

/** Draws at most the `top` heaviest regions. */
MEDEA_MUST_USE medea_status medea_profile_draw(medea_ranked_profile *profile, size_t top,
                                               medea_result *result, medea_error *err);

#endif
