#include "stats/dynamics/lines.h"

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

medea_stretch medea_stretch_fit(const medea_line_sums *lines, size_t from, size_t to,
                                double slope_penalty)
{
    const medea_running_sums *first = &lines->sums[from], *last = &lines->sums[to];
    const double sum = last->values - first->values;
    const double moment = last->moments - first->moments - sum * (double)(from + to - 1) / 2;
    double gain;
    (void)medea_level_error(lines, from, to, &gain);
    return (medea_stretch){from, to, sum / (double)(to - from),
                           gain > slope_penalty ? gain / moment : 0};
}
