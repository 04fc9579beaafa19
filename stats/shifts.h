/* How the median, the mean and the tail of a sample differ from a baseline's, with intervals that
 * hold where values are not independent. Reentrant. */
#ifndef MEDEA_STATS_SHIFTS_H
#define MEDEA_STATS_SHIFTS_H
#include "stats/two_sample.h"

typedef enum {
    MEDEA_SHIFT_MEDIAN,
    MEDEA_SHIFT_MEAN,
    MEDEA_SHIFT_P95,
    MEDEA_SHIFT_COUNT
} medea_shift_kind;

typedef struct {
    double baseline, value;
    double ratio;     /* NaN unless the baseline is positive */
    double low, high; /* its 95% interval; NaN if the samples are too small or reach 0 */
    double p;         /* two-sided, for no difference; NaN if the samples are too small */
} medea_shift;

/** Values of one time, or of one owner, may be alike. */
typedef struct {
    medea_sorted_sample sorted;
    const double *times;    /* of each value, in seconds; finite. NULL if values are independent */
    const uint32_t *owners; /* of each value, numbered alike in both samples; or NULL */
} medea_linked_sample;

/**
 * With times, it resamples whole stretches of time, and apart from that whole owners, and keeps the
 * wider interval of the two. A stretch is a day, or longer while one is like the next.
 */
MEDEA_MUST_USE medea_status medea_shifts_measure(const medea_linked_sample *sample,
                                                 const medea_linked_sample *baseline, uint64_t seed,
                                                 medea_shift out[MEDEA_SHIFT_COUNT],
                                                 medea_error *err);

#endif
