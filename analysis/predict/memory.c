/* How a process's data grows, and how much of it the program streams through in a second. With a
 * hardware file's rates by size, that tells what it costs to outgrow a cache. */
#include "analysis/predict/builder.h"

/* Operations go with the data if their ratio changes by less than this, out to `far`. */
#define IN_PROPORTION 1.5

/* The timed run that computes longest, whose costs the model has. */
static size_t largest_run(const medea_builder *self)
{
    const medea_observed_run *runs = self->observed->runs;
    size_t largest = SIZE_MAX;
    for (size_t run = 0; run < self->observed->run_count; run++)
        if (self->timed[run] && (largest == SIZE_MAX || runs[run].seconds[MEDEA_NODE_WORK] >
                                                            runs[largest].seconds[MEDEA_NODE_WORK]))
            largest = run;
    return largest;
}

/* The passes over the data are the innermost loop around the costliest operations that has as many
 * of them in a trip as there is data. 0 if there is no such loop. */
static double count_passes(const medea_application *model, const medea_scaling_estimate *near,
                           const medea_scaling_estimate *far, double growth)
{
    uint32_t costliest = 0;
    for (uint32_t i = 1; i < model->count_count; i++)
        if (model->counts[i].seconds * near[i].value >
            model->counts[costliest].seconds * near[costliest].value)
            costliest = i;
    if (model->count_count == 0 || !(model->counts[costliest].seconds > 0) ||
        model->subtasks[model->counts[costliest].subtask].is_uncounted)
        return 0;
    const double more = far[costliest].value / near[costliest].value;
    for (uint32_t i = model->counts[costliest].per; i != MEDEA_NONE; i = model->counts[i].per)
        if (fabs(log(more / (far[i].value / near[i].value) / growth)) < log(IN_PROPORTION))
            return near[i].value;
    return 0;
}

void medea_builder_add_memory(medea_builder *self)
{
    medea_application *model = self->model;
    const size_t largest = largest_run(self);
    double *bytes = medea_builder_series(self);
    medea_scaling_estimate *near = medea_pool_take(self->pool, model->count_count, sizeof *near);
    medea_scaling_estimate *far = medea_pool_take(self->pool, model->count_count, sizeof *far);
    if (!bytes || !near || !far || largest == SIZE_MAX ||
        isnan(self->observed->runs[largest].peak_bytes))
        return;
    for (size_t run = 0; run < self->observed->run_count; run++)
        bytes[run] = isnan(model->runs[run].seconds) ? NAN : self->observed->runs[run].peak_bytes;
    model->memory = medea_pool_take(self->pool, 1, sizeof *model->memory);
    if (!model->memory)
        return;
    medea_builder_fit(self, bytes, NULL, false, model->memory);
    model->largest_data = medea_application_data_bytes(model, self->points[largest]);
    if (!self->has_counts || !(model->largest_data > 0))
        return;
    medea_application_count(model, self->points[largest], near);
    medea_application_count(model, self->far, far);
    const double growth = medea_application_data_bytes(model, self->far) / model->largest_data;
    model->streaming_rate = count_passes(model, near, far, growth) * model->largest_data /
                            self->observed->runs[largest].seconds[MEDEA_NODE_WORK];
}
