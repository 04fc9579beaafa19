/* Repeated measurements of one positive quantity, such as a run's time. */
#ifndef MEDEA_STATS_REPETITIONS_H
#define MEDEA_STATS_REPETITIONS_H
#include <math.h>
#include <stddef.h>

typedef struct {
    size_t count;
    double mean;     /* NaN of none */
    double variance; /* of one value; NaN of fewer than two */
} medea_repeated;

#define MEDEA_NO_REPETITIONS ((medea_repeated){0, NAN, NAN})

void medea_repeated_add(medea_repeated *values, double value);

/** Half the width of the mean's 95% Student interval; NaN of fewer than two values. */
double medea_repeated_margin(medea_repeated values);

typedef struct {
    double ratio;     /* of the means; NaN unless the baseline's is positive */
    double low, high; /* its 95% interval */
    double p; /* two-sided, for no difference; NaN, like the interval, without repetitions */
} medea_repeated_ratio;

/**
 * Welch's test on the logarithm of the ratio of means. If only one of the two is repeated, the
 * other is taken to have the same relative noise.
 */
medea_repeated_ratio medea_repeated_compare(medea_repeated values, medea_repeated baseline);

#endif
