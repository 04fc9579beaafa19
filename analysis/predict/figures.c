#include "analysis/predict/answer.h"

enum { CURVE_POINTS = 40, MOST_MARKS = 2000 };

/* The measured configurations that differ from the target's nearest only in `parameter`. */
static bool is_in_line(const medea_space *space, size_t side, size_t parameter)
{
    for (size_t j = 0; j < space->grid.factor_count; j++)
        if (j != parameter && space->grid.levels[side][j] != space->grid.levels[space->nearest][j])
            return false;
    return true;
}

static void add_measured(const medea_predicted *self, size_t parameter, medea_figure *figure)
{
    const medea_grid *grid = &self->space->grid;
    double x[MOST_MARKS], y[MOST_MARKS];
    size_t count = 0;
    for (size_t side = 0; side < grid->side_count; side++)
        for (size_t i = 0; is_in_line(self->space, side, parameter) &&
                           i < grid->sides[side].count && count < MOST_MARKS;
             i++) {
            x[count] = grid->factors[parameter].numbers[grid->levels[side][parameter]];
            y[count] = self->model->runs[grid->sides[side].first + i].seconds;
            count += y[count] > 0;
        }
    const unsigned others = medea_grid_all(grid) & ~(1U << parameter);
    const char *label = others ? medea_pool_format(&self->result->pool, "measured, %s",
                                                   medea_grid_label(grid, self->space->nearest,
                                                                    others, &self->result->pool))
                               : "measured";
    if (count > 0)
        medea_figure_add(
            figure, &(medea_layer){MEDEA_MARK_POINTS, label, 0, .count = count, .x = x, .y = y});
}

/* The model where those runs were made, if that is not where the target is. */
static void add_measured_model(const medea_predicted *self, size_t parameter, const double *x,
                               medea_figure *figure)
{
    medea_forecast forecast = {.counts = self->spare_counts};
    double at[MEDEA_SCALING_PARAMETERS], y[CURVE_POINTS];
    bool differs = self->machine != NULL;
    medea_space_point(self->space, self->space->nearest, at);
    for (size_t j = 0; j < self->model->parameter_count; j++)
        differs |= j != parameter && at[j] != self->space->target[j];
    for (size_t i = 0; differs && i < CURVE_POINTS; i++) {
        at[parameter] = x[i];
        medea_application_evaluate(self->model, NULL, at, &forecast);
        y[i] = forecast.whole.value;
    }
    if (differs)
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_LINE, "the model there", 0,
                                                .count = CURVE_POINTS, .x = x, .y = y});
}

static void draw_along(const medea_predicted *self, size_t parameter)
{
    const medea_factor *factor = &self->space->grid.factors[parameter];
    const double *target = &self->space->target[parameter];
    const double from = fmin(factor->numbers[0], *target),
                 to = fmax(factor->numbers[factor->level_count - 1], *target);
    double x[CURVE_POINTS], y[CURVE_POINTS], low[CURVE_POINTS], high[CURVE_POINTS];
    for (size_t i = 0; i < CURVE_POINTS; i++) {
        const double share = (double)i / (CURVE_POINTS - 1);
        x[i] = from > 0 ? from * pow(to / from, share) : from + share * (to - from);
        const medea_scaling_estimate whole = medea_answer_along(self, parameter, x[i]).whole;
        y[i] = whole.value;
        low[i] = fmax(whole.low, whole.value / 10);
        high[i] = whole.high;
    }
    medea_figure *figure = medea_result_figure(
        self->result,
        &(medea_figure){
            .name = "prediction",
            .title =
                medea_pool_format(&self->result->pool, "The run's time, over %s", factor->name),
            .x = {factor->name, .log = from > 0, .whole = from == round(from) && to >= from + 2},
            .y = {"time", MEDEA_UNIT_SECONDS, .log = true}});
    const medea_scaling_estimate *whole = &self->forecast.whole;
    const double least = fmax(whole->low, whole->value / 10);
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_BAND, "90% interval", MEDEA_COLOUR_LIGHT,
                                            .count = CURVE_POINTS, .x = x, .y = low, .y2 = high});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_LINE, "model", MEDEA_COLOUR_BLACK,
                                            .count = CURVE_POINTS, .x = x, .y = y});
    add_measured_model(self, parameter, x, figure);
    add_measured(self, parameter, figure);
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_INTERVALS, self->target, MEDEA_COLOUR_BLACK,
                                            .count = 1, .x = target, .y = &whole->value,
                                            .y2 = &least, .y3 = &whole->high});
}

static void draw_parts(const medea_predicted *self)
{
    const medea_space *space = self->space;
    medea_forecast nearest = {.counts = self->spare_counts};
    double at[MEDEA_SCALING_PARAMETERS];
    medea_space_point(space, space->nearest, at);
    medea_application_evaluate(self->model, NULL, at, &nearest);
    const char *const names[] = {
        medea_pool_format(&self->result->pool, "%s", space->grid.sides[space->nearest].name),
        self->target};
    medea_figure *figure = medea_result_figure(
        self->result,
        &(medea_figure){.name = "prediction-parts",
                        .title = "Where the model spends the time",
                        .y = {"share of the time", MEDEA_UNIT_SHARE, .from_zero = true},
                        .x = {.categories = names, .category_count = 2}});
    for (int i = 0; i < MEDEA_SHARE_COUNT; i++) {
        const double shares[] = {nearest.parts[i].value / nearest.whole.value,
                                 self->forecast.parts[i].value / self->forecast.whole.value};
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_STACKED_BARS, medea_share_names[i], i,
                                                .count = 2, .y = shares});
    }
}

void medea_answer_draw(const medea_predicted *answer)
{
    for (size_t j = 0; j < answer->model->parameter_count; j++)
        draw_along(answer, j);
    if (answer->forecast.parts[MEDEA_SHARE_COMPUTATION].value <
        0.999 * answer->forecast.whole.value)
        draw_parts(answer);
}
