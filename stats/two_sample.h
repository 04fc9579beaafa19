/* Whether, and by how much, two independent samples differ. Every p-value is two-sided, and every
 * sign is for the first sample against the second. All of it is reentrant. */
#ifndef MEDEA_STATS_TWO_SAMPLE_H
#define MEDEA_STATS_TWO_SAMPLE_H
#include "base/fail.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** One or more finite values, in ascending order. */
typedef struct {
    const double *values;
    size_t count;
} medea_sorted_sample;

typedef enum {
    MEDEA_TEST_KS,               /* D, the largest gap between the CDFs */
    MEDEA_TEST_ANDERSON_DARLING, /* Scholz and Stephens's standardised T, with midranks */
    MEDEA_TEST_MANN_WHITNEY,     /* U of the first sample */
    MEDEA_TEST_WELCH,            /* t */
    MEDEA_TEST_COUNT
} medea_test_kind;

typedef struct {
    double statistic, p; /* NaN where the samples leave them undefined */
    bool exact;          /* p is over all ways to divide the pooled values, ties and all */
} medea_test_outcome;

typedef struct {
    medea_test_outcome tests[MEDEA_TEST_COUNT];
    double wasserstein;  /* the area between the CDFs */
    double cliffs_delta; /* P(first > second) - P(first < second) */
} medea_difference;

/** Takes linear time, and up to about a tenth of a second more for exact p-values. */
MEDEA_MUST_USE medea_status medea_samples_compare(medea_sorted_sample first,
                                                  medea_sorted_sample second, medea_difference *out,
                                                  medea_error *err);

typedef struct {
    double ratio;     /* NaN unless both medians are positive */
    double low, high; /* a 95% percentile bootstrap interval; NaN with under 5 values on a side */
} medea_median_ratio;

/** The median of `sample` over that of `baseline`. Its time does not grow with the samples. */
medea_median_ratio medea_medians_compare(medea_sorted_sample sample, medea_sorted_sample baseline,
                                         uint64_t seed);

/** Replaces p[0..count) by Holm's adjusted p-values. NaN stays, and does not count as a test. */
MEDEA_MUST_USE medea_status medea_holm_adjust(double *p, size_t count, medea_error *err);

#endif
