/* From rows to a model: clusters, then in each the marginals and the copula. */
#include "analysis/jobs/replay.h"
#include "analysis/model/jobs/habits.h"
#include "analysis/model/source.h"
#include "base/progress.h"
#include "base/sort.h"
#include "stats/correlation.h"
#include "stats/fit/copula.h"
#include "stats/summary.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_DECIMALS = 9 };

/* As ratios, these keep their bond with the job's size: no job uses more CPU time than it has. */
static const struct {
    const char *column, *factors[MEDEA_MOST_FACTORS];
} ratios[] = {{"requested_processors", {"processors"}}, {"cpu_time", {"run_time", "processors"}}};

typedef struct {
    const medea_dataset *data;
    medea_model *model;
    medea_partition partition;
    double **values; /* of each column, in the partition's order */
    double *
        *ranks; /* among all rows, so that the clusters add up to the whole's rank correlation */
    medea_job_sequence jobs; /* of a job log */
    medea_pool pool;
} builder;

/* The greatest common divisor of values that have a few decimals; else 0. */
static double step_of(const double *values, size_t count)
{
    double scale = 1;
    uint64_t divisor = 0;
    for (size_t i = 0, decimals = 0; i < count; i++) {
        const double value = fabs(values[i]);
        while (fabs(value * scale - round(value * scale)) > 1e-15 * value * scale) {
            if (++decimals > MOST_DECIMALS || divisor > UINT64_MAX / 10)
                return 0;
            scale *= 10;
            divisor *= 10;
        }
        if (value * scale > 1e15)
            return 0;
        for (uint64_t other = isnan(value) ? 0 : (uint64_t)round(value * scale); other > 0;) {
            const uint64_t rest = divisor % other;
            divisor = other;
            other = rest;
        }
    }
    return (double)divisor / scale;
}

static void find_factors(medea_model *model, size_t index)
{
    medea_model_column *column = &model->columns[index];
    for (size_t i = 0; i < MEDEA_COUNT(ratios); i++) {
        size_t count = 0;
        bool found = strcmp(column->name, ratios[i].column) == 0;
        for (; found && count < MEDEA_MOST_FACTORS && ratios[i].factors[count]; count++) {
            column->factors[count] = medea_model_find(model, ratios[i].factors[count]);
            found = column->factors[count] < index;
        }
        column->factor_count = found ? count : column->factor_count;
    }
}

static bool take_columns(builder *self)
{
    medea_model *model = self->model;
    self->values = medea_pool_take(&self->pool, model->column_count, sizeof *self->values);
    self->ranks = medea_pool_take(&self->pool, model->column_count, sizeof *self->ranks);
    for (size_t c = 0; self->values && self->ranks && c < model->column_count; c++) {
        const medea_column *column = self->data->chosen[c];
        double *values = self->values[c] =
            medea_pool_take(&self->pool, model->rows, sizeof *values);
        self->ranks[c] = medea_pool_take(&self->pool, model->rows, sizeof *values);
        if (!values)
            return false;
        for (size_t i = 0; i < model->rows; i++) {
            const double value = column->reals[self->partition.rows[i]];
            values[i] = isfinite(value) ? value + 0.0 : NAN;
        }
        model->columns[c] =
            (medea_model_column){medea_pool_text(&model->pool, column->name), column->unit,
                                 .step = step_of(values, model->rows)};
        find_factors(model, c);
    }
    return !self->pool.failed;
}

/* The value that a marginal describes; NaN if it is missing, or a ratio to 0. */
static double modelled_value(const builder *self, size_t c, size_t row)
{
    const medea_model_column *column = &self->model->columns[c];
    double value = self->values[c][row];
    for (size_t i = 0; i < column->factor_count; i++)
        value /= self->values[column->factors[i]][row];
    return isfinite(value) ? value : NAN;
}

static size_t sorted_values(const builder *self, size_t c, size_t first, size_t end, double *out)
{
    for (size_t row = first; row < end; row++)
        out[row - first] = modelled_value(self, c, row);
    const size_t count = medea_copy_finite(out, end - first, out);
    medea_sort_in_place(out, count);
    return count;
}

static medea_status fit_column(const builder *self, size_t c)
{
    const medea_model *model = self->model;
    double *sorted = malloc(model->rows * sizeof *sorted);
    if (!sorted)
        return MEDEA_ERR_NOMEM;
    const size_t known = sorted_values(self, c, 0, model->rows, sorted);
    for (size_t row = 0; row < model->rows; row++) {
        const double value = modelled_value(self, c, row);
        self->ranks[c][row] = isnan(value) ? NAN
                                           : (double)(medea_count_below(sorted, known, value) +
                                                      medea_count_up_to(sorted, known, value));
    }
    medea_status status = MEDEA_OK;
    for (size_t k = 0; status == MEDEA_OK && k < model->cluster_count && !medea_interrupted();
         k++) {
        const size_t first = self->partition.starts[k], end = self->partition.starts[k + 1];
        const size_t count = sorted_values(self, c, first, end, sorted);
        status = medea_marginal_fit(sorted, count, end - first - count,
                                    &model->clusters[k].marginals[c], NULL);
    }
    free(sorted);
    return status;
}

static medea_status fit_columns(const builder *self, medea_error *err)
{
    bool failed = false;
#pragma omp parallel for schedule(dynamic) reduction(|| : failed)
    for (size_t c = 0; c < self->model->column_count; c++)
        failed |= fit_column(self, c) != MEDEA_OK;
    return failed ? medea_fail_memory(err) : medea_progress("modelling", -1, err);
}

/* Uses up the cluster's ranks. */
static medea_status fit_copula(const builder *self, size_t k, medea_error *err)
{
    const size_t width = self->model->column_count, first = self->partition.starts[k];
    const size_t size = self->partition.starts[k + 1] - first;
    medea_model_cluster *cluster = &self->model->clusters[k];
    double *matrix = cluster->correlations;
    const double *ranks[MEDEA_MOST_MODEL_COLUMNS] = {0};
    medea_hermite_shape shapes[MEDEA_MOST_MODEL_COLUMNS];
    for (size_t c = 0; c < width; c++)
        ranks[c] = self->ranks[c] + first;
    const medea_status status = medea_pearson_matrix(ranks, width, size, matrix, NULL, err);
    for (size_t i = 0; status == MEDEA_OK && i < width; i++) {
        double *own = self->ranks[i] + first;
        const size_t known = medea_copy_finite(own, size, own);
        medea_sort_in_place(own, known);
        shapes[i] = medea_shape_of(own, known);
        matrix[i * width + i] = 1;
        for (size_t j = 0; j < i; j++)
            matrix[i * width + j] = matrix[j * width + i] =
                medea_score_correlation(&shapes[i], &shapes[j], matrix[i * width + j]);
    }
    cluster->weight = (double)size / (double)self->model->rows;
    return status == MEDEA_OK ? medea_copula_factor(matrix, width, cluster->factor, err) : status;
}

static medea_status fit_arrivals(builder *self, medea_result *result, medea_error *err)
{
    medea_model *model = self->model;
    const medea_column *submitted = medea_table_find(self->data->table, "submit_time");
    if (!submitted || submitted->type == MEDEA_TEXT ||
        medea_model_find(model, submitted->name) != MEDEA_NO_COLUMN)
        return MEDEA_OK;
    double *times = self->ranks[0];
    for (size_t i = 0; i < model->rows; i++)
        times[i] = medea_column_number(submitted, self->partition.rows[i]);
    const size_t count = medea_copy_finite(times, model->rows, times);
    medea_sort(times, count);
    return medea_arrivals_fit(model, self->data->run, times, count, result, err);
}

static void find_machine(builder *self, medea_result *result)
{
    medea_model *model = self->model;
    if (!model->arrivals || medea_model_find(model, "processors") == MEDEA_NO_COLUMN)
        return;
    medea_pool pool = {0};
    const medea_job_stream stream = medea_job_stream_of(self->data->table, &pool);
    const medea_job_machine machine = medea_job_machine_of(self->data, &stream, &pool);
    model->processors = machine.processors;
    medea_warn_of_machine(machine, result);
    model->pool.failed |= pool.failed;
    medea_pool_release(&pool);
}

static double value_at(const builder *self, const char *name, size_t index)
{
    const size_t c = medea_model_find(self->model, name);
    return c == MEDEA_NO_COLUMN ? NAN : self->values[c][index];
}

/* The partition's rows that have a submit time, in that order and else in the table's. */
static medea_job_sequence list_jobs(builder *self)
{
    const medea_table *table = self->data->table;
    const medea_partition *partition = &self->partition;
    const medea_job_classes users = medea_job_classes_by(table, "user", &self->pool);
    const medea_column *submitted = medea_table_find(table, "submit_time");
    medea_pool *pool = &self->pool;
    const size_t rows = table->row_count, count = partition->row_count;
    double *keys = medea_pool_take(pool, rows, sizeof *keys);
    size_t *order = medea_pool_take(pool, rows, sizeof *order);
    size_t *indices = medea_pool_take(pool, rows, sizeof *indices);
    medea_job_sequence jobs = {0,
                               medea_pool_take(pool, count, sizeof(double)),
                               medea_pool_take(pool, count, sizeof(double)),
                               medea_pool_take(pool, count, sizeof(double)),
                               medea_pool_take(pool, count, sizeof(double)),
                               medea_pool_take(pool, count, sizeof(uint32_t)),
                               medea_pool_take(pool, count, sizeof(uint32_t)),
                               users.count};
    if (pool->failed)
        return jobs;
    for (size_t row = 0; row < rows; row++)
        keys[row] = NAN;
    for (size_t i = 0; i < count; i++) {
        indices[partition->rows[i]] = i;
        keys[partition->rows[i]] = -medea_job_number(submitted, partition->rows[i]);
    }
    medea_order_descending(keys, rows, order);
    for (; jobs.count < count && !isnan(keys[order[jobs.count]]); jobs.count++) {
        const size_t at = jobs.count, row = order[at], index = indices[row];
        jobs.times[at] = -keys[row];
        jobs.runs[at] = value_at(self, "run_time", index);
        jobs.widths[at] = value_at(self, "processors", index);
        jobs.limits[at] = value_at(self, "requested_time", index);
        jobs.users[at] = users.count ? users.of[row] : MEDEA_NONE;
        while (partition->starts[jobs.clusters[at] + 1] <= index)
            jobs.clusters[at]++;
    }
    return jobs;
}

static medea_status measure_habits(builder *self, medea_error *err)
{
    if (!self->model->arrivals || !medea_model_is_of_jobs(self->model))
        return MEDEA_OK;
    self->jobs = list_jobs(self);
    return self->pool.failed ? medea_fail_memory(err)
                             : medea_habits_measure(self->model, &self->jobs, err);
}

static medea_status build(builder *self, medea_result *result, medea_error *err)
{
    medea_model *model = self->model =
        medea_model_create(self->data->chosen_count, self->partition.cluster_count);
    if (!model)
        return medea_fail_memory(err);
    model->source = medea_pool_text(&model->pool, self->data->table->name);
    model->rows = self->partition.row_count;
    medea_status status = take_columns(self) ? fit_columns(self, err) : medea_fail_memory(err);
    for (size_t k = 0; status == MEDEA_OK && k < model->cluster_count; k++)
        status = fit_copula(self, k, err);
    if (status == MEDEA_OK)
        status = fit_arrivals(self, result, err);
    if (status == MEDEA_OK)
        find_machine(self, result);
    if (status == MEDEA_OK)
        status = measure_habits(self, err);
    return status == MEDEA_OK && model->pool.failed ? medea_fail_memory(err) : status;
}

medea_status medea_model_build(const medea_dataset *data, const medea_model_options *options,
                               medea_result *result, medea_model **out, medea_error *err)
{
    if (data->chosen_count > MEDEA_MOST_MODEL_COLUMNS)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s: a model takes up to %d columns, not %zu; choose with --columns",
                          data->table->name, MEDEA_MOST_MODEL_COLUMNS, data->chosen_count);
    builder self = {.data = data};
    medea_status status =
        medea_model_partition(data, options, &self.pool, result, &self.partition, err);
    if (status == MEDEA_OK)
        status = build(&self, result, err);
    if (status == MEDEA_OK)
        status = medea_model_judge(self.model, (const double *const *)self.values, data->noun,
                                   options->seed, result, err);
    if (status == MEDEA_OK && self.model->habits)
        status = medea_habits_calibrate(self.model, &self.jobs, options->seed, result, err);
    if (status == MEDEA_OK) {
        medea_model_describe(self.model, result);
        *out = self.model;
    } else {
        medea_model_destroy(self.model);
    }
    medea_pool_release(&self.pool);
    return status;
}
