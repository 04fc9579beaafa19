/* Who wastes the machine, for people. */
#include "analysis/jobs/jobs.h"
#include "analysis/jobs/waste.h"
#include "base/sort.h"

enum { MOST_BARS = 12 };

static const double hour = 3600, gib_hour = 3600.0 * (1 << 30), kilowatt_hour = 3.6e6;

/* Waste below this share of the allocated time is no news for the first screen. */
static const double least_leading_share = 0.02;

typedef struct {
    medea_job_waste all;
    const medea_job_waste *users;
    size_t user_count;
    medea_result *result;
} waste_report;

static void add_table(const char *name, const char *by, const medea_job_waste *wastes, size_t count,
                      medea_table_show show, medea_result *result)
{
    medea_table *table = medea_result_table(
        result, name, medea_pool_format(&result->pool, "Waste by %s", by), show,
        medea_pool_format(&result->pool,
                          "%s:text jobs:int allocated_time:seconds unused_cpu_time:seconds "
                          "cpu_efficiency:share failed_time:seconds timeout_time:seconds "
                          "gpu_time:seconds unused_memory_gib_hours:real memory_efficiency:share "
                          "energy:real cancelled_time:seconds lost_gpu_time:seconds "
                          "lost_energy:real",
                          by));
    for (const medea_job_waste *waste = wastes; waste < wastes + count; waste++) {
        const double *of = waste->of;
        MEDEA_ROW(table, medea_string(waste->name), medea_integer(of[MEDEA_WASTE_JOBS]),
                  medea_real(of[MEDEA_WASTE_ALLOCATED]), medea_real(of[MEDEA_WASTE_UNUSED]),
                  medea_real(1 - of[MEDEA_WASTE_UNUSED] / of[MEDEA_WASTE_MEASURED]),
                  medea_real(of[MEDEA_WASTE_FAILED]), medea_real(of[MEDEA_WASTE_TIMED_OUT]),
                  medea_real(of[MEDEA_WASTE_GPU_TIME]),
                  medea_real(of[MEDEA_WASTE_UNUSED_MEMORY] / gib_hour),
                  medea_real(1 - of[MEDEA_WASTE_UNUSED_MEMORY] / of[MEDEA_WASTE_MEMORY]),
                  medea_real(of[MEDEA_WASTE_ENERGY]), medea_real(of[MEDEA_WASTE_CANCELLED]),
                  medea_real(of[MEDEA_WASTE_LOST_GPU_TIME]),
                  medea_real(of[MEDEA_WASTE_LOST_ENERGY]));
    }
}

/* The sum of two kinds, or of one if both are the same. */
static double amount(const medea_job_waste *waste, medea_waste_kind first, medea_waste_kind second)
{
    return waste->of[first] + (first == second ? 0 : waste->of[second]);
}

/* "user 17 (23% of it)"; NULL if there is no one to single out. */
static const char *worst_user(const waste_report *self, medea_waste_kind first,
                              medea_waste_kind second)
{
    const medea_job_waste *worst = NULL;
    for (const medea_job_waste *user = self->users; user < self->users + self->user_count; user++)
        if (user->name && amount(user, first, second) > (worst ? amount(worst, first, second) : 0))
            worst = user;
    return !worst || self->user_count < 2
               ? NULL
               : medea_pool_format(&self->result->pool, "user %s (%s of it)", worst->name,
                                   medea_show_share(amount(worst, first, second) /
                                                    amount(&self->all, first, second)));
}

static const char *led_by(const waste_report *self, medea_waste_kind kind)
{
    const char *user = worst_user(self, kind, kind);
    return user ? medea_pool_format(&self->result->pool, ", most by %s", user) : "";
}

static void tell_loss(const waste_report *self, medea_lead_facts facts, const char *sentence)
{
    facts.figure = "waste_by_user";
    if (facts.loss_share >= least_leading_share)
        medea_lead(self->result, &facts, "%s", sentence);
    else
        medea_finding(self->result, "%s", sentence);
}

static void tell_unused(const waste_report *self)
{
    const double *of = self->all.of, unused = of[MEDEA_WASTE_UNUSED];
    medea_result *result = self->result;
    if (!(of[MEDEA_WASTE_MEASURED] > 0)) {
        medea_finding(result, "The log gives no CPU times, so how busy jobs kept their processors "
                              "is unknown.");
        return;
    }
    const double covered = of[MEDEA_WASTE_MEASURED] / of[MEDEA_WASTE_ALLOCATED];
    tell_loss(self,
              (medea_lead_facts){
                  .loss_share = unused / of[MEDEA_WASTE_ALLOCATED],
                  .place = worst_user(self, MEDEA_WASTE_UNUSED, MEDEA_WASTE_UNUSED),
                  .remedy = "Ask the users who leave most unused to request fewer processors."},
              medea_pool_format(&result->pool,
                                "Jobs left %s of the processor time that they held unused: %s "
                                "processor hours.",
                                medea_show_share(unused / of[MEDEA_WASTE_ALLOCATED]),
                                medea_show_roughly(unused / hour)));
    if (covered < 0.995)
        medea_finding(result,
                      "CPU time is known for %s of the allocated time, so more may be unused.",
                      medea_show_share(covered));
}

static void tell_lost(const waste_report *self)
{
    const double *of = self->all.of, allocated = of[MEDEA_WASTE_ALLOCATED];
    const double lost = medea_waste_lost(&self->all);
    if (!(lost > 0))
        return;
    const char *endings =
        of[MEDEA_WASTE_FAILED] == 0 ? "timed out"
        : of[MEDEA_WASTE_TIMED_OUT] == 0
            ? "failed"
            : medea_pool_format(&self->result->pool, "failed (%s) or timed out (%s)",
                                medea_show_share(of[MEDEA_WASTE_FAILED] / allocated),
                                medea_show_share(of[MEDEA_WASTE_TIMED_OUT] / allocated));
    tell_loss(
        self,
        (medea_lead_facts){
            .loss_share = lost / allocated,
            .place = worst_user(self, MEDEA_WASTE_FAILED, MEDEA_WASTE_TIMED_OUT),
            .remedy = of[MEDEA_WASTE_TIMED_OUT] > of[MEDEA_WASTE_FAILED]
                          ? "Check that the jobs that reach their limit write checkpoints; if not, "
                            "they need longer limits."
                          : "Find out why these jobs fail; a short test run shows most faults."},
        medea_pool_format(
            &self->result->pool,
            "Jobs that %s held %s of the allocated processor time: %s processor hours.", endings,
            medea_show_share(lost / allocated), medea_show_roughly(lost / hour)));
}

static const char *lost_part(const waste_report *self, medea_waste_kind lost, medea_waste_kind all)
{
    const double share = self->all.of[lost] / self->all.of[all];
    return share > 0 ? medea_pool_format(&self->result->pool,
                                         " Failed and timed-out jobs took %s of that.",
                                         medea_show_share(share))
                     : "";
}

static void tell_resources(const waste_report *self)
{
    const double *of = self->all.of;
    medea_result *result = self->result;
    if (of[MEDEA_WASTE_MEMORY] > 0)
        medea_finding(result, "Jobs never used %s of the memory that they asked for%s.",
                      medea_show_share(of[MEDEA_WASTE_UNUSED_MEMORY] / of[MEDEA_WASTE_MEMORY]),
                      led_by(self, MEDEA_WASTE_UNUSED_MEMORY));
    if (of[MEDEA_WASTE_GPU_TIME] > 0)
        medea_finding(result, "Jobs held %s GPU hours%s.%s",
                      medea_show_roughly(of[MEDEA_WASTE_GPU_TIME] / hour),
                      led_by(self, MEDEA_WASTE_GPU_TIME),
                      lost_part(self, MEDEA_WASTE_LOST_GPU_TIME, MEDEA_WASTE_GPU_TIME));
    if (of[MEDEA_WASTE_ENERGY] > 0)
        medea_finding(result, "Jobs used %s kWh%s.%s",
                      medea_show_roughly(of[MEDEA_WASTE_ENERGY] / kilowatt_hour),
                      led_by(self, MEDEA_WASTE_ENERGY),
                      lost_part(self, MEDEA_WASTE_LOST_ENERGY, MEDEA_WASTE_ENERGY));
}

static void add_summary(const medea_job_waste *all, medea_result *result)
{
    static const struct {
        const char *name;
        medea_waste_kind kind;
        medea_unit unit;
    } values[] = {{"allocated_time", MEDEA_WASTE_ALLOCATED, MEDEA_UNIT_SECONDS},
                  {"unused_cpu_time", MEDEA_WASTE_UNUSED, MEDEA_UNIT_SECONDS},
                  {"failed_time", MEDEA_WASTE_FAILED, MEDEA_UNIT_SECONDS},
                  {"timeout_time", MEDEA_WASTE_TIMED_OUT, MEDEA_UNIT_SECONDS},
                  {"gpu_time", MEDEA_WASTE_GPU_TIME, MEDEA_UNIT_SECONDS},
                  {"energy", MEDEA_WASTE_ENERGY, MEDEA_UNIT_NONE}};
    for (size_t i = 0; i < MEDEA_COUNT(values); i++)
        if (!isnan(all->of[values[i].kind]))
            medea_result_value(result, values[i].name, medea_real(all->of[values[i].kind]),
                               values[i].unit);
}

enum { BAR_LOST, BAR_UNUSED, BAR_USED, BAR_PARTS };

/* Parts that do not overlap: all the time of a job that failed counts as lost. */
static void divide(const medea_job_waste *waste, double *parts)
{
    const double *of = waste->of;
    parts[BAR_LOST] = fmax(medea_waste_lost(waste), 0);
    parts[BAR_UNUSED] = fmax(of[MEDEA_WASTE_UNUSED], 0) - fmax(of[MEDEA_WASTE_UNUSED_IN_LOST], 0);
    parts[BAR_USED] = fmax(0, of[MEDEA_WASTE_ALLOCATED] - parts[BAR_LOST] - parts[BAR_UNUSED]);
}

static void draw(const waste_report *self)
{
    medea_result *result = self->result;
    double *wasted = medea_pool_take(&result->pool, self->user_count, sizeof *wasted);
    size_t *order = medea_pool_take(&result->pool, self->user_count, sizeof *order);
    double parts[BAR_PARTS], bars[BAR_PARTS][MOST_BARS];
    const char *names[MOST_BARS];
    if (!wasted || !order)
        return;
    for (size_t i = 0; i < self->user_count; i++) {
        divide(&self->users[i], parts);
        wasted[i] = parts[BAR_LOST] + parts[BAR_UNUSED];
    }
    medea_order_descending(wasted, self->user_count, order);
    const size_t count = MEDEA_MIN(self->user_count, (size_t)MOST_BARS);
    for (size_t i = 0; i < count; i++) {
        names[i] = self->users[order[i]].name ? self->users[order[i]].name : "(unknown)";
        divide(&self->users[order[i]], parts);
        for (size_t part = 0; part < BAR_PARTS; part++)
            bars[part][i] = parts[part] / hour;
    }
    divide(&self->all, parts);
    if (!(parts[BAR_LOST] + parts[BAR_UNUSED] > 0))
        return;
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){.name = "waste_by_user",
                        .title = "The users who waste most processor time",
                        .caption = "Each bar is all that a user's jobs held. The whole of a "
                                   "job that failed or timed out counts as such.",
                        .x = {"processor hours", .from_zero = true},
                        .y = {"user", .categories = names, .category_count = count},
                        .leads = true});
    static const medea_layer layers[BAR_PARTS] = {
        [BAR_LOST] = {MEDEA_MARK_STACKED_BARS, "failed or timed out", .colour = 1},
        [BAR_UNUSED] = {MEDEA_MARK_STACKED_BARS, "held but unused", .colour = 0},
        [BAR_USED] = {MEDEA_MARK_STACKED_BARS, "the rest", .colour = MEDEA_COLOUR_LIGHT}};
    for (size_t part = 0; part < BAR_PARTS; part++) {
        medea_layer layer = layers[part];
        layer.count = count;
        layer.y = bars[part];
        if (parts[part] > 0)
            medea_figure_add(figure, &layer);
    }
}

static void add_other_table(const medea_dataset *jobs, const char *by, medea_pool *pool,
                            medea_result *result)
{
    size_t count;
    const medea_job_waste *wastes = medea_job_waste_by(jobs, by, pool, &count);
    if (count > 1 || (count == 1 && wastes->name))
        add_table(medea_pool_format(pool, "waste_by_%s", by), by, wastes, count, MEDEA_SHOW_DETAIL,
                  result);
}

medea_status medea_jobs_waste(const medea_dataset *jobs, medea_result *result, medea_error *err)
{
    medea_pool pool = {0};
    size_t count;
    const medea_job_waste *all = medea_job_waste_by(jobs, "all", &pool, &count);
    waste_report self = {.result = result};
    self.users = medea_job_waste_by(jobs, "user", &pool, &self.user_count);
    if (count > 0 && self.users) {
        self.all = *all;
        tell_lost(&self);
        tell_unused(&self);
        tell_resources(&self);
        add_summary(all, result);
        add_table("waste", "user", self.users, self.user_count, MEDEA_SHOW_HEAD, result);
        add_other_table(jobs, "account", &pool, result);
        add_other_table(jobs, "partition", &pool, result);
        draw(&self);
        medea_note(result,
                   "Times are summed over a job's processors or GPUs. Energy is in joules.");
    }
    const medea_status status =
        pool.failed ? medea_fail_memory(err)
        : count == 0
            ? medea_fail(err, MEDEA_ERR_DATA, "no job of %s has a run time", jobs->table->name)
            : MEDEA_OK;
    medea_pool_release(&pool);
    return status;
}
