/* What a replay shows, for people. Where the unchanged replay is far from the log, its times are no
 * forecast: they are kept for programs, and people see only how they change. */
#include "analysis/jobs/jobs.h"
#include "analysis/jobs/replay.h"
#include "base/sort.h"
#include "base/text.h"
#include <string.h>

enum { TOLD_TRIALS = 4, DRAWN_TRIALS = 6, MOST_SIZES = 16 };

/* Waiting below this share of the jobs' time is no news for the first screen. */
static const double least_leading_share = 0.02;

static const char *const policy_keys[MEDEA_POLICY_COUNT] = {"easy", "fcfs"};
static const char *const policy_names[MEDEA_POLICY_COUNT] = {"EASY backfilling",
                                                             "first come, first served"};

typedef struct {
    const medea_job_replay *replay;
    const medea_job_trial *base;
    const char *labels[MEDEA_MOST_CONFIGURATIONS + 1];
    bool shows_times;
    medea_result *result;
} replay_report;

void medea_warn_of_machine(medea_job_machine machine, medea_result *result)
{
    if (machine.evidence != MEDEA_MACHINE_STATED)
        medea_warn(result, "the log does not give the machine's size, so it is taken as %s %s",
                   machine.evidence == MEDEA_MACHINE_PEAK ? "the most processors in use at once,"
                                                          : "the processors of the widest job,",
                   medea_show_number(machine.processors));
}

/* What a trial changes: "fcfs, 120 processors". */
static const char *label_of(const replay_report *self, const medea_job_trial *trial)
{
    medea_text text = {0};
    if (trial->policy != self->base->policy)
        medea_text_format(&text, ", %s", policy_keys[trial->policy]);
    if (trial->processors != self->base->processors)
        medea_text_format(&text, ", %s", medea_show_count(trial->processors, "processor"));
    if (trial->speed != 1)
        medea_text_format(&text, ", speed %g", trial->speed);
    if (trial->pace != 1)
        medea_text_format(&text, ", %s %s load", medea_show_share(fabs(trial->pace - 1)),
                          trial->pace > 1 ? "more" : "less");
    if (trial->exact_limits)
        medea_text_add(&text, ", exact limits");
    const char *label = medea_text_keep(&text, &self->result->pool);
    return *label ? label + strlen(", ") : "unchanged";
}

static double ratio_of(double value, double base)
{
    return base > 0 ? value / base : NAN;
}

static void tell_fidelity(const replay_report *self)
{
    const medea_job_replay *replay = self->replay;
    const medea_job_service *logged = &replay->logged, *replayed = &replay->replayed;
    const char *setting = medea_pool_format(&self->result->pool, "Replayed unchanged (%s on %s)",
                                            policy_names[self->base->policy],
                                            medea_show_count(self->base->processors, "processor"));
    if (logged->jobs == 0) {
        medea_headline(self->result,
                       "%s, jobs wait %s on average. The log has no waits to check that against.",
                       setting, medea_show_seconds(self->base->all->mean_wait));
        return;
    }
    medea_headline(
        self->result,
        "%s, jobs wait %s on average against %s in the log, and the 95th percentile is %s against "
        "%s. %s",
        setting, medea_show_seconds(replayed->mean_wait), medea_show_seconds(logged->mean_wait),
        medea_show_seconds(replayed->p95_wait), medea_show_seconds(logged->p95_wait),
        self->shows_times ? "That is near enough to read the replay's times as estimates."
                          : "That is too far for the replay's times to hold, so only relative "
                            "changes are shown.");
}

/* "falls by 62%", "rises by 20%", "grows 34 times". */
static const char *change_in_words(double value, double base, medea_pool *pool)
{
    const double ratio = ratio_of(value, base);
    if (value == base)
        return "stays the same";
    if (isnan(ratio))
        return "rises from 0";
    if (ratio >= 2)
        return medea_pool_format(pool, "becomes %s times as long", medea_show_roughly(ratio));
    return medea_pool_format(pool, "%s by %s", ratio < 1 ? "falls" : "rises",
                             medea_show_share(fabs(ratio - 1)));
}

static void tell_trial(const replay_report *self, size_t index)
{
    const medea_job_trial *trial = &self->replay->trials[index];
    const medea_job_service *own = trial->all, *base = self->base->all;
    medea_pool *pool = &self->result->pool;
    const char *mean_to = "", *tail_to = "";
    if (self->shows_times && own->mean_wait != base->mean_wait)
        mean_to = medea_pool_format(pool, " (to %s)", medea_show_seconds(own->mean_wait));
    if (self->shows_times && own->p95_wait != base->p95_wait)
        tail_to = medea_pool_format(pool, " (to %s)", medea_show_seconds(own->p95_wait));
    const char *use = fabs(trial->utilisation - self->base->utilisation) < 0.001
                          ? ""
                          : medea_pool_format(pool, " Utilisation goes from %s to %s.",
                                              medea_show_share(self->base->utilisation),
                                              medea_show_share(trial->utilisation));
    const char *rest =
        trial->too_wide > self->base->too_wide
            ? medea_pool_format(
                  pool,
                  "%s of the jobs can no longer run. For the others, against all jobs before, ",
                  medea_show_number(trial->too_wide - self->base->too_wide))
            : "";
    medea_headline(self->result, "With %s, %sthe mean wait %s%s, and the 95th percentile %s%s.%s",
                   self->labels[index], rest,
                   change_in_words(own->mean_wait, base->mean_wait, pool), mean_to,
                   change_in_words(own->p95_wait, base->p95_wait, pool), tail_to, use);
}

static void tell_trials(const replay_report *self)
{
    const medea_job_replay *replay = self->replay;
    size_t best = 0;
    for (size_t i = 1; i < replay->trial_count; i++) {
        const medea_job_trial *trial = &replay->trials[i];
        const double load = replay->load * trial->pace * self->base->processors /
                            (trial->processors * trial->speed);
        if (trial->too_wide == self->base->too_wide &&
            trial->all->mean_wait < replay->trials[best].all->mean_wait)
            best = i;
        if (replay->trial_count <= TOLD_TRIALS + 1)
            tell_trial(self, i);
        if (trial->too_wide != self->base->too_wide)
            medea_warn(self->result,
                       "on %s the replay leaves out %s as too wide, against %s unchanged, "
                       "so the two are not of the same jobs",
                       medea_show_count(trial->processors, "processor"),
                       medea_show_count(trial->too_wide, "job"),
                       medea_show_number(self->base->too_wide));
        else if (load > 1 && !(replay->load > 1))
            medea_warn(self->result,
                       "with %s more work arrives than the machine can do, so waits grow with the "
                       "length of the log",
                       self->labels[i]);
    }
    if (replay->trial_count > TOLD_TRIALS + 1) {
        medea_finding(self->result, "Of the %zu configurations, jobs wait least %s%s.",
                      replay->trial_count, best ? "with " : "", self->labels[best]);
        if (best > 0)
            tell_trial(self, best);
    }
}

static void add_time(const replay_report *self, const char *name, double value, medea_unit unit)
{
    medea_result *result = self->result;
    const size_t index = result->item_count;
    medea_result_value(result, name, medea_real(value), unit);
    if (!self->shows_times && result->item_count > index)
        result->items[index].show = MEDEA_SHOW_NONE;
}

static void add_summary(const replay_report *self)
{
    const medea_job_replay *replay = self->replay;
    const medea_job_trial *trial = &replay->trials[replay->asked];
    medea_result *result = self->result;
    medea_result_value(result, "configuration", medea_string(self->labels[replay->asked]),
                       MEDEA_UNIT_NONE);
    medea_result_value(result, "jobs", medea_integer(trial->all->jobs), MEDEA_UNIT_NONE);
    add_time(self, "mean_wait", trial->all->mean_wait, MEDEA_UNIT_SECONDS);
    add_time(self, "median_wait", trial->all->median_wait, MEDEA_UNIT_SECONDS);
    add_time(self, "p95_wait", trial->all->p95_wait, MEDEA_UNIT_SECONDS);
    add_time(self, "mean_slowdown", trial->all->mean_slowdown, MEDEA_UNIT_NONE);
    medea_result_value(result, "utilisation", medea_real(trial->utilisation), MEDEA_UNIT_SHARE);
    add_time(self, "unchanged_mean_wait", self->base->all->mean_wait, MEDEA_UNIT_SECONDS);
    add_time(self, "logged_mean_wait", replay->logged.mean_wait, MEDEA_UNIT_SECONDS);
}

static void add_configurations(const replay_report *self)
{
    const medea_job_replay *replay = self->replay;
    const medea_job_service *base = self->base->all;
    medea_table *times = medea_result_table(
        self->result, "configurations", "Replayed times",
        self->shows_times ? MEDEA_SHOW_ALL : MEDEA_SHOW_NONE,
        "configuration:text mean_wait:seconds median_wait:seconds p95_wait:seconds "
        "p99_wait:seconds mean_slowdown:real utilisation:share mean_response:seconds jobs:int "
        "policy:text "
        "processors:int load:share");
    medea_table *changes =
        medea_result_table(self->result, "changes", "As multiples of the unchanged replay",
                           self->shows_times ? MEDEA_SHOW_DETAIL : MEDEA_SHOW_ALL,
                           "configuration:text wait_ratio:real low:real high:real p95_ratio:real "
                           "slowdown_ratio:real response_ratio:real utilisation:share");
    for (size_t i = 0; i < replay->trial_count; i++) {
        const medea_job_trial *trial = &replay->trials[i];
        const medea_job_service *own = trial->all;
        MEDEA_ROW(times, medea_string(self->labels[i]), medea_real(own->mean_wait),
                  medea_real(own->median_wait), medea_real(own->p95_wait),
                  medea_real(own->p99_wait), medea_real(own->mean_slowdown),
                  medea_real(trial->utilisation), medea_real(own->mean_wait + own->mean_run),
                  medea_integer(own->jobs), medea_string(policy_keys[trial->policy]),
                  medea_integer(trial->processors), medea_real(replay->load * trial->pace));
        if (i > 0)
            MEDEA_ROW(
                changes, medea_string(self->labels[i]),
                medea_real(ratio_of(own->mean_wait, base->mean_wait)), medea_real(trial->low),
                medea_real(trial->high), medea_real(ratio_of(own->p95_wait, base->p95_wait)),
                medea_real(ratio_of(own->mean_slowdown, base->mean_slowdown)),
                medea_real((own->mean_wait + own->mean_run) / (base->mean_wait + base->mean_run)),
                medea_real(trial->utilisation));
    }
}

static const medea_job_service *services_of(const medea_job_trial *trial, bool by_user)
{
    return by_user ? trial->by_user : trial->by_size;
}

/* Users go by their total wait in the unchanged replay. */
static size_t *order_classes(const replay_report *self, size_t count, bool by_user)
{
    double *totals = medea_pool_take(&self->result->pool, count, sizeof *totals);
    size_t *order = medea_pool_take(&self->result->pool, count, sizeof *order);
    if (!totals || !order)
        return NULL;
    for (size_t i = 0; by_user && i < count; i++)
        totals[i] = self->base->by_user[i].mean_wait * (double)self->base->by_user[i].jobs;
    medea_order_descending(totals, count, order);
    return order;
}

static void add_classes(const replay_report *self, bool by_user, medea_table *changes)
{
    const medea_job_replay *replay = self->replay;
    const medea_job_classes *classes = by_user ? &replay->users : &replay->sizes;
    const size_t *order = order_classes(self, classes->count, by_user);
    medea_table *table = medea_result_table(
        self->result, by_user ? "users" : "sizes",
        by_user ? "Replayed times by user" : "Replayed times by size of job",
        self->shows_times ? MEDEA_SHOW_DETAIL : MEDEA_SHOW_NONE,
        medea_pool_format(&self->result->pool,
                          "%s:text configuration:text jobs:int mean_wait:seconds "
                          "median_wait:seconds p95_wait:seconds mean_slowdown:real "
                          "utilisation:share",
                          by_user ? "user" : "processors"));
    for (size_t i = 0; order && i < classes->count * replay->trial_count; i++) {
        const size_t at = order[i / replay->trial_count], index = i % replay->trial_count;
        const medea_job_trial *trial = &replay->trials[index];
        const medea_job_service *own = &services_of(trial, by_user)[at],
                                *base = &services_of(self->base, by_user)[at];
        if (own->jobs == 0)
            continue;
        MEDEA_ROW(table, medea_string(classes->names[at]), medea_string(self->labels[index]),
                  medea_integer(own->jobs), medea_real(own->mean_wait),
                  medea_real(own->median_wait), medea_real(own->p95_wait),
                  medea_real(own->mean_slowdown),
                  medea_real(own->work / (trial->span * trial->processors)));
        if (index > 0)
            MEDEA_ROW(changes, medea_string(classes->by), medea_string(classes->names[at]),
                      medea_string(self->labels[index]), medea_integer(own->jobs),
                      medea_real(ratio_of(own->mean_wait, base->mean_wait)),
                      medea_real(ratio_of(own->p95_wait, base->p95_wait)),
                      medea_real(ratio_of(own->mean_slowdown, base->mean_slowdown)));
    }
}

static medea_axis wait_axis(const replay_report *self)
{
    return self->shows_times ? (medea_axis){"wait", MEDEA_UNIT_SECONDS, .from_zero = true}
                             : (medea_axis){"wait, as a share of the unchanged replay's",
                                            MEDEA_UNIT_SHARE, .from_zero = true};
}

static double drawn_wait(const replay_report *self, double wait, double unchanged)
{
    return self->shows_times ? wait : ratio_of(wait, unchanged);
}

static void draw_trials(const replay_report *self)
{
    const size_t count = self->replay->trial_count;
    double means[MEDEA_MOST_CONFIGURATIONS + 1], tails[MEDEA_MOST_CONFIGURATIONS + 1];
    for (size_t i = 0; i < count; i++) {
        const medea_job_service *own = self->replay->trials[i].all;
        means[i] = drawn_wait(self, own->mean_wait, self->base->all->mean_wait);
        tails[i] = drawn_wait(self, own->p95_wait, self->base->all->p95_wait);
    }
    medea_figure *figure = medea_result_figure(
        self->result, &(medea_figure){.name = "wait_by_configuration",
                                      .title = "Replayed waits by configuration",
                                      .x = wait_axis(self),
                                      .y = {.categories = self->labels, .category_count = count}});
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_BARS, "mean", 0, .count = count, .y = means});
    medea_figure_add(
        figure, &(medea_layer){MEDEA_MARK_BARS, "95th percentile", 1, .count = count, .y = tails});
}

static void draw_sizes(const replay_report *self)
{
    const medea_job_replay *replay = self->replay;
    const char *names[MOST_SIZES];
    size_t places[MOST_SIZES], count = 0;
    for (size_t i = 0; i < MEDEA_MIN(replay->sizes.count, (size_t)MOST_SIZES); i++) {
        names[count] = replay->sizes.names[i];
        places[count] = i;
        count += self->base->by_size[i].jobs > 0;
    }
    medea_figure *figure = medea_result_figure(
        self->result,
        &(medea_figure){.name = "replayed_wait_by_size",
                        .title = "Replayed mean wait by size of job",
                        .x = wait_axis(self),
                        .y = {"processors", .categories = names, .category_count = count}});
    for (size_t index = !self->shows_times;
         index < MEDEA_MIN(replay->trial_count, (size_t)DRAWN_TRIALS); index++) {
        double means[MOST_SIZES];
        for (size_t i = 0; i < count; i++)
            means[i] = drawn_wait(self, replay->trials[index].by_size[places[i]].mean_wait,
                                  self->base->by_size[places[i]].mean_wait);
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_BARS, self->labels[index], (int)index,
                                                .count = count, .y = means});
    }
}

static void report(replay_report *self)
{
    const medea_job_replay *replay = self->replay;
    medea_result *result = self->result;
    self->base = replay->trials;
    self->shows_times =
        replay->logged.jobs == 0 || medea_waits_are_near(&replay->logged, &replay->replayed);
    for (size_t i = 0; i < replay->trial_count; i++)
        self->labels[i] = label_of(self, &replay->trials[i]);
    medea_warn_of_machine(replay->machine, result);
    if (replay->left_out + self->base->too_wide > 0)
        medea_note(result,
                   "The replay leaves out %s that did not run, lacked a value or needed more than "
                   "the machine.",
                   medea_show_count(replay->left_out + self->base->too_wide, "job"));
    tell_fidelity(self);
    if (replay->has_holds)
        medea_finding(result, "The log's waits count from when a job was eligible to start, as the "
                              "replay has no dependencies.");
    tell_trials(self);
    add_configurations(self);
    medea_table *changes = medea_result_table(
        result, "class_changes", "Changes by size of job and by user", MEDEA_SHOW_DETAIL,
        "by:text class:text configuration:text jobs:int wait_ratio:real p95_ratio:real "
        "slowdown_ratio:real");
    add_classes(self, false, changes);
    add_classes(self, true, changes);
    if (replay->trial_count > 1)
        draw_trials(self);
    if (replay->trial_count > 1 || self->shows_times)
        draw_sizes(self);
}

medea_status medea_jobs_whatif(const medea_dataset *jobs, const medea_job_change *changes,
                               size_t count, uint64_t seed, medea_result *result, medea_error *err)
{
    medea_job_replay replay;
    replay_report self = {&replay, .result = result};
    const medea_status status = medea_job_replay_run(jobs, changes, count, seed, &replay, err);
    if (status == MEDEA_OK) {
        report(&self);
        add_summary(&self);
    }
    medea_pool_release(&replay.pool);
    return status;
}

/* The finding for the first screen: how long jobs wait, and what the trials would gain. */
static void lead(const replay_report *self)
{
    const medea_job_replay *replay = self->replay;
    const medea_job_service *waits = replay->logged.jobs ? &replay->logged : self->base->all;
    const medea_job_trial *larger = &replay->trials[replay->asked];
    medea_pool *pool = &self->result->pool;
    const double share = waits->mean_wait / (waits->mean_wait + waits->mean_run);
    if (!(share >= least_leading_share))
        return;
    const char *remedy =
        larger == self->base || !(larger->all->mean_wait < self->base->all->mean_wait)
            ? NULL
            : medea_pool_format(
                  pool,
                  "In a replay with %s processors in place of %s, the mean wait %s. "
                  "`medea whatif` tries other configurations.",
                  medea_show_number(larger->processors), medea_show_number(self->base->processors),
                  change_in_words(larger->all->mean_wait, self->base->all->mean_wait, pool));
    medea_lead(self->result,
               &(medea_lead_facts){
                   .loss_share = share, .remedy = remedy, .figure = "wait_by_configuration"},
               "%s wait %s on average%s, which is %s of their time until they end. One in twenty "
               "waits over %s.",
               replay->logged.jobs ? "Jobs" : "In a replay, jobs",
               medea_show_seconds(waits->mean_wait),
               replay->has_holds ? " once they are eligible" : "", medea_show_share(share),
               medea_show_seconds(waits->p95_wait));
}

medea_status medea_jobs_prospects(const medea_dataset *jobs, medea_result *result, medea_error *err)
{
    static const medea_job_change usual[] = {{.processors = {1.1, true}},
                                             {.processors = {1.25, true}},
                                             {.exact_limits = true},
                                             {.load = {1.1, true}}};
    medea_job_replay replay;
    replay_report self = {&replay, .result = result};
    const medea_status status =
        medea_job_replay_run(jobs, usual, MEDEA_COUNT(usual), 0, &replay, err);
    if (status == MEDEA_OK) {
        report(&self);
        lead(&self);
    }
    medea_pool_release(&replay.pool);
    return status;
}
