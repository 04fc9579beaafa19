/* A sample as fitting sees it: sorted values, and a few hundred weighted points that stand for
 * them in every sum of a smooth function. */
#ifndef MEDEA_STATS_FIT_SAMPLE_H
#define MEDEA_STATS_FIT_SAMPLE_H
#include "base/fail.h"
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double value, log;
    double weight; /* how many values it stands for */
    double rank;   /* how many lie below it, with half of its own */
} medea_point;

typedef struct {
    medea_point *items; /* the observed ones, ascending, then the censored ones */
    size_t count, observed;
    double total;    /* of all weights */
    double min, max; /* of the observed values */
    double heaviest; /* the most observed values that are equal */
    size_t distinct; /* observed values */
} medea_weighted_points;

typedef enum {
    MEDEA_DETAIL_COARSE, /* sums are right to about 5 digits: for searching */
    MEDEA_DETAIL_QUICK,  /* 7 digits */
    MEDEA_DETAIL_FULL    /* 10 digits; exact for up to 1,024 distinct values */
} medea_detail;

typedef struct {
    const double *values, *censored; /* borrowed, ascending */
    size_t count, censored_count;
    double *shares; /* with censoring, the Kaplan-Meier estimate at each value; else NULL */
    medea_weighted_points fine, coarse;
    bool whole; /* every value is a whole number */
} medea_sample;

/** Sorts like medea_sort, but needs no room for a second copy. */
void medea_sort_in_place(double *values, size_t count);

/**
 * Describes one or more finite `values`, and `censored` ones of which it is only known that the
 * true value is at least as large. Both are sorted, and must outlive the sample. O(n) time.
 */
MEDEA_MUST_USE medea_status medea_sample_init(medea_sample *sample, const double *values,
                                              size_t count, const double *censored,
                                              size_t censored_count, medea_detail detail,
                                              medea_error *err);
void medea_sample_release(medea_sample *sample);

/** The share of the population among the first `count` values. */
static inline double medea_sample_share(const medea_sample *sample, size_t count)
{
    if (count == 0)
        return 0;
    return sample->shares ? sample->shares[count - 1] : (double)count / (double)sample->count;
}

/** How many of the sorted values are below `value`; and below or equal to it. */
size_t medea_count_below(const double *sorted, size_t count, double value);
size_t medea_count_up_to(const double *sorted, size_t count, double value);

typedef struct {
    double mean, sd; /* the divisor is n */
} medea_spread;

/** Of the points' values or of their logarithms, taking censored ones as observed. */
medea_spread medea_points_spread(const medea_weighted_points *points, bool of_logs);

#endif
