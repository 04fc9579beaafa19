/* A grid with a scale, as one curve over it for each combination of the other factors. */
#ifndef MEDEA_ANALYSIS_SERIES_CURVES_H
#define MEDEA_ANALYSIS_SERIES_CURVES_H
#include "analysis/series/series.h"

typedef struct {
    const char *name;
    size_t first, end; /* its configurations, by growing scale */
} medea_curve_span;

typedef struct {
    const medea_grid *grid;
    const medea_lineup *lineup;
    bool weak;
    const char *scale; /* the parameter's name */
    medea_curve_span *spans;
    size_t count;
    medea_pool pool;
} medea_curves;

typedef struct {
    double speedup, efficiency, efficacy, serial_fraction;
} medea_speedup;

/** Of a part of a view, against the curve's smallest run. NaN where that or this one lacks it. */
medea_speedup medea_speedup_at(const medea_curves *curves, const medea_curve_span *span,
                               size_t side, medea_lineup_view view, uint32_t part);

/** The configuration of highest efficacy: its scale is the processor working set. */
size_t medea_working_set(const medea_curves *curves, const medea_curve_span *span,
                         medea_lineup_view view, uint32_t part);

/** Mean time per location in sends, receives, collectives and other exchanges. */
double medea_communication_at(const medea_lineup *lineup, size_t side);

/** The reference run's useful time over this one's, allowing for more work under weak scaling. */
double medea_computation_scalability(const medea_curves *curves, const medea_curve_span *span,
                                     size_t side);

void medea_curves_draw(medea_curves *curves, medea_result *result);
void medea_curves_draw_regions(medea_curves *curves, const medea_curve_span *span,
                               medea_result *result);

#endif
