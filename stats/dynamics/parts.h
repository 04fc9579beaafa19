/* A series taken apart into levels, patterns and a rest: what behaviour.c and its steps share. */
#ifndef MEDEA_STATS_DYNAMICS_PARTS_H
#define MEDEA_STATS_DYNAMICS_PARTS_H
#include "stats/dynamics/behaviour.h"
#include "stats/dynamics/levels.h"

/** All positions here count the known values only. */
typedef struct {
    size_t count;
    size_t *positions; /* in the series with its gaps */
    double scale;      /* that all values are divided by here */
    double *given;
    double *values;  /* less the patterns found so far */
    double *rest;    /* the values less the levels */
    double rounding; /* differences this small mean nothing */
    double series_count;
    medea_levels levels;
    medea_levels spreads; /* stretches of one variability */

    medea_behaviour *out;
    size_t property_capacity, change_capacity;
    medea_pool pool; /* `failed` if any memory ran out */
} medea_series_parts;

static inline double medea_parts_level(const medea_series_parts *parts, size_t index)
{
    return parts->values[index] - parts->rest[index];
}

void medea_parts_add_property(medea_series_parts *parts, medea_property property);
void medea_parts_add_change(medea_series_parts *parts, medea_change_point change);

/** The nearest to `level` within the range of the given values in [from, to). A fit may reach where
 * no value does. */
double medea_parts_within(const medea_series_parts *parts, double level, size_t from, size_t to);

/** Finds the levels of the values, and the rest. False if memory runs out. */
bool medea_parts_find_levels(medea_series_parts *parts);

/* Each adds its properties and changes. Peaks need the spreads that variability finds. */
void medea_parts_take_periods(medea_series_parts *parts);
void medea_parts_add_movements(medea_series_parts *parts);
void medea_parts_add_variability(medea_series_parts *parts);
void medea_parts_add_peaks(medea_series_parts *parts);
void medea_parts_drop_echoes(medea_series_parts *parts);

#endif
