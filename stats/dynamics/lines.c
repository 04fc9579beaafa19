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
