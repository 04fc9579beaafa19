/* What each of several things costs, from totals: least squares with a least cost for each, drawn
 * towards a guess where the totals cannot tell the things apart. */
#ifndef MEDEA_STATS_COSTS_H
#define MEDEA_STATS_COSTS_H
#include <stddef.h>

enum { MEDEA_MOST_COSTS = 32 };

typedef struct {
    const double *amounts; /* in each total */
    double guess, doubt;   /* the prior's mean and deviation; a doubt of 0 fixes the cost */
    double least;          /* the cost is never below it */
    double cost;           /* the answer */
} medea_cost_item;

/**
 * Minimises the sum of ((total - sum of cost * amount) / error)^2 and of ((cost - guess) /
 * doubt)^2, for at most MEDEA_MOST_COSTS items. A total that is NaN, or has no error above 0, is
 * left out. Returns the root mean square of the totals' misses, in their errors.
 */
double medea_costs_fit(const double *totals, const double *errors, size_t count,
                       medea_cost_item *items, size_t item_count);

#endif
