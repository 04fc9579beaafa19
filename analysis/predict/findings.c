#include "analysis/predict/answer.h"
#include "base/sort.h"

enum { MOST_CANDIDATES = 64, BEYOND = 8 };

#define NOTABLE_SHARE 0.1
#define NOTABLE_FACTOR 0.02
#define POOR_ERROR 0.15
#define WIDE 2 /* the end of an interval over its value */
#define EXACT 1e-6

const char *const medea_share_names[] = {"computation", "communication", "waiting", "startup"};

static const char *formula_of(const medea_predicted *self, const medea_scaling_model *model)
{
    medea_text text = {0};
    medea_scaling_describe(model, self->model->names, &text);
    const char *copy = medea_pool_text(&self->result->pool, medea_text_string(&text));
    self->result->pool.failed |= text.failed;
    medea_text_release(&text);
    return copy;
}

static void tell_whole(const medea_predicted *self)
{
    medea_result *result = self->result;
    const medea_scaling_estimate whole = self->forecast.whole, *parts = self->forecast.parts;
    medea_headline(result, "At %s%s%s, the run is predicted to take %s (90%% interval %s to %s).",
                   self->target, self->machine ? " on " : "",
                   self->machine ? self->machine_name : "", medea_show_seconds(whole.value),
                   medea_show_seconds(whole.low), medea_show_seconds(whole.high));
    medea_result_value(result, "at", medea_string(self->target), MEDEA_UNIT_NONE);
    medea_result_value(result, "seconds", medea_real(whole.value), MEDEA_UNIT_SECONDS);
    medea_result_value(result, "low", medea_real(whole.low), MEDEA_UNIT_SECONDS);
    medea_result_value(result, "high", medea_real(whole.high), MEDEA_UNIT_SECONDS);
    medea_table *table =
        medea_result_table(result, "parts", "The average process's time", MEDEA_SHOW_DETAIL,
                           "part:text seconds:seconds low:seconds high:seconds share:share");
    for (size_t i = 0; i < MEDEA_SHARE_COUNT; i++) {
        medea_result_value(result, medea_share_names[i], medea_real(parts[i].value),
                           MEDEA_UNIT_SECONDS);
        MEDEA_ROW(table, medea_string(medea_share_names[i]), medea_real(parts[i].value),
                  medea_real(parts[i].low), medea_real(parts[i].high),
                  medea_real(parts[i].value / whole.value));
    }
}

/* Of a subtask, the count that costs most; MEDEA_NONE if none costs anything. */
static uint32_t costliest(const medea_predicted *self, size_t subtask)
{
    uint32_t found = MEDEA_NONE;
    double most = 0;
    for (uint32_t i = 0; i < self->model->count_count; i++) {
        const double seconds = self->model->counts[i].seconds * self->forecast.counts[i].value;
        if (self->model->counts[i].subtask == subtask && seconds > most) {
            most = seconds;
            found = i;
        }
    }
    return found;
}

/* Of the counts from `index` outwards, that which its formula fits worst. It depends on the data.
 */
static void tell_data_dependence(const medea_predicted *self, uint32_t index)
{
    const medea_count *counts = self->model->counts;
    for (uint32_t at = index; at != MEDEA_NONE; at = counts[at].per)
        index = counts[at].model->error > counts[index].model->error ? at : index;
    if (index == MEDEA_NONE || counts[index].model->error < EXACT)
        return;
    const medea_count *count = &counts[index];
    const bool has_base =
        count->per != MEDEA_NONE && fabs(self->forecast.counts[count->per].value - 1) > EXACT;
    medea_finding(self->result, "Its least certain factor is the %s: %s%s%s, to within %s.",
                  count->name, formula_of(self, count->model), has_base ? " for each of the " : "",
                  has_base ? counts[count->per].name : "", medea_show_share(count->model->error));
    if (count->model->error > POOR_ERROR && !medea_count_is_time(self->model, count))
        medea_warn(
            self->result,
            "no formula fits the %s well; measure at more sizes, or with more inputs of each",
            count->name);
}

static void tell_subtasks(const medea_predicted *self)
{
    const medea_application *model = self->model;
    const double speed = 1 / self->forecast.slowness;
    double *seconds = medea_pool_take(&self->result->pool, model->subtask_count, sizeof *seconds),
           uncounted = 0;
    size_t *order = medea_pool_take(&self->result->pool, model->subtask_count, sizeof *order);
    if (!seconds || !order || model->subtask_count == 0)
        return;
    for (size_t i = 0; i < model->subtask_count; i++)
        seconds[i] = model->subtasks[i].fixed_seconds / speed;
    for (size_t i = 0; i < model->count_count; i++)
        if (model->counts[i].seconds > 0)
            seconds[model->counts[i].subtask] +=
                model->counts[i].seconds * self->forecast.counts[i].value / speed;
    medea_order_descending(seconds, model->subtask_count, order);
    medea_table *table =
        medea_result_table(self->result, "subtasks", "Computation", MEDEA_SHOW_HEAD,
                           "subtask:text seconds:seconds share:share follows:text");
    for (size_t i = 0; i < model->subtask_count; i++) {
        const medea_subtask *subtask = &model->subtasks[order[i]];
        const uint32_t count = costliest(self, order[i]);
        const double share = seconds[order[i]] / self->forecast.whole.value;
        uncounted += subtask->is_uncounted ? share : 0;
        MEDEA_ROW(table, medea_string(subtask->name), medea_real(seconds[order[i]]),
                  medea_real(share),
                  medea_string(subtask->is_uncounted ? "its own times"
                               : count == MEDEA_NONE ? NULL
                                                     : model->counts[count].name));
    }
    medea_finding(self->result, "The largest computation is in %s, with %s of the time.",
                  model->subtasks[order[0]].name,
                  medea_show_share(seconds[order[0]] / self->forecast.whole.value));
    tell_data_dependence(self, costliest(self, order[0]));
    if (uncounted > NOTABLE_SHARE)
        medea_warn(self->result,
                   "no count explains %s of the time, which is extrapolated from times instead; %s",
                   medea_show_share(uncounted),
                   strcmp(model->counted_by, "calls") == 0
                       ? "build with `medea cc`, or with --coverage, to count its loops"
                       : "it may lie in a library, or its data may outgrow a cache");
    if (uncounted > NOTABLE_SHARE && self->forecast.whole.high > WIDE * self->forecast.whole.value)
        medea_warn(self->result, "the times fit formulas that part widely at the target; add a "
                                 "larger size, or more repetitions");
}

static void add_counts(const medea_predicted *self)
{
    const medea_application *model = self->model;
    medea_table *table =
        medea_result_table(self->result, "counts",
                           "Loops, branches and calls in the average process", MEDEA_SHOW_DETAIL,
                           "count:text formula:text per:text error:share value:real low:real "
                           "high:real cost:seconds subtask:text");
    for (size_t i = 0; i < model->count_count; i++) {
        const medea_count *count = &model->counts[i];
        const medea_scaling_estimate *value = &self->forecast.counts[i];
        MEDEA_ROW(table, medea_string(count->name), medea_string(formula_of(self, count->model)),
                  medea_string(count->per == MEDEA_NONE ? NULL : model->counts[count->per].name),
                  medea_real(count->model->error), medea_real(value->value), medea_real(value->low),
                  medea_real(value->high), medea_real(count->seconds * self->forecast.slowness),
                  medea_string(
                      count->subtask == MEDEA_NONE ? NULL : model->subtasks[count->subtask].name));
    }
}

static void add_steps(const medea_predicted *self)
{
    const medea_application *model = self->model;
    const medea_network network = medea_application_network(model, self->machine);
    medea_table *table =
        medea_result_table(self->result, "steps", "Communication",
                           model->step_count ? MEDEA_SHOW_HEAD : MEDEA_SHOW_NONE,
                           "step:text operation:text calls:real bytes:size seconds:seconds");
    for (const medea_template_step *step = model->steps; step < model->steps + model->step_count;
         step++) {
        const double calls = self->forecast.counts[step->calls].value;
        MEDEA_ROW(
            table, medea_string(step->name), medea_string(medea_step_word(step->operation)),
            medea_real(calls), medea_real(medea_scaling_value(step->bytes, self->space->target)),
            medea_real(calls * medea_step_seconds(model, step, &network, self->space->target)));
    }
}

/* Doubling from the fewest measured, with the target, to some way beyond both. */
static size_t list_candidates(const medea_factor *scale, double target, double *candidates)
{
    const double most = fmax(target, BEYOND * scale->numbers[scale->level_count - 1]);
    size_t count = 0;
    bool has_target = false;
    for (; count + 1 < MOST_CANDIDATES && ldexp(scale->numbers[0], (int)count) <= most; count++) {
        candidates[count] = ldexp(scale->numbers[0], (int)count);
        has_target |= candidates[count] == target;
    }
    if (!has_target)
        candidates[count++] = target;
    medea_sort(candidates, count);
    return count;
}

static bool is_weak(const medea_predicted *self, size_t scale, double fewest, double most)
{
    return medea_answer_along(self, scale, most).parts[MEDEA_SHARE_COMPUTATION].value >=
           medea_answer_along(self, scale, fewest).parts[MEDEA_SHARE_COMPUTATION].value;
}

static void tell_best_count(const medea_predicted *self)
{
    const medea_grid *grid = &self->space->grid;
    const size_t scale = grid->factor_count - 1;
    double candidates[MOST_CANDIDATES], least = INFINITY;
    const size_t count = grid->has_scale ? list_candidates(&grid->factors[scale],
                                                           self->space->target[scale], candidates)
                                         : 0;
    size_t best = 0;
    medea_table *table =
        medea_result_table(self->result, "processes", "Other numbers of processors",
                           count ? MEDEA_SHOW_ALL : MEDEA_SHOW_NONE,
                           "processes:real seconds:seconds low:seconds high:seconds "
                           "computation:seconds communication:seconds waiting:seconds");
    for (size_t i = 0; i < count; i++) {
        const medea_forecast at = medea_answer_along(self, scale, candidates[i]);
        MEDEA_ROW(table, medea_real(candidates[i]), medea_real(at.whole.value),
                  medea_real(at.whole.low), medea_real(at.whole.high),
                  medea_real(at.parts[MEDEA_SHARE_COMPUTATION].value),
                  medea_real(at.parts[MEDEA_SHARE_COMMUNICATION].value),
                  medea_real(at.parts[MEDEA_SHARE_WAITING].value));
        best = at.whole.value < least ? i : best;
        least = fmin(least, at.whole.value);
    }
    medea_result_value(self->result, "best_processes", medea_real(count ? candidates[best] : NAN),
                       MEDEA_UNIT_NONE);
    if (count > 0 && is_weak(self, scale, candidates[0], candidates[count - 1]))
        medea_finding(
            self->result,
            "A larger value of %s does not shorten a process's computation, as in weak scaling.",
            self->model->names[scale]);
    else if (count > 0)
        medea_finding(
            self->result, "It is quickest with %s=%s, at %s%s.", self->model->names[scale],
            medea_real_text(candidates[best]).text, medea_show_seconds(least),
            best + 1 == count ? "; more were not tried, being too far from the runs" : "");
    else if (self->model->processes > 1)
        medea_note(self->result,
                   "All runs have the same number of processes. Vary it to learn which is best.");
}

static void tell_checks(const medea_predicted *self)
{
    const medea_application *model = self->model;
    const double ratio = model->held_out_ratio;
    const double plain =
        model->times_only && !self->machine
            ? model->startup_seconds + medea_scaling_value(model->times_only, self->space->target)
            : NAN;
    if (!isnan(ratio))
        medea_finding(self->result,
                      "Built without its largest runs, the model predicts them %s too %s.",
                      medea_show_share(fabs(ratio - 1)), ratio > 1 ? "high" : "low");
    if (!isnan(plain))
        medea_finding(self->result, "The run times alone, with no counts, would predict %s.",
                      medea_show_seconds(plain));
    medea_result_value(self->result, "times_only", medea_real(plain), MEDEA_UNIT_SECONDS);
    if (model->disturbance > POOR_ERROR)
        medea_warn(self->result,
                   "repetitions were often %s slower than the quickest; the prediction is for an "
                   "undisturbed run, and its interval reaches up to such a one",
                   medea_show_share(expm1(model->disturbance)));
    if (model->cost_error > POOR_ERROR || fabs(ratio - 1) > POOR_ERROR)
        medea_warn(self->result,
                   "the model misses measured runs by %s; repeat them on a quiet machine, and make "
                   "the largest last a second or more",
                   medea_show_share(fmax(model->cost_error, fabs(ratio - 1))));
}

static void tell_misses(const medea_predicted *self)
{
    const medea_application *model = self->model;
    const double data = medea_application_data_bytes(model, self->space->target);
    for (size_t i = 0; i < model->count_count; i++) {
        const medea_count *count = &model->counts[i];
        const double factor = medea_cache_slowdown(count->cache, data);
        if (factor > 1 && count->seconds * self->forecast.counts[i].value >
                              NOTABLE_SHARE * self->forecast.whole.value)
            medea_finding(self->result,
                          "The %s rise as if the data outgrew a cache of %s, so with %s of data "
                          "they are %.3g times their formula.",
                          count->name, medea_show_bytes(count->cache.bytes), medea_show_bytes(data),
                          factor);
    }
}

static void tell_memory(const medea_predicted *self)
{
    const medea_application *model = self->model;
    const double data = medea_application_data_bytes(model, self->space->target);
    const double factor = self->forecast.slowness * medea_application_speed(model, self->machine);
    medea_result_value(
        self->result, "memory",
        medea_real(model->memory ? medea_scaling_value(model->memory, self->space->target) : NAN),
        MEDEA_UNIT_BYTES);
    const bool is_priced = fabs(factor - 1) > NOTABLE_FACTOR,
               has_rates = model->memory_rate_count > 0;
    if (is_priced)
        medea_finding(
            self->result,
            "A process has %s of data, against %s in the largest run. At %s memory's rate "
            "for that size, computing takes %.3g times as long.",
            medea_show_bytes(data), medea_show_bytes(model->largest_data),
            has_rates ? "the" : "a usual", factor);
    tell_misses(self);
    if (is_priced && !has_rates)
        medea_note(
            self->result,
            "For this machine's own rates, give its file from `calibrate` with --measured-on.");
    if (!model->memory)
        medea_note(self->result,
                   "An operation is taken to cost what it did in the largest runs. Data that "
                   "outgrows a cache breaks that.");
}

static void tell_machine(const medea_predicted *self)
{
    const medea_machine *machine = self->machine;
    const double speed = medea_application_speed(self->model, machine);
    if (speed != 1)
        medea_finding(self->result,
                      "Its processors are taken to be %.3g times as fast as the measured ones.",
                      speed);
    if (self->forecast.hidden_seconds > NOTABLE_FACTOR * self->forecast.whole.value)
        medea_finding(self->result,
                      "Computation hides %s of the steps' time, if that MPI moves data meanwhile.",
                      medea_show_seconds(self->forecast.hidden_seconds));
    if (!isnan(machine->compute_rate) && isnan(self->model->compute_rate))
        medea_warn(self->result, "the processors' speed is left as measured: to change it, give "
                                 "the hardware file of the runs' own machine with --measured-on");
    if (machine->network.messages.count == 0 && self->model->step_count > 0)
        medea_warn(self->result, "%s has no messages, so the network is left as measured",
                   self->machine_name);
}

void medea_answer_tell(const medea_predicted *answer)
{
    tell_whole(answer);
    tell_subtasks(answer);
    add_counts(answer);
    add_steps(answer);
    tell_best_count(answer);
    tell_checks(answer);
    if (answer->machine)
        tell_machine(answer);
    tell_memory(answer);
}
