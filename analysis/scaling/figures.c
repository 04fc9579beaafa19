#include "analysis/scaling/ranking.h"

enum { CURVE_POINTS = 60, MOST_LINES = 6, MOST_MARKS = 2000, PATHS_DRAWN = 4, PATHS_RANKED = 10 };

#define VISIBLE_MOVE 0.005 /* of the value */

/* One series along one parameter. A line holds the configurations that differ only in that one. */
typedef struct {
    const medea_measured *measured;
    const medea_measured_series *series;
    medea_scaling_model model;
    size_t parameter;
    uint32_t *lines;
    medea_figure *figure;
    medea_pool pool;
} drawing;

static const medea_factor *factor_of(const drawing *self)
{
    return &self->measured->space->grid.factors[self->parameter];
}

static double spaced(double from, double to, size_t step)
{
    const double share = (double)step / (CURVE_POINTS - 1);
    return step + 1 == CURVE_POINTS ? to
           : from > 0               ? from * pow(to / from, share)
                                    : from + share * (to - from);
}

/* Draws the model through `through`, over the measured values and, with its interval, the target.
 */
static void add_curve(drawing *self, const double *through, medea_layer style, bool to_target)
{
    const medea_factor *factor = factor_of(self);
    const double target = to_target ? through[self->parameter] : factor->numbers[0];
    const double from = fmin(factor->numbers[0], target),
                 to = fmax(factor->numbers[factor->level_count - 1], target);
    double at[MEDEA_SCALING_PARAMETERS], x[CURVE_POINTS], y[CURVE_POINTS], low[CURVE_POINTS],
        high[CURVE_POINTS];
    memcpy(at, through, sizeof at);
    for (size_t i = 0; i < CURVE_POINTS; i++) {
        x[i] = at[self->parameter] = spaced(from, to, i);
        const medea_scaling_estimate estimate =
            medea_measured_predict(self->series, &self->model, at);
        const bool is_gap = self->model.regime_count == 2 && x[i] > self->model.regimes[0].to &&
                            x[i] < self->model.regimes[1].from;
        y[i] = is_gap ? NAN : estimate.value;
        low[i] = self->figure->y.log ? fmax(estimate.low, estimate.value / 10) : estimate.low;
        high[i] = estimate.high;
    }
    if (to_target)
        medea_figure_add(self->figure,
                         &(medea_layer){MEDEA_MARK_BAND, "90% interval", MEDEA_COLOUR_LIGHT,
                                        .count = CURVE_POINTS, .x = x, .y = low, .y2 = high});
    style.count = CURVE_POINTS;
    style.x = x;
    style.y = y;
    medea_figure_add(self->figure, &style);
}

static void add_line(drawing *self, uint32_t line, int colour)
{
    const medea_space *space = self->measured->space;
    const medea_grid *grid = &space->grid;
    double *x = medea_pool_take(&self->pool, grid->run_count, sizeof *x),
           *y = medea_pool_take(&self->pool, grid->run_count, sizeof *y);
    double at[MEDEA_SCALING_PARAMETERS] = {0};
    size_t count = 0, last = 0;
    for (size_t side = 0; x && y && side < grid->side_count; side++) {
        if (self->lines[side] != line)
            continue;
        medea_space_point(space, last = side, at);
        for (size_t i = 0;
             i < MEDEA_MIN(grid->sides[side].count, MOST_MARKS / grid->side_count + 1); i++) {
            x[count] = at[self->parameter];
            y[count] =
                medea_measured_value(self->measured, self->series, grid->sides[side].first + i);
            count += !isnan(y[count]);
        }
    }
    const unsigned others = medea_grid_all(grid) & ~(1U << self->parameter);
    if (others)
        add_curve(self, at, (medea_layer){MEDEA_MARK_LINE, .colour = colour}, false);
    medea_figure_add(
        self->figure,
        &(medea_layer){MEDEA_MARK_POINTS,
                       others ? medea_grid_label(grid, last, others, &self->pool) : "measured",
                       colour, .count = count, .x = x, .y = y});
}

static bool spans_decades(const drawing *self)
{
    double least = self->series->estimate.value, most = least;
    for (size_t run = 0; run < self->measured->space->grid.run_count; run++) {
        least = fmin(least, medea_measured_value(self->measured, self->series, run));
        most = fmax(most, medea_measured_value(self->measured, self->series, run));
    }
    return least > 0 && most > 10 * least;
}

static void draw_along(drawing *self, const char *name, medea_result *result)
{
    const medea_space *space = self->measured->space;
    const medea_grid *grid = &space->grid;
    const medea_factor *factor = factor_of(self);
    const medea_scaling_estimate *estimate = &self->series->estimate;
    const bool is_moved =
        fabs(estimate->value - self->series->own.value) > VISIBLE_MOVE * fabs(estimate->value);
    const bool log = spans_decades(self);
    const size_t line_count =
        medea_grid_group(grid, medea_grid_all(grid) & ~(1U << self->parameter), self->lines);
    self->figure = medea_result_figure(
        result,
        &(medea_figure){
            .name = "scaling",
            .title = medea_pool_format(&self->pool, "%s, over %s", name, factor->name),
            .caption = medea_pool_format(
                &self->pool, "Measured points, and the model %s%s.", self->series->formula,
                is_moved ? ", moved so that the whole and its parts agree" : ""),
            .x = {factor->name, .log = factor->numbers[0] > 0},
            .y = {self->measured->merged->metrics[self->series->metric].name,
                  medea_measured_unit(self->measured, self->series), .log = log, .from_zero = !log},
            .small = self->series->callpath != MEDEA_NONE && self->measured->count > 1});
    if (!self->figure)
        return;
    add_curve(self, space->target,
              (medea_layer){MEDEA_MARK_LINE, "model", MEDEA_COLOUR_BLACK,
                            .dashed = grid->factor_count > 1},
              true);
    const bool all = line_count <= MOST_LINES && !self->figure->small;
    for (uint32_t line = 0; line < line_count; line++)
        if (all || line == self->lines[space->nearest])
            add_line(self, line, all ? (int)line : 0);
    const double low = log ? fmax(estimate->low, estimate->value / 10) : estimate->low;
    medea_figure_add(
        self->figure,
        &(medea_layer){MEDEA_MARK_INTERVALS, medea_space_label(space, space->target, &self->pool),
                       MEDEA_COLOUR_BLACK, .count = 1, .x = &space->target[self->parameter],
                       .y = &estimate->value, .y2 = &low, .y3 = &estimate->high});
}

static medea_status draw_series(const medea_measured *measured, const medea_measured_series *series,
                                const char *name, medea_result *result, medea_error *err)
{
    const medea_grid *grid = &measured->space->grid;
    drawing self = {.measured = measured, .series = series};
    medea_status status = medea_measured_fit(measured, series, &self.model, err);
    self.lines = medea_pool_take(&self.pool, grid->side_count, sizeof *self.lines);
    for (self.parameter = grid->factor_count;
         status == MEDEA_OK && self.lines && self.parameter-- > 0;)
        draw_along(&self, name, result);
    if (status == MEDEA_OK && self.pool.failed)
        status = medea_fail_memory(err);
    medea_pool_release(&self.pool);
    return status;
}

static void draw_shares(const medea_scaling_ranking *ranking, medea_result *result)
{
    const medea_space *space = ranking->measured->space;
    const size_t count = MEDEA_MIN(ranking->count, PATHS_RANKED);
    double now[PATHS_RANKED], then[PATHS_RANKED];
    for (size_t i = 0; i < count; i++) {
        now[i] = ranking->paths[i].nearest / ranking->nearest_sum;
        then[i] = ranking->paths[i].estimate.value / ranking->predicted_sum;
    }
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){.name = "scaling-shares",
                        .title = "What will dominate",
                        .x = {medea_pool_format(
                                  &result->pool, "share of %s",
                                  ranking->measured->merged->metrics[ranking->paths->metric].name),
                              MEDEA_UNIT_SHARE, .from_zero = true},
                        .y = {.categories = ranking->names, .category_count = count}});
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_BARS,
                                    medea_pool_format(&result->pool, "measured at %s",
                                                      space->grid.sides[space->nearest].name),
                                    MEDEA_COLOUR_GREY, .count = count, .y = now});
    medea_figure_add(
        figure,
        &(medea_layer){MEDEA_MARK_BARS,
                       medea_pool_format(&result->pool, "predicted at %s",
                                         medea_space_label(space, space->target, &result->pool)),
                       0, .count = count, .y = then});
}

medea_status medea_ranking_draw(const medea_scaling_ranking *ranking, medea_result *result,
                                medea_error *err)
{
    medea_status status = ranking->total ? draw_series(ranking->measured, ranking->total,
                                                       "The whole program", result, err)
                                         : MEDEA_OK;
    if (ranking->count > 1 && ranking->predicted_sum > 0 && ranking->nearest_sum > 0)
        draw_shares(ranking, result);
    for (size_t i = 0; status == MEDEA_OK && i < MEDEA_MIN(ranking->count, PATHS_DRAWN); i++)
        status = draw_series(ranking->measured, &ranking->paths[i], ranking->names[i], result, err);
    return status;
}
