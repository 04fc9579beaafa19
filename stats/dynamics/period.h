/* Periodic behaviour: a wave of any period, or any pattern that repeats every so many values. */
#ifndef MEDEA_STATS_DYNAMICS_PERIOD_H
#define MEDEA_STATS_DYNAMICS_PERIOD_H
#include "base/memory.h"

enum { MEDEA_LEAST_CYCLES = 4 };

typedef struct {
    double period; /* 0 if there is none */
    bool is_wave;  /* else the period is whole, and the pattern of any form */
    double confidence;
    size_t from, to; /* where it holds; set by medea_period_fit */
} medea_cycle_period;

/**
 * Looks for the clearest period in values that have no trend, and in which NaN is a gap. The power
 * at a period and its harmonics is weighed against that at the frequencies around them, so that
 * correlated noise has none. `series_count` series share the chance of a false alarm.
 * False if memory runs out.
 */
bool medea_period_find(const double *values, size_t count, double series_count,
                       medea_cycle_period *out);

/** The period near `period` at which a wave fits best, given that it does in the first `seen`
 * values. */
double medea_wave_refine(const double *values, size_t count, size_t seen, double period);

/** Fills pattern[0..count) with the part of `values` that has the period, which is 0 before the
 * period sets in and after it stops. False without memory. */
bool medea_period_fit(const double *values, size_t count, medea_cycle_period *period,
                      double *pattern);

#endif
