#include "stats/weighted.h"
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

bool medea_weigh(const double *values, const double *weights, size_t count, const double *shares,
                 size_t share_count, medea_moments *moments, double *quantiles)
{
    size_t *order = malloc(count * sizeof *order);
    if (!order)
        return false;
    const double mean = moments->mean = gsl_stats_wmean(weights, 1, values, 1, count);
    const double spread = gsl_stats_wsd_with_fixed_mean(weights, 1, values, 1, count, mean);
    moments->sd = gsl_stats_wsd_m(weights, 1, values, 1, count, mean);
    if (moments->max > moments->min) {
        moments->skewness = gsl_stats_wskew_m_sd(weights, 1, values, 1, count, mean, spread);
        moments->kurtosis = gsl_stats_wkurtosis_m_sd(weights, 1, values, 1, count, mean, spread);
    }
    gsl_sort_index(order, values, 1, count);
    const double total = gsl_stats_mean(weights, 1, count) * (double)count,
                 rounding = 1e-12 * total;
    double reached = weights[order[0]];
    for (size_t i = 0, at = 0; i < share_count; i++) {
        while (at + 1 < count && reached < shares[i] * total - rounding)
            reached += weights[order[++at]];
        const bool is_between = at + 1 < count && fabs(reached - shares[i] * total) <= rounding;
        quantiles[i] = (values[order[at]] + values[order[at + is_between]]) / 2;
    }
    free(order);
    return true;
}
