/* Least-squares levels and lines over any stretch of a series, each in constant time. */
#ifndef MEDEA_STATS_DYNAMICS_LINES_H
#define MEDEA_STATS_DYNAMICS_LINES_H
#include "base/memory.h"
#include <math.h>

enum { MEDEA_SHORTEST_LINE = 5 }; /* fewer values fit a line too easily */

typedef struct {
    double values, moments, squares; /* sums of x, t x and x^2 before position t */
} medea_running_sums;

typedef struct {
    const double *values; /* borrowed; near 0 and about 1 in size, so that the sums keep digits */
    size_t count;
    medea_running_sums *sums;
} medea_line_sums;

/** The values at [from, to) as a level, or as a line if the slope is not 0. */
typedef struct {
    size_t from, to;
    double mean, slope;
} medea_stretch;

/** `pool` owns the sums. False if it fails. */
bool medea_lines_start(medea_line_sums *lines, const double *values, size_t count,
                       medea_pool *pool);

/** The squared error of a level, and how much of that a slope removes. */
static inline double medea_level_error(const medea_line_sums *lines, size_t from, size_t to,
                                       double *slope_gain)
{
    const medea_running_sums *first = &lines->sums[from], *last = &lines->sums[to];
    const double length = (double)(to - from), sum = last->values - first->values;
    const double moment = last->moments - first->moments - sum * (double)(from + to - 1) / 2;
    *slope_gain =
        length >= MEDEA_SHORTEST_LINE ? 12 * moment * moment / (length * (length * length - 1)) : 0;
    return last->squares - first->squares - sum * sum / length;
}

/** The squared error of a level, or of a line plus `slope_penalty`, whichever is less. */
static inline double medea_stretch_cost(const medea_line_sums *lines, size_t from, size_t to,
                                        double slope_penalty)
{
    double gain;
    const double error = medea_level_error(lines, from, to, &gain);
    return gain > slope_penalty ? error - gain + slope_penalty : error;
}

static inline double medea_stretch_error(const medea_line_sums *lines, const medea_stretch *stretch)
{
    return medea_stretch_cost(lines, stretch->from, stretch->to,
                              stretch->slope == 0 ? INFINITY : 0);
}

/** The level or line that has the least cost. */
medea_stretch medea_stretch_fit(const medea_line_sums *lines, size_t from, size_t to,
                                double slope_penalty);

static inline double medea_stretch_at(const medea_stretch *stretch, double position)
{
    return stretch->mean +
           stretch->slope * (position - (double)(stretch->from + stretch->to - 1) / 2);
}

#endif
