/* How a process's data grows, and how much of it the program streams through in a second. With a
 * hardware file's rates by size, that tells what it costs to outgrow a cache. */
#include "analysis/predict/builder.h"
#include "stats/costs.h"

/* Operations go with the data if their ratio changes by less than this, out to `far`. */
#define IN_PROPORTION 1.5
#define PAGE_BYTES 4096
#define PEAK_NOISE_BYTES 5e5
#define MOST_BYTES 1e15 /* a doubt that binds no process */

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

/* The kernel counts a process's pages only roughly, and those of its libraries vary too. But each
 * new page of data is a fault, so the peaks are smoothed by their line over the faults. They stay
 * if they miss it, as with huge pages or with memory that is given back. */
static void smooth_peaks(const medea_builder *self, double *bytes)
{
    const size_t count = self->observed->run_count;
    double *ones = medea_builder_series(self), *faults = medea_builder_series(self),
           *errors = medea_builder_series(self), fewest = INFINITY;
    if (!ones || !faults || !errors)
        return;
    for (size_t run = 0; run < count; run++)
        fewest = fmin(fewest, self->observed->runs[run].page_faults);
    for (size_t run = 0; run < count; run++) {
        ones[run] = 1;
        faults[run] = self->observed->runs[run].page_faults - fewest;
        errors[run] = self->all_timed[run] && faults[run] >= 0 ? PEAK_NOISE_BYTES : 0;
    }
    medea_cost_item items[] = {{ones, 0, .doubt = MOST_BYTES},
                               {faults, PAGE_BYTES, .doubt = PAGE_BYTES / 4.0}};
    const double miss = medea_costs_fit(bytes, errors, count, items, MEDEA_COUNT(items));
    for (size_t run = 0; miss < 2 && run < count; run++)
        if (errors[run] > 0 && !isnan(bytes[run]))
            bytes[run] = items[0].cost + items[1].cost * faults[run];
}

void medea_builder_add_memory(medea_builder *self)
{
    medea_application *model = self->model;
    const medea_observed_run *runs = self->observed->runs;
    const size_t largest = largest_run(self);
    double *bytes = medea_builder_series(self);
    if (!bytes || largest == SIZE_MAX || isnan(runs[largest].peak_bytes))
        return;
    for (size_t run = 0; run < self->observed->run_count; run++)
        bytes[run] = runs[run].peak_bytes;
    smooth_peaks(self, bytes);
    model->memory = medea_pool_take(self->pool, 1, sizeof *model->memory);
    if (!model->memory)
        return;
    medea_builder_fit(self, bytes, self->all_timed, model->memory);
    model->largest_data = medea_application_data_bytes(model, self->points[largest]);
}

void medea_builder_add_passes(medea_builder *self)
{
    medea_application *model = self->model;
    const size_t largest = largest_run(self);
    medea_scaling_estimate *near = medea_pool_take(self->pool, model->count_count, sizeof *near);
    medea_scaling_estimate *far = medea_pool_take(self->pool, model->count_count, sizeof *far);
    if (!near || !far || !self->has_counts || !(model->largest_data > PEAK_NOISE_BYTES))
        return;
    medea_application_count(model, self->points[largest], near);
    medea_application_count(model, self->far, far);
    const double growth = medea_application_data_bytes(model, self->far) / model->largest_data;
    model->streaming_rate = count_passes(model, near, far, growth) * model->largest_data /
                            self->observed->runs[largest].seconds[MEDEA_NODE_WORK];
}
