/* Writing a workload. With arrivals it is drawn twice: first only to add up its work and its gaps,
 * which are then stretched so that this very workload has the rate or the load that is wanted. */
#include "analysis/model/jobs/batch.h"
#include "analysis/model/output.h"
#include "base/progress.h"

enum { BLOCK_ROWS = 16384 };

#define LONGEST_SPAN 1e15

typedef struct {
    const medea_model *model;
    const medea_synth_options *options;
    size_t time, processors; /* the columns, if the model has them */
    double *columns[MEDEA_MOST_MODEL_COLUMNS], *gaps;
    double work, gap_sum;
    double span;      /* of all arrivals, on their own clock */
    double clock;     /* the sum of the gaps so far */
    double last_time; /* written, in a log with habits */
    medea_synth_output output;
} synthesis;

static bool is_of_jobs(const synthesis *self)
{
    return self->model->arrivals && medea_model_is_of_jobs(self->model);
}

static void add_up(synthesis *self, size_t row)
{
    self->gap_sum += self->gaps[row];
    if (is_of_jobs(self))
        self->work +=
            fmax(0, self->columns[self->time][row] * self->columns[self->processors][row]);
}

static void write_row(synthesis *self, size_t row)
{
    double values[MEDEA_MOST_MODEL_COLUMNS], time = NAN;
    for (size_t c = 0; c < self->model->column_count; c++)
        values[c] = self->columns[c][row];
    if (self->model->arrivals) {
        self->clock += self->gaps[row];
        time =
            medea_arrivals_time(self->model->arrivals,
                                self->gap_sum > 0 ? self->clock / self->gap_sum * self->span : 0);
    }
    medea_synth_output_add(&self->output, time, values, 0);
}

static medea_status visit_rows(synthesis *self, void (*visit)(synthesis *, size_t),
                               medea_error *err)
{
    const size_t rows = self->options->rows;
    medea_status status = MEDEA_OK;
    for (size_t done = 0; status == MEDEA_OK && done < rows && !ferror(self->output.stream);
         done += BLOCK_ROWS) {
        const size_t count = MEDEA_MIN(rows - done, (size_t)BLOCK_ROWS);
        status = medea_progress("drawing rows", (double)done / (double)rows, err);
        if (status == MEDEA_OK)
            status =
                medea_model_draw(self->model,
                                 &(medea_model_block){self->options->seed, done / BLOCK_ROWS, count,
                                                      self->columns, .gaps = self->gaps},
                                 err);
        if (done == 0)
            self->gaps[0] = 0;
        for (size_t row = 0; status == MEDEA_OK && row < count; row++)
            visit(self, row);
    }
    return status;
}

/* `done` jobs came before the batch. */
static medea_status write_batch(synthesis *self, medea_job_batch *batch, size_t done,
                                medea_error *err)
{
    const medea_model *model = self->model;
    const double each = self->span / (double)self->options->rows;
    medea_status status =
        medea_job_batch_arrange(batch, each * (double)done, each * (double)batch->count, err);
    if (status == MEDEA_OK && model->habits->has_users)
        status = medea_job_batch_cast(batch, err);
    if (status == MEDEA_OK)
        medea_arrivals_shift(model->arrivals, -1, batch->times, batch->count);
    for (size_t i = 0; status == MEDEA_OK && i < batch->count; i++) {
        double values[MEDEA_MOST_MODEL_COLUMNS];
        for (size_t c = 0; c < model->column_count; c++)
            values[c] = batch->columns[c][batch->rows[i]];
        self->last_time = fmax(self->last_time, batch->times[i]);
        medea_synth_output_add(&self->output, self->last_time, values,
                               batch->users ? batch->users[i] + 1 : 0);
    }
    return status;
}

/* Adds up the work of a log with habits, and writes it if its span is known. */
static medea_status visit_batches(synthesis *self, bool writes, medea_error *err)
{
    const size_t rows = self->options->rows, most = medea_job_batch_size(self->model, rows);
    medea_status status = MEDEA_OK;
    self->work = 0;
    for (size_t done = 0; status == MEDEA_OK && done < rows && !ferror(self->output.stream);
         done += most) {
        medea_job_batch batch = {self->model, self->options->seed, done / most,
                                 .count = MEDEA_MIN(rows - done, most)};
        status = medea_progress("drawing jobs", (double)done / (double)rows, err);
        if (status == MEDEA_OK)
            status = medea_job_batch_draw(&batch, err);
        for (size_t row = 0; status == MEDEA_OK && row < batch.count; row++)
            self->work +=
                fmax(0, batch.columns[self->time][row] * batch.columns[self->processors][row]);
        if (status == MEDEA_OK && writes)
            status = write_batch(self, &batch, done, err);
        medea_pool_release(&batch.pool);
    }
    return status;
}

static medea_status plan_arrivals(synthesis *self, medea_error *err)
{
    const medea_model *model = self->model;
    const medea_status status = !model->habits            ? visit_rows(self, add_up, err)
                                : self->options->load > 0 ? visit_batches(self, false, err)
                                                          : MEDEA_OK;
    self->span = self->options->load > 0
                     ? medea_arrivals_clock(model->arrivals,
                                            self->work / (self->options->load * model->processors))
                 : model->habits ? medea_arrivals_span(model->arrivals, self->options->rows)
                                 : (double)(self->options->rows - 1) / model->arrivals->per_hour *
                                       MEDEA_HOUR_SECONDS;
    if (status == MEDEA_OK && !(self->span < LONGEST_SPAN && isfinite(self->gap_sum)))
        return medea_fail(err, MEDEA_ERR_DATA, "the arrivals would take more than %g seconds",
                          LONGEST_SPAN);
    return status;
}

static void conclude(const synthesis *self, medea_result *result)
{
    const medea_model *model = self->model;
    const size_t rows = self->options->rows;
    const double span = model->habits ? self->last_time
                        : model->arrivals && self->gap_sum > 0
                            ? medea_arrivals_time(model->arrivals, self->span)
                            : NAN;
    const double load = is_of_jobs(self) ? self->work / (span * model->processors) : NAN;
    medea_headline(result, "Drew %s %s%s like those of %s.", medea_show_number(rows),
                   is_of_jobs(self) ? "job" : "row", medea_plural(rows), model->source);
    medea_result_value(result, "rows", medea_integer(rows), MEDEA_UNIT_NONE);
    if (model->arrivals)
        medea_result_value(result, "seconds", medea_real(span), MEDEA_UNIT_SECONDS);
    if (is_of_jobs(self))
        medea_result_value(result, "load", medea_real(isfinite(load) ? load : NAN),
                           MEDEA_UNIT_SHARE);
}

static medea_status check_options(const synthesis *self, medea_error *err)
{
    const medea_synth_options *options = self->options;
    if ((options->swf || options->load > 0) && !is_of_jobs(self))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s needs a model of jobs, with arrivals, run_time and processors, which "
                          "that of %s is not",
                          options->swf ? "SWF" : "--load", self->model->source);
    if (options->load > 0 && isnan(self->model->processors))
        return medea_fail(err, MEDEA_ERR_DATA, "--load needs the model's \"processors\"");
    if (options->rows == 0)
        return medea_fail(err, MEDEA_ERR_USAGE, "the model does not say how many rows; use --rows");
    return MEDEA_OK;
}

medea_status medea_synth(const medea_model *model, const medea_synth_options *options, FILE *stream,
                         medea_result *result, medea_error *err)
{
    medea_synth_options wanted = *options;
    wanted.rows = options->rows ? options->rows : model->rows;
    synthesis self = {model, &wanted, medea_model_find(model, "run_time"),
                      medea_model_find(model, "processors"), .output.stream = stream};
    medea_pool pool = {0};
    for (size_t c = 0; c < model->column_count; c++)
        self.columns[c] = medea_pool_take(&pool, BLOCK_ROWS, sizeof(double));
    self.gaps = medea_pool_take(&pool, BLOCK_ROWS, sizeof(double));
    medea_status status = pool.failed ? medea_fail_memory(err) : check_options(&self, err);
    if (status == MEDEA_OK && model->arrivals)
        status = plan_arrivals(&self, err);
    if (status == MEDEA_OK) {
        medea_synth_output_start(&self.output, model, &wanted);
        status =
            model->habits ? visit_batches(&self, true, err) : visit_rows(&self, write_row, err);
    }
    if (status == MEDEA_OK)
        conclude(&self, result);
    medea_pool_release(&pool);
    return status;
}
