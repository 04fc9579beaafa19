/* What each run is good for: its counts, its times, both or neither. */
#include "analysis/predict/builder.h"
#include "base/sort.h"

#define ALIKE_WORK 0.05
#define DISTURBED 1.1 /* times the quickest */
#define SPOILT 2      /* likewise; sharing a core's units costs less */

size_t medea_builder_count_points(const medea_builder *self, const bool *chosen)
{
    const medea_grid *grid = &self->space->grid;
    size_t points = 0;
    for (const medea_side *side = grid->sides; side < grid->sides + grid->side_count; side++) {
        bool any = false;
        for (size_t run = side->first; run < side->first + side->count; run++)
            any |= chosen[run];
        points += any;
    }
    return points;
}

/* A run too short for samples is timed from outside. That includes the loading of the program,
 * which would pass for a fixed cost, and it shows none of the calls. */
static void drop_bare(const medea_builder *self, bool *chosen)
{
    const size_t runs = self->observed->run_count;
    bool *others = medea_pool_take(self->pool, runs, sizeof *others);
    for (size_t run = 0; others && run < runs; run++)
        others[run] = chosen[run] && !self->observed->runs[run].is_bare;
    if (others && medea_builder_count_points(self, others) > MEDEA_FEWEST_POINTS)
        memcpy(chosen, others, runs * sizeof *others);
}

/* A crowded run's counts are true, but its times are those of sharing cores. */
void medea_builder_choose_runs(medea_builder *self)
{
    const medea_observed *observed = self->observed;
    bool any_roomy = false, any_plain = false;
    for (size_t run = 0; run < observed->run_count; run++)
        self->has_counts |= self->included[run] && observed->runs[run].has_counts;
    for (size_t run = 0; run < observed->run_count; run++) {
        self->counted[run] =
            self->included[run] && observed->runs[run].has_counts == self->has_counts;
        any_roomy |= self->counted[run] && !observed->runs[run].is_crowded;
    }
    for (size_t run = 0; run < observed->run_count; run++) {
        const bool has_room = !any_roomy || !observed->runs[run].is_crowded;
        self->costed[run] = self->counted[run] && has_room;
        self->timed[run] = self->included[run] && !self->counted[run] && has_room;
        any_plain |= self->timed[run];
    }
    drop_bare(self, self->counted);
    drop_bare(self, self->costed);
    drop_bare(self, self->timed);
    if (!any_plain)
        self->timed = self->costed;
    memcpy(self->all_costed, self->costed, observed->run_count * sizeof(bool));
    memcpy(self->all_timed, self->timed, observed->run_count * sizeof(bool));
}

static double count_operations(const medea_observed *observed, size_t run)
{
    double sum = 0;
    for (const medea_node *node = observed->nodes; node < observed->nodes + observed->node_count;
         node++)
        sum += fmax(node->readings[run][MEDEA_SEEN_VISITS].mean, 0) +
               node->readings[run][MEDEA_SEEN_TRIPS].mean;
    return sum;
}

/* As they do not if each has other data, and the work depends much on that. */
static bool repetitions_work_alike(const medea_builder *self)
{
    const medea_grid *grid = &self->space->grid;
    double squares = 0, count = 0, *operations = medea_builder_series(self);
    for (size_t run = 0; operations && run < grid->run_count; run++)
        operations[run] = count_operations(self->observed, run);
    for (size_t side = 0; operations && side < grid->side_count; side++) {
        const double median = medea_builder_median(self, operations, self->counted, side);
        for (size_t run = grid->sides[side].first;
             median > 0 && run < grid->sides[side].first + grid->sides[side].count; run++) {
            squares += self->counted[run] ? pow(operations[run] / median - 1, 2) : 0;
            count += self->counted[run];
        }
    }
    return squares <= count * ALIKE_WORK * ALIKE_WORK;
}

/* Other programs only ever slow a run down, and a short run most. So of each configuration the
 * quickest third stays `chosen`, and all but the spoilt stay `usable`. Returns how much slower the
 * others are, the long ones counting most. */
static double keep_quickest(const medea_builder *self, bool *chosen, bool *usable)
{
    const medea_grid *grid = &self->space->grid;
    double squares = 0, weights = 0, *sorted = medea_builder_series(self);
    for (const medea_side *side = grid->sides; sorted && side < grid->sides + grid->side_count;
         side++) {
        size_t count = 0;
        for (size_t run = side->first; run < side->first + side->count; run++)
            if (chosen[run])
                sorted[count++] = medea_running_seconds(&self->observed->runs[run]);
        medea_sort(sorted, count);
        for (size_t i = 0; i < count && sorted[0] > 0; i++) {
            squares += sorted[0] * pow(log(sorted[i] / sorted[0]), 2);
            weights += sorted[0];
        }
        for (size_t run = side->first; count > 0 && run < side->first + side->count; run++) {
            const double seconds = medea_running_seconds(&self->observed->runs[run]);
            const size_t last = (size_t)((double)(count - 1) * MEDEA_QUICKEST_SHARE);
            chosen[run] &= seconds <= fmin(sorted[last], DISTURBED * sorted[0]);
            usable[run] &= seconds <= SPOILT * sorted[0];
        }
    }
    return weights > 0 ? sqrt(squares / weights) : 0;
}

void medea_builder_drop_disturbed(medea_builder *self)
{
    if (repetitions_work_alike(self)) {
        self->model->disturbance = keep_quickest(self, self->timed, self->all_timed);
        if (self->costed != self->timed)
            keep_quickest(self, self->costed, self->all_costed);
        else
            self->all_costed = self->all_timed;
    }
}

void medea_builder_tell_choice(const medea_builder *self, medea_result *result)
{
    const medea_observed *observed = self->observed;
    size_t broken = 0, crowded = 0, crowded_timed = 0, counted = 0;
    for (size_t run = 0; run < observed->run_count; run++) {
        broken += !self->included[run];
        crowded += self->included[run] && observed->runs[run].is_crowded;
        crowded_timed += self->timed[run] && observed->runs[run].is_crowded;
        counted += self->counted[run] && observed->runs[run].has_counts;
    }
    self->model->counted_by = counted == 0 ? "calls" : observed->has_lines ? "gcov" : "source";
    if (broken > 0)
        medea_warn(result, "left out %zu run%s that did not end, or lack%s a process", broken,
                   medea_plural(broken), broken == 1 ? "s" : "");
    if (crowded_timed > 0)
        medea_warn(result, "the runs had more threads than cores, so the times are those of "
                           "sharing cores; add runs that fit the host");
    else if (crowded > 0)
        medea_warn(result,
                   "%zu run%s had more threads than cores, so only their counts are used; the "
                   "prediction is for a core each",
                   crowded, medea_plural(crowded));
    if (counted > 0 && self->timed == self->costed)
        medea_note(result, "The times are those of the build that counts. Add recordings of the "
                           "plain build, and its own are predicted.");
}
