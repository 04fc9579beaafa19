/* Regions that include each other. Extra-P's call paths have "->" and exclusive values, but files
 * made from a program's own timers list regions side by side, each with the time of those in it. */
#ifndef MEDEA_INGEST_EXTRAP_NESTING_H
#define MEDEA_INGEST_EXTRAP_NESTING_H
#include "ingest/extrap/experiment.h"

typedef struct {
    uint32_t *parents;  /* by region: the one around it, or MEDEA_NONE. NULL if none nest */
    uint32_t *order;    /* of the regions, with each after the one around it */
    bool *is_inclusive; /* by metric */
} medea_nesting;

/** Finds the nesting from the names' indentation, and from a region that is the whole program, if
 * the values bear it out. `pool` owns the arrays, and fails if memory runs out. */
medea_nesting medea_nesting_find(const medea_experiment *experiment, medea_pool *pool);

/**
 * Fills `exclusive` from `inclusive`, both by region and NaN where there is no value. Regions that
 * together exceed the one around them overlap, so the later ones get only what it has left. Returns
 * the first region that lost more than rounding explains, or MEDEA_NONE.
 */
uint32_t medea_nesting_divide(const medea_nesting *nesting, size_t count, const double *inclusive,
                              double *exclusive);

#endif
