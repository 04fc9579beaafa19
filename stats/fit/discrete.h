/* A sample described by the shares of its own values, as suits processor counts. */
#ifndef MEDEA_STATS_FIT_DISCRETE_H
#define MEDEA_STATS_FIT_DISCRETE_H
#include "stats/fit/family.h"

typedef struct {
    double value;
    size_t count;
} medea_tie;

/** Writes the `most` commonest of the sorted values, commonest first, and returns how many. */
size_t medea_commonest(const double *sorted, size_t count, medea_tie *out, size_t most);

/** Whether a few values, each seen often, make up nearly all of the sample. */
bool medea_is_discrete(const medea_sample *sample);

double medea_discrete_log_likelihood(const medea_sample *sample);

/** Wilson's 95% interval for a share of `count` in `total`. */
medea_bounds medea_share_interval(size_t count, size_t total);

#endif
