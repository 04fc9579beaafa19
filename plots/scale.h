/* An axis as it is drawn: its range, its ticks, and the unit that they are labelled in. */
#ifndef MEDEA_PLOTS_SCALE_H
#define MEDEA_PLOTS_SCALE_H
#include "base/figure.h"

enum { MEDEA_MAX_TICKS = 64 };

typedef struct {
    double at;
    const char *text;
} medea_tick;

/** Starts as {.axis = ...}; then include the data, settle the range, and place the ticks. */
typedef struct {
    const medea_axis *axis;
    size_t slots;      /* positions 0, 1, 2... that each hold a bar or a cell; 0 if continuous */
    bool tight;        /* the range ends where the data end */
    bool doubles;      /* a logarithmic axis has its ticks at powers of two */
    bool seen;         /* some value was included */
    double min, max;   /* min < max once settled */
    const char *label; /* with the unit */
    medea_tick ticks[MEDEA_MAX_TICKS];
    size_t tick_count;
} medea_scale;

/** The length of an axis, and what a label takes of it: `gap`, and so much for each character. */
typedef struct {
    double length, gap, per_character;
    size_t name_limit; /* characters of a category's name */
} medea_room;

bool medea_scale_is_log(const medea_scale *scale);

/** Whether `value` has a place on such an axis: finite, and positive if it is logarithmic. */
bool medea_scale_holds(const medea_scale *scale, double value);

void medea_scale_include(medea_scale *scale, double value);
void medea_scale_settle(medea_scale *scale);
void medea_scale_place_ticks(medea_scale *scale, medea_room room, medea_pool *pool);

/** Where `value` lies, from 0 at `min` to 1 at `max`; and back. */
double medea_scale_share(const medea_scale *scale, double value);
double medea_scale_value(const medea_scale *scale, double share);

#endif
