/* Gauges: how far each resource of a node was used, whichever monitor has watched it. */
#ifndef MEDEA_ANALYSIS_NODE_GAUGES_H
#define MEDEA_ANALYSIS_NODE_GAUGES_H
#include "store/stored_run.h"

typedef struct {
    double from, to;
} medea_period;

typedef struct {
    medea_period period;
    double value;
} medea_gauge_reading;

typedef struct {
    const char *host, *entity; /* either may be NULL; the second is a core, disk or GPU */
    const char *resource, *measure, *unit;
    double ceiling;                /* from which the resource is saturated; NaN if there is none */
    double step;                   /* the least difference that matters */
    medea_gauge_reading *readings; /* in order of time */
    size_t count;
    bool is_untimed; /* its times count samples */
} medea_gauge;

/** Starts as {0}. Those whose saturation hurts most come first. */
typedef struct {
    medea_gauge *items;
    size_t count, capacity;
    medea_pool pool;
} medea_gauges;

/** Adds the gauges of a series. */
MEDEA_MUST_USE medea_status medea_gauges_load(const medea_stored_run *series, medea_gauges *gauges,
                                              medea_error *err);
void medea_gauges_release(medea_gauges *gauges);

/** A stretch of readings at or above the ceiling. */
typedef struct {
    medea_period period;
    double mean, peak;
} medea_full_stretch;

/** Finds the next one from reading `*next` on, and moves that past it. False if there is none. */
bool medea_gauge_next_episode(const medea_gauge *gauge, size_t *next, medea_full_stretch *out);

/** The mean over `periods`, which ascend; NaN if no reading lies in them. */
double medea_gauge_mean(const medea_gauge *gauge, const medea_period *periods, size_t count);

/** Whether times are Unix time, and not seconds since some start. */
static inline bool medea_is_date(double seconds)
{
    return seconds > 3e8;
}

#endif
