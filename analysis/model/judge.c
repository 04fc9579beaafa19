/* A model's fidelity: rows drawn from it, beside those that it was made from. */
#include "analysis/model/model.h"
#include "base/cdf_figure.h"
#include "base/sort.h"
#include "stats/correlation.h"
#include "stats/summary.h"
#include "stats/two_sample.h"

enum { DRAWN_ROWS = 30000, DRAWN_COLUMNS = 12 };

#define FAITHFUL_DISTANCE 0.05

typedef struct {
    medea_model *model;
    const double *const *originals;
    double *drawn[MEDEA_MOST_MODEL_COLUMNS];
    double *sorted_original, *sorted_drawn;
    const char *noun;
    size_t farthest, pair[2]; /* the column and the pair that are met worst */
    medea_pool pool;
} judgement;

static medea_sorted_sample sorted_copy(const double *values, size_t count, double *room)
{
    count = medea_copy_finite(values, count, room);
    medea_sort(room, count);
    return (medea_sorted_sample){room, count};
}

static double distance_between(medea_sorted_sample a, medea_sorted_sample b)
{
    double largest = 0;
    for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
        const double value = fmin(a.values[i], b.values[j]);
        while (i < a.count && a.values[i] == value)
            i++;
        while (j < b.count && b.values[j] == value)
            j++;
        largest = fmax(largest, fabs((double)i / (double)a.count - (double)j / (double)b.count));
    }
    return a.count && b.count ? largest : NAN;
}

static void draw_column(const judgement *self, const medea_model_column *column,
                        medea_sorted_sample original, medea_sorted_sample drawn,
                        medea_result *result)
{
    medea_pool *pool = &result->pool;
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){
            .name = medea_pool_format(pool, "fidelity_%s", column->name),
            .title = medea_pool_format(pool, "%s: source and model", column->name),
            .x = {column->name, column->unit,
                  .log = medea_suits_log_axis(original.values, original.count)},
            .y = {medea_pool_format(pool, "%ss", self->noun), MEDEA_UNIT_SHARE, .from_zero = true},
            .small = true});
    medea_figure_add_cdf(figure, original.values, original.count, "source", MEDEA_COLOUR_BLACK);
    medea_figure_add_cdf(figure, drawn.values, drawn.count, "model", 1);
}

static void compare_columns(judgement *self, medea_result *result)
{
    medea_model *model = self->model;
    medea_table *table = medea_result_table(
        result, "fidelity", "The source beside rows drawn from the model", MEDEA_SHOW_HEAD,
        "column:text ks:real mean:real model_mean:real median:real model_median:real");
    for (size_t c = 0; c < model->column_count; c++) {
        medea_model_column *column = &model->columns[c];
        const medea_sorted_sample original =
            sorted_copy(self->originals[c], model->rows, self->sorted_original);
        const medea_sorted_sample drawn =
            sorted_copy(self->drawn[c], DRAWN_ROWS, self->sorted_drawn);
        column->ks = distance_between(original, drawn);
        if (column->ks > model->columns[self->farthest].ks ||
            isnan(model->columns[self->farthest].ks))
            self->farthest = c;
        MEDEA_ROW(table, medea_string(column->name), medea_real(column->ks),
                  medea_real(medea_moments_of(original.values, original.count).mean),
                  medea_real(medea_moments_of(drawn.values, drawn.count).mean),
                  medea_real(medea_quantile(original.values, original.count, 0.5)),
                  medea_real(medea_quantile(drawn.values, drawn.count, 0.5)));
        if (c < DRAWN_COLUMNS && !isnan(column->ks))
            draw_column(self, column, original, drawn, result);
    }
}

static medea_status compare_pairs(judgement *self, medea_result *result, medea_error *err)
{
    medea_model *model = self->model;
    const size_t width = model->column_count;
    double *original = medea_pool_take(&self->pool, 2 * width * width, sizeof *original);
    if (!original)
        return medea_fail_memory(err);
    double *drawn = original + width * width;
    medea_status status = medea_spearman_matrix(self->originals, width, model->rows, original, err);
    if (status == MEDEA_OK)
        status = medea_spearman_matrix((const double *const *)self->drawn, width, DRAWN_ROWS, drawn,
                                       err);
    medea_table *table =
        medea_result_table(result, "correlations", "Rank correlations", MEDEA_SHOW_DETAIL,
                           "first:text second:text spearman:real model_spearman:real");
    for (size_t i = 0; status == MEDEA_OK && i < width; i++) {
        for (size_t j = i + 1; j < width; j++) {
            const double error = fabs(original[i * width + j] - drawn[i * width + j]);
            MEDEA_ROW(table, medea_string(model->columns[i].name),
                      medea_string(model->columns[j].name), medea_real(original[i * width + j]),
                      medea_real(drawn[i * width + j]));
            if (isnan(error) || error <= model->correlation_error)
                continue;
            model->correlation_error = error;
            self->pair[0] = i;
            self->pair[1] = j;
        }
    }
    return status;
}

static double mean_work(const medea_model *model, const double *const *columns, size_t rows)
{
    const size_t time = medea_model_find(model, "run_time");
    const size_t processors = medea_model_find(model, "processors");
    if (time == MEDEA_NO_COLUMN || processors == MEDEA_NO_COLUMN)
        return NAN;
    double sum = 0;
    for (size_t row = 0; row < rows; row++)
        sum += columns[time][row] * columns[processors][row];
    return sum / (double)rows;
}

static void compare_loads(const judgement *self, medea_result *result)
{
    const medea_model *model = self->model;
    if (!model->arrivals)
        return;
    const double scale = model->arrivals->per_hour / MEDEA_HOUR_SECONDS / model->processors;
    const double load = scale * mean_work(model, self->originals, model->rows);
    const double drawn = scale * mean_work(model, (const double *const *)self->drawn, DRAWN_ROWS);
    if (!isfinite(load))
        return;
    medea_finding(result, "The source loads its %s to %s, and the model to %s.",
                  medea_show_count(model->processors, "processor"), medea_show_share(load),
                  medea_show_share(drawn));
    medea_result_value(result, "load", medea_real(load), MEDEA_UNIT_SHARE);
    medea_result_value(result, "model_load", medea_real(drawn), MEDEA_UNIT_SHARE);
}

static void conclude(const judgement *self, medea_result *result)
{
    const medea_model *model = self->model;
    const medea_model_column *farthest = &model->columns[self->farthest];
    medea_headline(
        result,
        "A model of %zu cluster%s describes %s %ss. What is drawn from it is within a KS "
        "distance of %.2g of them in every column (the farthest is %s).",
        model->cluster_count, medea_plural(model->cluster_count), medea_show_number(model->rows),
        self->noun, farthest->ks, farthest->name);
    if (!isnan(model->correlation_error))
        medea_finding(result, "Rank correlations differ by at most %.2g (for %s and %s).",
                      model->correlation_error, model->columns[self->pair[0]].name,
                      model->columns[self->pair[1]].name);
    /* A small sample is this far even from its own population. */
    if (farthest->ks > fmax(FAITHFUL_DISTANCE, 1.36 / sqrt((double)model->rows)))
        medea_warn(result, "%s is met only roughly; more clusters (--k) may help", farthest->name);
    medea_result_value(result, "rows", medea_integer(model->rows), MEDEA_UNIT_NONE);
    medea_result_value(result, "k", medea_integer(model->cluster_count), MEDEA_UNIT_NONE);
    compare_loads(self, result);
}

medea_status medea_model_judge(medea_model *model, const double *const *originals, const char *noun,
                               uint64_t seed, medea_result *result, medea_error *err)
{
    judgement self = {model, originals, .noun = noun};
    self.sorted_original = medea_pool_take(&self.pool, model->rows, sizeof(double));
    self.sorted_drawn = medea_pool_take(&self.pool, DRAWN_ROWS, sizeof(double));
    for (size_t c = 0; c < model->column_count; c++)
        self.drawn[c] = medea_pool_take(&self.pool, DRAWN_ROWS, sizeof(double));
    medea_status status =
        self.pool.failed
            ? medea_fail_memory(err)
            : medea_model_draw(
                  model, &(medea_model_block){seed, 0, DRAWN_ROWS, .columns = self.drawn}, err);
    if (status == MEDEA_OK) {
        compare_columns(&self, result);
        status = compare_pairs(&self, result, err);
    }
    if (status == MEDEA_OK)
        conclude(&self, result);
    medea_pool_release(&self.pool);
    return status;
}
