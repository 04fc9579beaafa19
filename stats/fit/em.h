/* Expectation-maximisation: from a guess at a mixture to the nearest maximum of its likelihood. */
#ifndef MEDEA_STATS_FIT_EM_H
#define MEDEA_STATS_FIT_EM_H
#include "stats/fit/distribution.h"

typedef struct {
    const medea_family *family; /* of the components */
    size_t count;
    double weights[MEDEA_MAX_COMPONENTS];
    medea_log_extent places[MEDEA_MAX_COMPONENTS];
    bool fixed_widths;

    double loglik;  /* -infinity if a component vanished */
    bool held;      /* a component would be narrower than is allowed */
    bool collapsed; /* a component rests on one value */
} medea_mixture;

/**
 * Climbs until a cycle gains less than `tolerance` per value, or for `cycles` cycles.
 *
 * The likelihood grows without bound as a component shrinks onto one value. So none may be
 * narrower than a tenth of the widest, unless it holds 30 times as many values as the largest tie.
 */
void medea_em_climb(medea_mixture *mixture, const medea_weighted_points *points, double tolerance,
                    int cycles);

#endif
