/* How one series behaves over time: its steps, trends, peaks, periods and changes of variability.
 */
#ifndef MEDEA_STATS_DYNAMICS_BEHAVIOUR_H
#define MEDEA_STATS_DYNAMICS_BEHAVIOUR_H
#include "stats/dynamics/lines.h"

enum { MEDEA_SHORTEST_SERIES = 8 };

typedef enum {
    MEDEA_PROPERTY_STEP,
    MEDEA_PROPERTY_TREND,
    MEDEA_PROPERTY_PEAK,
    MEDEA_PROPERTY_PERIODIC,
    MEDEA_PROPERTY_VARIABILITY
} medea_property_kind;

typedef struct {
    medea_property_kind kind;
    size_t from, to; /* its first and last value; a step lasts until the level is back */
    /* The level before and after a step or trend; the usual level and the top of a peak; the low
     * and the high of a period; the standard deviations around a change of variability. */
    double before, after;
    double excess;     /* the area above `before`; NaN for variability, and a step that `returns` */
    double confidence; /* NaN in a series that wanders */
    double period;     /* if periodic; then `from` is its first high */
    bool returns;      /* a step that only ends an earlier one */
    double area;       /* by which it matters beside others; 0 or more */
} medea_property;

typedef struct {
    size_t index;             /* of the first value of the new stretch */
    medea_property_kind kind; /* a step, the start or end of a trend, or variability */
    double confidence;
    double size; /* of the jump, or of the larger rise beside it; 0 or more */
} medea_change_point;

typedef struct {
    size_t known; /* finite values. With fewer than MEDEA_SHORTEST_SERIES, nothing is looked for */
    medea_stretch *stretches;    /* the levels and lines, in order */
    medea_change_point *changes; /* in order */
    medea_property *properties;
    size_t stretch_count, change_count, property_count;
    double noise; /* the standard deviation of what the levels leave, if its tails were normal */
    double correlation; /* of its noise, at lag 1 */
    bool wanders;       /* see medea_levels */
} medea_behaviour;

/**
 * Describes values[0..count), where one that is not finite is a gap. Of `series_count` steady
 * series, under 5% of such sets have a change in any. Reentrant; about linear in time and space.
 * False if memory runs out. Release `*out` whatever the outcome.
 */
bool medea_behaviour_find(const double *values, size_t count, size_t series_count,
                          medea_behaviour *out);
void medea_behaviour_release(medea_behaviour *behaviour);

#endif
