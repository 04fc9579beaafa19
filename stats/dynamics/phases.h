/* Phases: lasting states that several series share, and may come back to. */
#ifndef MEDEA_STATS_DYNAMICS_PHASES_H
#define MEDEA_STATS_DYNAMICS_PHASES_H
#include "base/memory.h"
#include <stdint.h>

enum { MEDEA_MOST_PHASES = 6, MEDEA_MOST_PHASE_SERIES = 16 };

typedef struct {
    const double *values; /* one that is not finite counts as the last one that was */
    double unit;          /* the least difference between phases that matters; above 0 */
} medea_phase_series;

typedef struct {
    size_t count;
    uint32_t *labels; /* per position, from 0: the largest phase first */
    size_t sizes[MEDEA_MOST_PHASES];
    size_t typical[MEDEA_MOST_PHASES]; /* the position that is nearest to each phase's mean */
} medea_phasing;

/** Divides `length` positions in linear time. `pool` owns the labels. False without
 * memory. */
bool medea_phases_find(const medea_phase_series *series, size_t series_count, size_t length,
                       medea_pool *pool, medea_phasing *out);

#endif
