/* Builds the model layer by layer, and tries it on runs that it has not seen.
 */
#include "analysis/predict/builder.h"

static void set_parameters(medea_builder *self)
{
    const medea_grid *grid = &self->space->grid;
    medea_application *model = self->model;
    for (size_t side = 0; side < grid->side_count; side++)
        for (size_t i = 0; i < grid->sides[side].count; i++)
            medea_space_point(self->space, side, self->points[grid->sides[side].first + i]);
    model->parameter_count = grid->factor_count;
    model->process_parameter = model->thread_parameter = MEDEA_NONE;
    for (uint32_t j = 0; j < grid->factor_count; j++) {
        bool counts_processes = true, counts_threads = true;
        for (size_t run = 0; run < grid->run_count; run++) {
            counts_processes &=
                !self->included[run] || self->points[run][j] == self->observed->runs[run].processes;
            counts_threads &=
                !self->included[run] || self->points[run][j] == self->observed->runs[run].threads;
            model->processes = fmax(model->processes, self->observed->runs[run].processes);
        }
        model->names[j] = medea_pool_text(self->pool, self->space->names[j]);
        model->process_parameter = counts_processes ? j : model->process_parameter;
        model->thread_parameter = counts_threads ? j : model->thread_parameter;
        self->far[j] =
            MEDEA_SCALING_TARGET * grid->factors[j].numbers[grid->factors[j].level_count - 1];
    }
}

/* Each keeps its parameters, with those that only the grid knows of. */
static void list_runs(const medea_builder *self)
{
    const medea_grid *grid = &self->space->grid;
    medea_application *model = self->model;
    for (size_t run = 0; run < grid->run_count; run++) {
        const medea_facts *own = &grid->runs[run].run->parameters;
        medea_facts facts = {
            medea_pool_take(self->pool, own->count + grid->factor_count, sizeof *facts.items),
            .count = 0};
        for (size_t i = 0; facts.items && i < own->count; i++)
            facts.items[facts.count++] =
                (medea_fact){medea_pool_text(self->pool, own->items[i].name),
                             medea_pool_text(self->pool, own->items[i].value)};
        for (size_t j = 0; facts.items && j < grid->factor_count; j++)
            if (!medea_facts_find(&facts, model->names[j]))
                facts.items[facts.count++] = (medea_fact){
                    model->names[j],
                    medea_pool_text(self->pool, medea_real_text(self->points[run][j]).text)};
        model->runs[model->run_count++] = (medea_measured_run){
            facts, self->timed[run] ? medea_observed_seconds(&self->observed->runs[run]) : NAN};
    }
}

/* It gets the same help as the model: the undisturbed level, and the start set apart. */
static void add_times_only(const medea_builder *self)
{
    medea_application *model = self->model;
    double *seconds = medea_builder_series(self);
    if (!seconds || medea_builder_count_points(self, self->timed) < MEDEA_FEWEST_POINTS)
        return;
    for (size_t run = 0; run < model->run_count; run++)
        seconds[run] = medea_running_seconds(&self->observed->runs[run]);
    model->times_only = medea_pool_take(self->pool, 1, sizeof *model->times_only);
    if (model->times_only)
        medea_builder_fit_times(self, seconds, self->all_timed, model->times_only, NULL);
}

static bool make_room(medea_builder *self)
{
    const size_t runs = self->observed->run_count;
    medea_application *model = self->model;
    self->counted = medea_pool_take(self->pool, runs, sizeof(bool));
    self->costed = medea_pool_take(self->pool, runs, sizeof(bool));
    self->timed = medea_pool_take(self->pool, runs, sizeof(bool));
    self->all_costed = medea_pool_take(self->pool, runs, sizeof(bool));
    self->all_timed = medea_pool_take(self->pool, runs, sizeof(bool));
    self->points = medea_pool_take(self->pool, runs, sizeof *self->points);
    self->sources = medea_pool_take(self->pool, MEDEA_MOST_COUNTS, sizeof *self->sources);
    model->runs = medea_pool_take(self->pool, runs, sizeof *model->runs);
    model->counts = medea_pool_take(self->pool, MEDEA_MOST_COUNTS, sizeof *model->counts);
    model->subtasks = medea_pool_take(self->pool, MEDEA_MOST_SUBTASKS, sizeof *model->subtasks);
    model->steps = medea_pool_take(self->pool, MEDEA_MOST_STEPS, sizeof *model->steps);
    model->stretch = medea_pool_take(self->pool, 1, sizeof *model->stretch);
    model->held_out_ratio = model->compute_rate = model->memory_rate = NAN;
    return !self->pool->failed;
}

static medea_status build(medea_builder *self, medea_error *err)
{
    medea_application *model = self->model;
    self->pool = &model->pool;
    if (!make_room(self))
        return medea_fail_memory(err);
    medea_builder_choose_runs(self);
    const size_t points = medea_builder_count_points(self, self->counted);
    if (points < MEDEA_FEWEST_POINTS)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "there are whole runs with counts at only %zu point%s; record the "
                          "counting build at 3 or more, and better at 5",
                          points, medea_plural(points));
    set_parameters(self);
    list_runs(self);
    medea_builder_drop_disturbed(self);
    medea_builder_add_memory(self);
    medea_builder_add_subtasks(self);
    if (model->subtask_count > 0) {
        medea_builder_add_template(self);
        medea_builder_add_passes(self);
    }
    medea_map_release(&self->known);
    if (self->pool->failed)
        return medea_fail_memory(err);
    if (model->count_count == MEDEA_MOST_COUNTS || model->step_count == MEDEA_MOST_STEPS)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "a model has under %d counts and %d steps of communication; record fewer "
                          "functions, or use `scaling`",
                          MEDEA_MOST_COUNTS, MEDEA_MOST_STEPS);
    return model->subtask_count > 0
               ? MEDEA_OK
               : medea_fail(err, MEDEA_ERR_DATA, "the runs spend no time computing");
}

/* Predicted over measured, at the timed configuration with the longest time among those held out.
 */
static double predict_held_out(const medea_builder *whole, const medea_builder *trial)
{
    const medea_grid *grid = &whole->space->grid;
    medea_forecast forecast = {
        .counts = medea_pool_take(whole->pool, trial->model->count_count, sizeof *forecast.counts)};
    double *series = medea_builder_series(whole), longest = 0, ratio = NAN;
    for (size_t run = 0; series && run < grid->run_count; run++)
        series[run] =
            trial->included[run] ? NAN : medea_running_seconds(&whole->observed->runs[run]);
    for (size_t side = 0; series && forecast.counts && side < grid->side_count; side++) {
        const double seconds = medea_builder_median(whole, series, whole->timed, side);
        if (!(seconds > longest))
            continue;
        medea_application_evaluate(trial->model, NULL, whole->points[grid->sides[side].first],
                                   &forecast);
        longest = seconds;
        ratio = (forecast.whole.value - trial->model->startup_seconds) / seconds;
    }
    return ratio;
}

/* Builds the model again without the largest value of the first parameter that can spare one. */
static medea_status hold_out(const medea_builder *whole, medea_error *err)
{
    const medea_grid *grid = &whole->space->grid;
    size_t j = 0;
    while (j < grid->factor_count && grid->factors[j].level_count <= MEDEA_FEWEST_POINTS)
        j++;
    bool *included = medea_pool_take(whole->pool, grid->run_count, sizeof *included);
    if (j == grid->factor_count || !included)
        return MEDEA_OK;
    for (size_t run = 0; run < grid->run_count; run++)
        included[run] =
            whole->included[run] &&
            whole->points[run][j] < grid->factors[j].numbers[grid->factors[j].level_count - 1];
    medea_application model = {0};
    medea_builder trial = {whole->space, whole->observed, &model, .included = included};
    const medea_status status = build(&trial, err);
    if (status == MEDEA_OK)
        whole->model->held_out_ratio = predict_held_out(whole, &trial);
    medea_pool_release(&model.pool);
    return status == MEDEA_ERR_DATA ? MEDEA_OK : status;
}

/* The recorder's quick measurement is only ever slowed by noise, so the best counts. */
static void set_compute_rate(const medea_builder *self)
{
    medea_application *model = self->model;
    for (size_t run = 0; run < model->run_count; run++)
        model->compute_rate =
            fmax(model->compute_rate,
                 medea_facts_number(&self->space->grid.runs[run].run->metadata, "compute_rate"));
}

medea_status medea_application_build(const medea_space *space, const char *rules,
                                     medea_application *out, medea_result *result, medea_error *err)
{
    medea_observed observed = {0};
    medea_status status = medea_observe(&space->grid, rules, &observed, err);
    bool *included = medea_pool_take(&out->pool, observed.run_count, sizeof *included);
    medea_builder self = {space, &observed, out, .included = included};
    for (size_t run = 0; status == MEDEA_OK && included && run < observed.run_count; run++)
        included[run] = observed.runs[run].is_whole;
    if (status == MEDEA_OK)
        status = included ? build(&self, err) : medea_fail_memory(err);
    if (status == MEDEA_OK) {
        add_times_only(&self);
        set_compute_rate(&self);
        medea_builder_tell_choice(&self, result);
        status = hold_out(&self, err);
    }
    medea_observed_release(&observed);
    return status == MEDEA_OK && out->pool.failed ? medea_fail_memory(err) : status;
}
