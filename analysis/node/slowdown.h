/* A run's slow iterations, and how the gauges differed during them. */
#ifndef MEDEA_ANALYSIS_NODE_SLOWDOWN_H
#define MEDEA_ANALYSIS_NODE_SLOWDOWN_H
#include "analysis/node/gauges.h"

typedef struct {
    const medea_gauge *gauge;
    double slow, usual; /* its means; NaN where it has no reading */
    double size;        /* their difference in the gauge's steps, or 0 if it does not matter */
} medea_gauge_contrast;

typedef struct {
    medea_period *slow, *usual; /* the iterations of each kind */
    size_t slow_count, usual_count;
    double usual_seconds, slow_seconds; /* the mean of one */
    size_t first_slow, last_slow;       /* of the longest row of them, among all iterations */
    medea_gauge_contrast *contrasts;    /* a gauge each; the telling ones first */
    size_t contrast_count;
} medea_slowdown;

/** No iteration is slow unless together they lose a notable share. `pool` owns the result. */
medea_slowdown medea_slowdown_find(const medea_period *iterations, size_t count,
                                   const medea_gauges *gauges, medea_pool *pool);

#endif
