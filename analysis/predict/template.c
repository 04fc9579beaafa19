/* The parallel template, and the measured machine.
 *
 * A process's time in MPI and in OpenMP's runtime is explained as its steps' latency and bytes, the
 * imbalance that the counts show, and other waiting in proportion to its computation. */
#include "analysis/predict/builder.h"
#include "base/sort.h"
#include "stats/costs.h"
#include "trace/regions/regions.h"
#include <strings.h>

#define NOISE 0.02 /* of a run's time */

/* "MPI_Iallgatherv" is an allgather. */
static medea_operation operation_of(const char *region)
{
    if (strncasecmp(region, "MPI_", 4) != 0)
        return MEDEA_OPERATION_OTHER;
    const char *name = region + 4 + (region[4] == 'I' || region[4] == 'i');
    medea_operation found = MEDEA_OPERATION_OTHER;
    for (medea_operation known = MEDEA_OPERATION_BARRIER; known < MEDEA_OPERATION_CREATE; known++) {
        const char *word = medea_operation_word(known);
        if (strncasecmp(name, word, strlen(word)) == 0 && strcasecmp(name, "reduce_local") != 0)
            found = known;
    }
    return found;
}

/* Bytes are counted as if each member sent its part straight to each that needs it. */
static double parts_sent(medea_operation operation, double processes)
{
    if (operation == MEDEA_OPERATION_SCAN || operation == MEDEA_OPERATION_EXSCAN)
        return (processes + 1) / 2;
    return operation >= MEDEA_OPERATION_ALLGATHER ? processes : 1;
}

static void add_step(medea_builder *self, uint32_t node, medea_operation operation,
                     medea_seen calls, medea_seen bytes)
{
    medea_application *model = self->model;
    const double *counts = medea_builder_readings(self, node, calls, false);
    double *sizes = medea_builder_readings(self, node, bytes, false);
    if (!counts || !sizes || !(medea_builder_largest(self, counts, self->counted) > 0))
        return;
    const medea_template_step step = {medea_pool_text(self->pool, self->observed->nodes[node].name),
                                      operation, medea_builder_count(self, node, calls),
                                      self->observed->nodes[node].only_starts,
                                      medea_pool_take(self->pool, 1, sizeof *step.bytes)};
    if (step.calls == MEDEA_NONE || !step.bytes)
        return;
    for (size_t run = 0; run < self->observed->run_count; run++)
        sizes[run] = counts[run] > 0
                         ? sizes[run] / counts[run] /
                               parts_sent(operation, self->observed->runs[run].processes)
                         : NAN;
    medea_builder_fit(self, sizes, self->counted, step.bytes);
    model->steps[model->step_count++] = step;
}

/* A process spends a message's time on each that it sends, and on each that it blocks to receive.
 * Profiles of other monitors count no messages, but only calls. */
static void add_steps(medea_builder *self)
{
    const medea_observed *observed = self->observed;
    for (uint32_t i = 0; i < observed->node_count && self->model->step_count < MEDEA_MOST_STEPS;
         i++) {
        const char *region = observed->nodes[i].region;
        if (observed->nodes[i].kind != MEDEA_NODE_PARALLEL)
            continue;
        const bool receives = strcasecmp(region, "MPI_Recv") == 0;
        const medea_seen messages =
            receives ? MEDEA_SEEN_MESSAGES_RECEIVED : MEDEA_SEEN_MESSAGES_SENT;
        const medea_seen bytes = receives ? MEDEA_SEEN_BYTES_RECEIVED : MEDEA_SEEN_BYTES_SENT;
        const size_t before = self->model->step_count;
        if (operation_of(region) == MEDEA_OPERATION_OTHER)
            add_step(self, i, MEDEA_OPERATION_OTHER, messages, bytes);
        const bool has_calls_only = self->model->step_count == before && !observed->has_messages &&
                                    (receives || strcasestr(region, "send"));
        if (operation_of(region) != MEDEA_OPERATION_OTHER || has_calls_only)
            add_step(self, i, operation_of(region), MEDEA_SEEN_VISITS, bytes);
    }
}

enum { LATENCY, BYTES, IMBALANCE, COMPUTATION, CAUSE_COUNT };

/* By configuration. */
typedef struct {
    double *amounts[CAUSE_COUNT];
    double *work,
        *measured[MEDEA_NODE_STARTUP + 1]; /* the model's computation; the timed runs' medians */
    double *errors;
    size_t count;
} account;

static double imbalance_at(const medea_builder *self, size_t side)
{
    double seconds = 0;
    for (size_t i = 0; i < self->model->count_count; i++) {
        const medea_count_source *source = &self->sources[i];
        const medea_count *count = &self->model->counts[i];
        if (count->seconds > 0) {
            const bool *chosen =
                self->model->subtasks[count->subtask].is_uncounted ? self->costed : self->counted;
            seconds +=
                count->seconds * fmax(medea_builder_median(self, source->peaks, chosen, side) -
                                          medea_builder_median(self, source->means, chosen, side),
                                      0);
        }
    }
    return seconds;
}

static void fill_side(const medea_builder *self, size_t side, medea_scaling_estimate *counts,
                      const account *out)
{
    const medea_application *model = self->model;
    const size_t run = self->space->grid.sides[side].first;
    const double *at = self->points[run];
    medea_application_count(model, at, counts);
    const double counted = medea_application_counted_seconds(model, counts).value;
    out->work[side] = medea_application_fixed_seconds(model) + counted;
    for (const medea_template_step *step = model->steps; step < model->steps + model->step_count;
         step++) {
        out->amounts[LATENCY][side] +=
            counts[step->calls].value *
            medea_step_seconds(model, step, &(medea_network){.latency_seconds = 1}, at);
        out->amounts[BYTES][side] +=
            counts[step->calls].value *
            medea_step_seconds(model, step, &(medea_network){.byte_seconds = 1}, at);
    }
    out->amounts[IMBALANCE][side] = imbalance_at(self, side);
    out->amounts[COMPUTATION][side] = self->observed->runs[run].threads > 1 ? counted : 0;
}

/* The waiting that the program causes is in every repetition. The rest comes from a core that was
 * slow for a moment, which a longer run evens out. */
static void keep_least_waiting(const medea_builder *self, double *seconds)
{
    const medea_grid *grid = &self->space->grid;
    for (size_t side = 0; side < grid->side_count; side++) {
        const medea_side *runs = &grid->sides[side];
        for (size_t run = runs->first; run < runs->first + runs->count; run++)
            if (self->all_timed[run])
                seconds[side] =
                    fmin(seconds[side], self->observed->runs[run].seconds[MEDEA_NODE_PARALLEL]);
    }
}

static bool fill_account(const medea_builder *self, account *out)
{
    medea_scaling_estimate *counts =
        medea_pool_take(self->pool, self->model->count_count, sizeof *counts);
    double *series = medea_builder_series(self);
    *out = (account){.work = medea_builder_series(self),
                     .errors = medea_builder_series(self),
                     .count = self->space->grid.side_count};
    for (size_t i = 0; i < CAUSE_COUNT; i++)
        out->amounts[i] = medea_builder_series(self);
    for (size_t kind = 0; kind < MEDEA_COUNT(out->measured); kind++) {
        out->measured[kind] = medea_builder_series(self);
        for (size_t run = 0; series && run < self->observed->run_count; run++)
            series[run] = self->observed->runs[run].seconds[kind];
        for (size_t side = 0; !self->pool->failed && side < out->count; side++)
            out->measured[kind][side] = medea_builder_median(self, series, self->timed, side);
    }
    if (!self->pool->failed && self->model->disturbance > 0)
        keep_least_waiting(self, out->measured[MEDEA_NODE_PARALLEL]);
    for (size_t side = 0; !self->pool->failed && side < out->count; side++)
        fill_side(self, side, counts, out);
    return !self->pool->failed;
}

static void set_errors(const account *all)
{
    const double *work = all->measured[MEDEA_NODE_WORK],
                 *parallel = all->measured[MEDEA_NODE_PARALLEL];
    size_t longest = 0;
    for (size_t side = 0; side < all->count; side++)
        longest = work[side] > work[longest] || isnan(work[longest]) ? side : longest;
    for (size_t side = 0; side < all->count; side++)
        all->errors[side] = NOISE * pow(work[side] + parallel[side], 0.75) *
                            pow(work[longest] + parallel[longest], 0.25);
}

/* The fixed times become `fixed` in all, in their old proportions. */
static void scale_costs(medea_application *model, const account *all, double fixed, double factor)
{
    const double old_fixed = medea_application_fixed_seconds(model);
    for (size_t i = 0; i < model->count_count; i++)
        model->counts[i].seconds *= factor;
    for (size_t i = 0; i < model->subtask_count; i++)
        model->subtasks[i].fixed_seconds *= old_fixed > 0 ? fixed / old_fixed : 0;
    model->subtasks[model->subtask_count - 1].fixed_seconds += old_fixed > 0 ? 0 : fixed;
    for (size_t side = 0; side < all->count; side++) {
        all->work[side] = fixed + factor * (all->work[side] - old_fixed);
        all->amounts[IMBALANCE][side] *= factor;
        all->amounts[COMPUTATION][side] *= factor;
    }
}

/* Counting slows a program down, so runs of its plain build say what the work really costs. Where
 * they are too few to tell its fixed time, that stays. */
static void adopt_plain_costs(const medea_builder *self, const account *all)
{
    const double *measured = all->measured[MEDEA_NODE_WORK],
                 fixed = medea_application_fixed_seconds(self->model);
    double *ones = medea_builder_series(self), *counted = medea_builder_series(self),
           shortest = INFINITY;
    if (!ones || !counted)
        return;
    for (size_t side = 0; side < all->count; side++) {
        ones[side] = 1;
        counted[side] = all->work[side] - fixed;
        shortest = fmin(shortest, measured[side]);
    }
    medea_cost_item items[] = {{ones, fmin(fixed, shortest / 2), .doubt = shortest},
                               {counted, 1, .doubt = 100}};
    medea_costs_fit(measured, all->errors, all->count, items, MEDEA_COUNT(items));
    scale_costs(self->model, all, items[0].cost, items[1].cost);
}

/* How far single runs lie from the model, the long ones counting most. */
static void set_cost_error(const medea_builder *self, const account *all)
{
    double squares = 0, weights = 0;
    for (size_t side = 0; side < all->count; side++) {
        const medea_side *runs = &self->space->grid.sides[side];
        for (size_t run = runs->first; run < runs->first + runs->count; run++) {
            const double seconds = self->observed->runs[run].seconds[MEDEA_NODE_WORK];
            if (!self->timed[run] || !(seconds > 0 && all->work[side] > 0))
                continue;
            squares += all->work[side] * pow(log(seconds / all->work[side]), 2);
            weights += all->work[side];
            self->model->largest_computation =
                fmax(self->model->largest_computation, all->work[side]);
        }
    }
    self->model->cost_error = weights > 0 ? sqrt(squares / weights) : 0;
}

static size_t timed_scale_levels(const medea_builder *self, const account *all)
{
    const medea_grid *grid = &self->space->grid;
    size_t levels = 0;
    for (size_t level = 0;
         grid->has_scale && level < grid->factors[grid->factor_count - 1].level_count; level++) {
        bool any = false;
        for (size_t side = 0; side < all->count; side++)
            any |= grid->levels[side][grid->factor_count - 1] == level && all->errors[side] > 0;
        levels += any;
    }
    return levels;
}

/* Measured waiting is noisy, so it gets a formula only where it can show how it grows with the
 * processors, as in a pipeline. Otherwise its explained part does, which crowded runs have too. */
static void add_waiting(const medea_builder *self, const account *all, const medea_cost_item *items)
{
    const bool as_measured = timed_scale_levels(self, all) >= 3;
    double *stretches = medea_builder_series(self);
    for (size_t run = 0; stretches && run < self->observed->run_count; run++)
        stretches[run] = NAN;
    for (size_t side = 0; stretches && side < all->count; side++) {
        double seconds[CAUSE_COUNT];
        for (size_t i = 0; i < CAUSE_COUNT; i++)
            seconds[i] = items[i].cost * all->amounts[i][side];
        const double counted = all->work[side] - medea_application_fixed_seconds(self->model);
        double waiting = seconds[IMBALANCE] + seconds[COMPUTATION];
        if (as_measured)
            waiting += (all->measured[MEDEA_NODE_PARALLEL][side] - seconds[LATENCY] -
                        seconds[BYTES] - waiting) *
                       counted / all->work[side];
        const size_t run = self->space->grid.sides[side].first;
        const bool is_alone =
            self->model->thread_parameter != MEDEA_NONE && self->observed->runs[run].threads == 1;
        if (counted > 0 && !isnan(waiting) && !is_alone)
            stretches[run] = round(1000 * (1 + fmax(waiting, 0) / counted)) / 1000;
    }
    if (stretches)
        medea_builder_fit(self, stretches, NULL, self->model->stretch);
}

/* It may grow with the processors, so those runs count that have the most. The slower repetitions
 * do too, whose start was not what made them so. */
static void set_startup(const medea_builder *self)
{
    const medea_observed *observed = self->observed;
    double *seconds = medea_builder_series(self), most = 0;
    size_t count = 0;
    for (size_t run = 0; run < observed->run_count; run++)
        most = self->all_timed[run] ? fmax(most, observed->runs[run].processes) : most;
    for (size_t run = 0; seconds && run < observed->run_count; run++)
        if (self->all_timed[run] && observed->runs[run].processes == most)
            seconds[count++] = observed->runs[run].seconds[MEDEA_NODE_STARTUP];
    medea_sort(seconds, count);
    self->model->startup_seconds = medea_quantile(seconds, count, 0.5);
}

/* The long runs count most. */
static void set_overlap(const medea_builder *self)
{
    double overlapped = 0, all = 0;
    for (size_t run = 0; run < self->observed->run_count; run++) {
        const medea_observed_run *own = &self->observed->runs[run];
        overlapped += self->costed[run] && own->processes > 1 ? own->overlapped_seconds : 0;
        all += self->costed[run] && own->processes > 1 ? own->seconds[MEDEA_NODE_WORK] : 0;
    }
    self->model->overlap = all > 0 ? fmin(overlapped / all, 1) : 0;
}

void medea_builder_add_template(medea_builder *self)
{
    account all;
    add_steps(self);
    if (!fill_account(self, &all))
        return;
    set_errors(&all);
    if (self->timed != self->costed)
        adopt_plain_costs(self, &all);
    set_cost_error(self, &all);
    /* The guesses are those of a fast network, and hardly bind. Noise must not make messages free:
     * the least costs are about those of shared memory. */
    medea_cost_item items[CAUSE_COUNT] = {
        [LATENCY] = {all.amounts[LATENCY], 1e-6, .doubt = 1e-4, 2e-7},
        [BYTES] = {all.amounts[BYTES], 2e-10, .doubt = 1e-8, 4e-11},
        [IMBALANCE] = {all.amounts[IMBALANCE], 1, .doubt = 0.5},
        [COMPUTATION] = {all.amounts[COMPUTATION], 0, .doubt = 0.3}};
    medea_costs_fit(all.measured[MEDEA_NODE_PARALLEL], all.errors, all.count, items, CAUSE_COUNT);
    self->model->latency_seconds = items[LATENCY].cost;
    self->model->byte_seconds = items[BYTES].cost;
    add_waiting(self, &all, items);
    set_overlap(self);
    set_startup(self);
}
