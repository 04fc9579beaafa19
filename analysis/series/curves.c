/* The figures of a scaling series. */
#include "analysis/series/curves.h"
#include "base/sort.h"
#include "trace/regions/regions.h"

enum { MOST_CURVES = 8, MOST_REGIONS = 6 };

typedef enum {
    EXECUTION,
    COMPUTATION,
    COMMUNICATION,
    SPEEDUP,
    EFFICIENCY,
    EFFICACY,
    QUANTITY_COUNT
} quantity;

static double quantity_at(const medea_curves *self, const medea_curve_span *span, size_t side,
                          quantity which)
{
    const medea_speedup gain = medea_speedup_at(self, span, side, MEDEA_LINEUP_TOTAL, 0);
    const double values[] = {
        medea_lineup_total(self->lineup, side).mean,
        medea_lineup_at(self->lineup, MEDEA_LINEUP_ACTIVITIES, side, MEDEA_COMPUTATION).mean,
        medea_communication_at(self->lineup, side),
        gain.speedup,
        gain.efficiency,
        gain.efficacy};
    return values[which];
}

static medea_axis scale_axis(const medea_curves *self)
{
    const medea_factor *scale = &self->grid->factors[self->grid->factor_count - 1];
    return (medea_axis){self->scale,
                        .log = scale->numbers[scale->level_count - 1] >= 16 * scale->numbers[0],
                        .whole = true};
}

static void draw_quantity(medea_curves *self, quantity which, const double *x, double *y,
                          medea_result *result)
{
    static const struct {
        const char *name, *title, *label;
        medea_unit unit;
    } about[] = {
        {"execution", "Execution signature", "time", MEDEA_UNIT_SECONDS},
        {"computation", "Computation signature", "mean time per location", MEDEA_UNIT_SECONDS},
        {"communication", "Communication signature", "mean time per location", MEDEA_UNIT_SECONDS},
        {"speedup", "Speedup", "speedup", MEDEA_UNIT_NONE},
        {"efficiency", "Efficiency", "efficiency", MEDEA_UNIT_SHARE},
        {"efficacy", "Efficacy", "speedup x efficiency", MEDEA_UNIT_NONE}};
    const size_t count = MEDEA_MIN(self->count, MOST_CURVES);
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t side = self->spans[i].first; side < self->spans[i].end; side++) {
            y[side] = quantity_at(self, &self->spans[i], side, which);
            least = fmin(least, y[side]);
            most = fmax(most, y[side]);
        }
    const medea_axis scale = scale_axis(self);
    const bool is_wide = about[which].unit == MEDEA_UNIT_SECONDS && least > 0 && most > 30 * least;
    const bool is_log = is_wide || (scale.log && which == SPEEDUP);
    medea_figure *figure =
        most == 0 ? NULL
                  : medea_result_figure(
                        result, &(medea_figure){.name = about[which].name,
                                                .title = about[which].title,
                                                .caption = count < self->count
                                                               ? "Only the first groups are drawn."
                                                               : NULL,
                                                .x = scale,
                                                .y = {about[which].label, about[which].unit,
                                                      .log = is_log, .from_zero = !is_log},
                                                .small = true});
    const medea_factor *factor = &self->grid->factors[self->grid->factor_count - 1];
    if (which == SPEEDUP)
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_LINE, "ideal", MEDEA_COLOUR_GREY,
                                                .dashed = true, .count = factor->level_count,
                                                .x = factor->numbers, .y = factor->numbers});
    for (size_t i = 0; i < count; i++) {
        const medea_curve_span *span = &self->spans[i];
        medea_figure_add(figure,
                         &(medea_layer){MEDEA_MARK_LINE_POINTS, self->count > 1 ? span->name : NULL,
                                        (int)i, .count = span->end - span->first,
                                        .x = x + span->first, .y = y + span->first});
    }
}

/* Two arrays by configuration: its scale, and room for a value. */
static bool take_points(medea_curves *self, double **x, double **y)
{
    *x = medea_pool_take(&self->pool, self->grid->side_count, sizeof **x);
    *y = medea_pool_take(&self->pool, self->grid->side_count, sizeof **y);
    for (size_t side = 0; *x && side < self->grid->side_count; side++)
        (*x)[side] = medea_grid_scale(self->grid, side);
    return *x && *y;
}

void medea_curves_draw(medea_curves *curves, medea_result *result)
{
    double *x, *y;
    if (result->wants_figures && take_points(curves, &x, &y))
        for (quantity which = 0; which < QUANTITY_COUNT; which++)
            draw_quantity(curves, which, x, y, result);
}

void medea_curves_draw_regions(medea_curves *curves, const medea_curve_span *span,
                               medea_result *result)
{
    const medea_names *names = &curves->lineup->views[MEDEA_LINEUP_REGIONS].parts;
    double *x, *y, *shares = medea_pool_take(&curves->pool, names->count, sizeof *shares);
    size_t *order = medea_pool_take(&curves->pool, names->count, sizeof *order);
    if (!result->wants_figures || !shares || !order || !take_points(curves, &x, &y))
        return;
    for (uint32_t part = 0; part < names->count; part++)
        for (size_t side = span->first; side < span->end; side++)
            shares[part] =
                fmax(shares[part],
                     medea_lineup_at(curves->lineup, MEDEA_LINEUP_REGIONS, side, part).mean /
                         medea_lineup_total(curves->lineup, side).mean);
    medea_order_descending(shares, names->count, order);
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){.name = "region-signatures",
                        .title = curves->count > 1
                                     ? medea_pool_format(&curves->pool,
                                                         "The largest regions, with %s", span->name)
                                     : "The largest regions",
                        .x = scale_axis(curves),
                        .y = {"mean time per location", MEDEA_UNIT_SECONDS, .from_zero = true}});
    for (size_t i = 0; i < MEDEA_MIN(names->count, MOST_REGIONS); i++) {
        for (size_t side = span->first; side < span->end; side++)
            y[side] =
                medea_lineup_at(curves->lineup, MEDEA_LINEUP_REGIONS, side, (uint32_t)order[i])
                    .mean;
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_LINE_POINTS, names->strings[order[i]],
                                                (int)i, .count = span->end - span->first,
                                                .x = x + span->first, .y = y + span->first});
    }
}
