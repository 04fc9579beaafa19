/* Looking for the likeliest shapes of formula. */
#ifndef MEDEA_STATS_SCALING_SEARCH_H
#define MEDEA_STATS_SCALING_SEARCH_H
#include "stats/scaling/regression.h"

typedef struct {
    medea_formula_shape shape;
    double evidence;
} medea_ranked_shape;

typedef struct {
    medea_ranked_shape best[MEDEA_SCALING_FORMULAS]; /* distinct, the likeliest first */
    size_t count;
} medea_shortlist;

/** With one parameter: all single terms, and unless `one_term` pairs with a usual factor.
 * With more: climbs from the parameters' product and from their sum. */
void medea_scaling_search(const medea_regression *regression, bool one_term, medea_shortlist *out);

/** The logarithm of the sum of the shapes' evidence. */
double medea_shortlist_evidence(const medea_shortlist *list);

#endif
