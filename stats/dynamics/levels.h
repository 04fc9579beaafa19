/* How many levels and lines a series has, when its noise may be correlated. */
#ifndef MEDEA_STATS_DYNAMICS_LEVELS_H
#define MEDEA_STATS_DYNAMICS_LEVELS_H
#include "stats/dynamics/lines.h"

/** Noise with more than this at lag 1 drifts. */
#define MEDEA_SLOW_CORRELATION 0.5

/** Where one stretch gives way to the next. */
typedef struct {
    bool jumps;                          /* else it only bends */
    bool stands_out;                     /* a jump, or a bend that shapes the whole series */
    double confidence, slope_confidence; /* the second is of the stretch that begins */
} medea_joint;

typedef struct {
    medea_stretch *stretches;
    medea_joint *joints; /* joints[i] is at the start of stretch i; the first means nothing */
    size_t count;
    medea_stretch line;           /* one through all */
    double variance, correlation; /* of what is left; the second at lag 1, and 0 or more */

    /* What is left never settles, like a random walk. Then no test can tell a change from noise:
     * the stretches are the series' main movements, and their confidences are NaN. */
    bool wanders;
} medea_levels;

typedef struct {
    size_t shortest;     /* stretch; 2 or more */
    double series_count; /* how many series share the chance of a false alarm; 1 or more */
    bool only_levels;    /* no slopes, and no wandering */
    bool tames;          /* outliers first; the series must be twice as long as a stretch */
} medea_levels_options;

/** Takes finite values. `pool` owns the arrays. False if memory runs out. */
bool medea_levels_find(const double *values, size_t count, const medea_levels_options *options,
                       medea_pool *pool, medea_levels *out);

#endif
