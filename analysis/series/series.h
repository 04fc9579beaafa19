/* What a series or grid of runs says: how the program scales, and which configuration is best.
 * Each takes a grid, and the lineup of its runs and configurations. */
#ifndef MEDEA_ANALYSIS_SERIES_SERIES_H
#define MEDEA_ANALYSIS_SERIES_SERIES_H
#include "analysis/compare/lineup.h"
#include "analysis/series/grid.h"

/** Signatures, speedup and its kin, and POP's table, for each combination of the other factors.
 * The grid has a scale. `weak` says that the work grows with it. */
MEDEA_MUST_USE medea_status medea_series_speedup(const medea_grid *grid, const medea_lineup *lineup,
                                                 bool weak, medea_result *result, medea_error *err);

/** The fastest choice of the comma-separated factors `choose`, for each case of the others. NULL
 * takes each factor but the scale in turn. */
MEDEA_MUST_USE medea_status medea_series_best(const medea_grid *grid, const medea_lineup *lineup,
                                              const char *choose, medea_result *result,
                                              medea_error *err);

/** Each factor's and interaction's share of the variation in the logarithm of time. A grid with
 * holes gets a warning instead. */
MEDEA_MUST_USE medea_status medea_series_variation(const medea_grid *grid,
                                                   const medea_lineup *lineup, medea_result *result,
                                                   medea_error *err);

#endif
