#include "analysis/cores/cores.h"
#include "analysis/predict/answer.h"

#define MOST_STRAY_SHARE 0.2 /* a series that is meant to vary the threads has more such runs */

medea_forecast medea_answer_along(const medea_predicted *answer, size_t parameter, double value)
{
    medea_forecast forecast = {.counts = answer->spare_counts};
    double at[MEDEA_SCALING_PARAMETERS];
    memcpy(at, answer->space->target, sizeof at);
    at[parameter] = value;
    medea_application_evaluate(answer->model, answer->machine, at, &forecast);
    return forecast;
}

/* One question, with all that has to be released after it. */
typedef struct {
    const medea_predict_options *options;
    medea_machine machine, measured_on;
    medea_space space;
    medea_application model;
} question;

static medea_status ask(question *self, const medea_predict_options *options, medea_error *err)
{
    *self = (question){options, MEDEA_NO_MACHINE, .measured_on = MEDEA_NO_MACHINE};
    const medea_status status =
        options->machine ? medea_machine_read(options->machine, &self->machine, err) : MEDEA_OK;
    return status == MEDEA_OK && options->measured_on
               ? medea_machine_read(options->measured_on, &self->measured_on, err)
               : status;
}

static medea_status give_answer(question *self, medea_result *result, medea_error *err)
{
    const medea_predict_options *options = self->options;
    medea_application *model = &self->model;
    if (!isnan(self->measured_on.compute_rate)) {
        model->compute_rate = self->measured_on.compute_rate;
        model->memory_rate = self->measured_on.memory_rate;
        model->memory_rates = self->measured_on.memory;
        model->memory_rate_count = self->measured_on.memory_count;
        model->is_calibrated = true;
    }
    medea_predicted answer = {model,
                              &self->space,
                              options->machine ? &self->machine : NULL,
                              options->machine,
                              medea_space_label(&self->space, self->space.target, &result->pool),
                              .result = result};
    answer.forecast.counts =
        medea_pool_take(&model->pool, model->count_count, sizeof *answer.spare_counts);
    answer.spare_counts =
        medea_pool_take(&model->pool, model->count_count, sizeof *answer.spare_counts);
    if (model->pool.failed)
        return medea_fail_memory(err);
    medea_application_evaluate(model, answer.machine, self->space.target, &answer.forecast);
    if (!isfinite(answer.forecast.whole.value + answer.forecast.whole.high))
        return medea_fail(err, MEDEA_ERR_DATA, "the model's formulas have no value at %s",
                          answer.target);
    const medea_status status =
        options->output ? medea_application_write(model, options->output, err) : MEDEA_OK;
    if (status != MEDEA_OK)
        return status;
    medea_answer_tell(&answer);
    if (options->output)
        medea_finding(result, "The application model is %s.", options->output);
    if (result->wants_figures)
        medea_answer_draw(&answer);
    return MEDEA_OK;
}

static medea_status finish(question *self, medea_status status, medea_result *result,
                           medea_error *err)
{
    if (status == MEDEA_OK)
        status = give_answer(self, result, err);
    medea_machine_release(&self->machine);
    medea_machine_release(&self->measured_on);
    medea_grid_release(&self->space.grid);
    medea_pool_release(&self->model.pool);
    return status;
}

/* A helper thread that hardly works is recorded only if a sample happens to hit it. That would make
 * the threads a parameter, so the few runs with more of them than all others are left out. */
static medea_status drop_stray_threads(const medea_stored_run **runs, size_t *count,
                                       const medea_predict_options *options, medea_result *result,
                                       medea_error *err)
{
    medea_stored_run *usual = medea_pool_take(&result->pool, *count, sizeof *usual);
    double fewest = INFINITY;
    size_t kept = 0;
    if (!usual)
        return medea_fail_memory(err);
    for (size_t i = 0; i < options->at_count; i++)
        if (strstr(options->at[i], "threads"))
            return MEDEA_OK;
    for (const medea_stored_run *at = *runs; at < *runs + *count; at++)
        fewest = fmin(fewest, medea_facts_number(&at->run->parameters, "threads"));
    for (const medea_stored_run *at = *runs; at < *runs + *count; at++)
        if (!(medea_facts_number(&at->run->parameters, "threads") > fewest))
            usual[kept++] = *at;
    const size_t strays = *count - kept;
    if (strays == 0 || (double)strays > MOST_STRAY_SHARE * (double)*count)
        return MEDEA_OK;
    medea_warn(result, "left out %s with more threads than all others",
               medea_show_count(strays, "run"));
    *runs = usual;
    *count = kept;
    return MEDEA_OK;
}

/* A thread's own time without a core is taken off, but what its partners waited is a guess. So of
 * the runs that give only times, those are left out whose threads lacked cores. */
static medea_status choose_runs(const medea_stored_run **runs, size_t *count, medea_result *result,
                                medea_error *err)
{
    medea_stored_run *all = medea_pool_take(&result->pool, *count, sizeof *all);
    size_t kept = 0, doubtful = 0;
    if (!all)
        return medea_fail_memory(err);
    for (int pass = 0; pass < 2; pass++)
        for (const medea_stored_run *at = *runs; at < *runs + *count; at++)
            if (pass == (!medea_has_counts(at->run) && at->run->location_count > 1))
                all[pass ? kept + doubtful++ : kept++] = *at;
    const medea_stored_run *chosen = all + kept;
    const medea_status status =
        doubtful ? medea_cores_choose_runs(&chosen, &doubtful, false, result, err) : MEDEA_OK;
    if (status != MEDEA_OK)
        return status;
    memmove(all + kept, chosen, doubtful * sizeof *all);
    *runs = all;
    *count = kept + doubtful;
    return MEDEA_OK;
}

medea_status medea_predict(const medea_stored_run *runs, size_t count,
                           const medea_predict_options *options, medea_result *result,
                           medea_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!medea_has_profile(&runs[i]) ||
            medea_facts_find(&runs[i].run->metadata, "partial_profile"))
            return medea_fail(err, MEDEA_ERR_DATA,
                              "%s is no trace or whole profile, as `record` makes them; `scaling` "
                              "models Extra-P's input, and `curve` a table",
                              runs[i].run->name);
    question self;
    medea_status status = ask(&self, options, err);
    if (status == MEDEA_OK)
        status = drop_stray_threads(&runs, &count, options, result, err);
    if (status == MEDEA_OK)
        status = choose_runs(&runs, &count, result, err);
    if (status == MEDEA_OK)
        status =
            medea_space_open(&self.space, runs, count, options->at, options->at_count, result, err);
    if (status == MEDEA_OK)
        status = medea_application_build(&self.space, options->rules, &self.model, result, err);
    return finish(&self, status, result, err);
}

medea_status medea_predict_file(const char *path, const medea_predict_options *options,
                                medea_result *result, medea_error *err)
{
    question self;
    medea_status status = ask(&self, options, err);
    if (status == MEDEA_OK)
        status = medea_application_read(path, options->at, options->at_count, &self.model,
                                        &self.space, result, err);
    return finish(&self, status, result, err);
}
