/* Coordinate descent on the normal equations, which the prior makes positive definite. */
#include "stats/costs.h"
#include <math.h>
#include <stdbool.h>

enum { MOST_SWEEPS = 20000 };

typedef struct {
    double products[MEDEA_MOST_COSTS][MEDEA_MOST_COSTS], targets[MEDEA_MOST_COSTS];
} equations;

static bool is_known(double total, double error)
{
    return !isnan(total) && error > 0;
}

/* Returns the largest step, in the errors of the totals. */
static double sweep(const equations *normal, medea_cost_item *items, size_t count)
{
    double largest = 0;
    for (size_t k = 0; k < count; k++) {
        if (!(items[k].doubt > 0))
            continue;
        const double pull = 1 / (items[k].doubt * items[k].doubt);
        double rest = normal->targets[k] + pull * items[k].guess;
        for (size_t j = 0; j < count; j++)
            rest -= j == k ? 0 : normal->products[k][j] * items[j].cost;
        const double cost = fmax(rest / (normal->products[k][k] + pull), items[k].least);
        largest = fmax(largest, fabs(cost - items[k].cost) * sqrt(normal->products[k][k]));
        items[k].cost = cost;
    }
    return largest;
}

static double miss(const double *totals, const double *errors, size_t count,
                   const medea_cost_item *items, size_t item_count)
{
    double squares = 0, known = 0;
    for (size_t i = 0; i < count; i++) {
        double rest = totals[i];
        if (!is_known(rest, errors[i]))
            continue;
        for (size_t k = 0; k < item_count; k++)
            rest -= items[k].cost * items[k].amounts[i];
        squares += pow(rest / errors[i], 2);
        known++;
    }
    return known > 0 ? sqrt(squares / known) : 0;
}

double medea_costs_fit(const double *totals, const double *errors, size_t count,
                       medea_cost_item *items, size_t item_count)
{
    equations normal = {0};
    for (size_t k = 0; k < item_count; k++) {
        items[k].cost = items[k].guess;
        for (size_t i = 0; i < count; i++) {
            if (!is_known(totals[i], errors[i]))
                continue;
            const double weighed = items[k].amounts[i] / (errors[i] * errors[i]);
            normal.targets[k] += weighed * totals[i];
            for (size_t j = 0; j < item_count; j++)
                normal.products[k][j] += weighed * items[j].amounts[i];
        }
    }
    for (int i = 0; i < MOST_SWEEPS && sweep(&normal, items, item_count) > 1e-7; i++)
        continue;
    return miss(totals, errors, count, items, item_count);
}
