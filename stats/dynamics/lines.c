#include "stats/dynamics/lines.h"
#include <math.h>

bool medea_lines_start(medea_line_sums *lines, const double *values, size_t count, medea_pool *pool)
{
    medea_running_sums *sums = medea_pool_take(pool, count + 1, sizeof *sums);
    for (size_t t = 0; sums && t < count; t++)
        sums[t + 1] = (medea_running_sums){sums[t].values + values[t],
                                           sums[t].moments + (double)t * values[t],
                                           sums[t].squares + values[t] * values[t]};
    *lines = (medea_line_sums){values, count, sums};
    return sums != NULL;
}

/* The sum of (t - origin) x over [from, to). */
static double moment_about(const medea_line_sums *lines, size_t from, size_t to, double origin)
{
    const medea_running_sums *first = &lines->sums[from], *last = &lines->sums[to];
    return last->moments - first->moments - origin * (last->values - first->values);
}

static double mean_of(const medea_line_sums *lines, size_t from, size_t to)
{
    return (lines->sums[to].values - lines->sums[from].values) / (double)(to - from);
}

medea_stretch medea_stretch_fit(const medea_line_sums *lines, size_t from, size_t to,
                                double slope_penalty)
{
    double gain;
    medea_stretch stretch = {from, to, mean_of(lines, from, to), 0};
    (void)medea_level_error(lines, from, to, &gain);
    if (gain > slope_penalty)
        stretch.slope = gain / moment_about(lines, from, to, (double)(from + to - 1) / 2);
    return stretch;
}

size_t medea_best_step(const medea_line_sums *lines, double *error)
{
    size_t best = 1;
    double least = INFINITY;
    for (size_t t = 1; t < lines->count; t++) {
        const double cost = medea_stretch_cost(lines, 0, t, INFINITY) +
                            medea_stretch_cost(lines, t, lines->count, INFINITY);
        best = cost < least ? t : best;
        least = MEDEA_MIN(cost, least);
    }
    if (error)
        *error = least;
    return best;
}

/* The regressor t - knot on one side of the knot, and 0 on the other. */
typedef struct {
    double sum, variation, covariation; /* the last two about the means of the whole span */
} ramp;

static ramp ramp_over(const medea_line_sums *lines, size_t from, size_t to, size_t knot,
                      double span, double mean)
{
    const double length = (double)(to - from), middle = (double)(from + to - 1) / 2 - (double)knot;
    const double sum = length * middle;
    return (ramp){sum, length * ((length * length - 1) / 12 + middle * middle) - sum * sum / span,
                  moment_about(lines, from, to, (double)knot) - sum * mean};
}

double medea_bend_error(const medea_line_sums *lines, const medea_stretch *left,
                        const medea_stretch *right, size_t knot)
{
    double unused;
    const size_t from = left->from, to = right->to;
    const double span = (double)(to - from), mean = mean_of(lines, from, to);
    const double error = medea_level_error(lines, from, to, &unused);
    const ramp a = ramp_over(lines, from, knot, knot, span, mean);
    const ramp b = ramp_over(lines, knot, to, knot, span, mean);
    if (left->slope == 0 && right->slope == 0)
        return error;
    if (left->slope == 0 || right->slope == 0) {
        const ramp *only = left->slope == 0 ? &b : &a;
        return error - only->covariation * only->covariation / only->variation;
    }
    const double shared = -a.sum * b.sum / span;
    return error - (a.covariation * a.covariation * b.variation -
                    2 * a.covariation * b.covariation * shared +
                    b.covariation * b.covariation * a.variation) /
                       (a.variation * b.variation - shared * shared);
}
