#include "stats/fit/discrete.h"
#include <math.h>

enum { FEW_VALUES = 16, SEEN_OFTEN = 10 };

#define NEARLY_ALL 0.8

static size_t tie_end(const double *sorted, size_t count, size_t first)
{
    size_t end = first + 1;
    while (end < count && sorted[end] == sorted[first])
        end++;
    return end;
}

size_t medea_commonest(const double *sorted, size_t count, medea_tie *out, size_t most)
{
    size_t used = 0;
    for (size_t first = 0, end; first < count; first = end) {
        end = tie_end(sorted, count, first);
        if (used == most && end - first <= out[most - 1].count)
            continue;
        size_t at = used < most ? used++ : most - 1;
        for (; at > 0 && out[at - 1].count < end - first; at--)
            out[at] = out[at - 1];
        out[at] = (medea_tie){sorted[first], end - first};
    }
    return used;
}

bool medea_is_discrete(const medea_sample *sample)
{
    if (sample->censored_count || sample->fine.distinct * SEEN_OFTEN > sample->count)
        return false;
    medea_tie ties[FEW_VALUES];
    const size_t used = medea_commonest(sample->values, sample->count, ties, FEW_VALUES);
    size_t covered = 0;
    for (size_t i = 0; i < used; i++)
        covered += ties[i].count;
    return (double)covered >= NEARLY_ALL * (double)sample->count;
}

double medea_discrete_log_likelihood(const medea_sample *sample)
{
    double sum = 0;
    for (size_t first = 0, end; first < sample->count; first = end) {
        end = tie_end(sample->values, sample->count, first);
        sum += (double)(end - first) * log((double)(end - first) / (double)sample->count);
    }
    return sum;
}

medea_bounds medea_share_interval(size_t count, size_t total)
{
    const double z = MEDEA_Z_95, hits = (double)count, all = (double)total;
    const double centre = (hits + z * z / 2) / (all + z * z);
    const double reach = z * sqrt(hits * (all - hits) / all + z * z / 4) / (all + z * z);
    return (medea_bounds){fmax(0, centre - reach), fmin(1, centre + reach)};
}
