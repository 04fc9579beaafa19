/* Runs arranged by their parameters. Those that share all are repetitions of one configuration. */
#ifndef MEDEA_ANALYSIS_SERIES_GRID_H
#define MEDEA_ANALYSIS_SERIES_GRID_H
#include "analysis/compare/breakdown.h"
#include "base/result.h"
#include "store/stored_run.h"

enum { MEDEA_MOST_FACTORS = 12 };

/** A parameter that varies. */
typedef struct {
    const char *name;
    const char **levels; /* numbers in ascending order; else in order of appearance */
    double *numbers;     /* the same as numbers, or NULL unless all are */
    size_t level_count;
} medea_factor;

typedef struct {
    medea_stored_run *runs; /* by configuration */
    size_t run_count;
    medea_side
        *sides; /* the configurations, ordered by their levels, the first factor's foremost */
    size_t side_count;
    medea_factor factors[MEDEA_MOST_FACTORS];
    size_t factor_count;
    bool has_scale;                         /* the last factor counts processors */
    uint32_t (*levels)[MEDEA_MOST_FACTORS]; /* of each configuration */
    medea_pool pool;
} medea_grid;

/**
 * `over` names the parameter that counts processors; NULL picks one with a usual name, or counts
 * the locations. A parameter that only ever changes together with another is left out, with a
 * warning. There may be no factor at all. Release the grid even after a failure.
 */
MEDEA_MUST_USE medea_status medea_grid_arrange(const medea_stored_run *runs, size_t count,
                                               const char *over, medea_result *result,
                                               medea_grid *out, medea_error *err);
void medea_grid_release(medea_grid *grid);

/** "policy=block ranks=4": a configuration's levels of the factors whose bits are set. */
const char *medea_grid_label(const medea_grid *grid, size_t side, unsigned factors,
                             medea_pool *pool);

/** Numbers the configurations' combinations of those factors' levels from 0, in order of
 * appearance, into groups[0..side_count). Returns how many there are; 0 if memory runs out. */
size_t medea_grid_group(const medea_grid *grid, unsigned factors, uint32_t *groups);

static inline unsigned medea_grid_all(const medea_grid *grid)
{
    return (1u << grid->factor_count) - 1;
}

/** All factors but the scale. */
static inline unsigned medea_grid_others(const medea_grid *grid)
{
    return medea_grid_all(grid) >> grid->has_scale;
}

/** A configuration's number of processors, in a grid that has a scale. */
static inline double medea_grid_scale(const medea_grid *grid, size_t side)
{
    return grid->factors[grid->factor_count - 1]
        .numbers[grid->levels[side][grid->factor_count - 1]];
}

#endif
