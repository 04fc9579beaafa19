/* Marginals and a copula get two things slightly wrong that a scheduler feels strongly: the total
 * work, and how a job's limit goes with its run time. */
#include "analysis/model/parts/habits.h"
#include "base/sort.h"

enum { PAIRS_TRIED = 128, ROWS_PER_REPLACED = 250, FEW_REPLACED = 4 };

/* A load that is off by this share moves the mean wait by a percent or two. */
static const double work_tolerance = 0.002;

typedef struct {
    const medea_model *model;
    const medea_job_habits *habits;
    double *const *columns;
    double *runs, *widths, *limits;
    gsl_rng *random;
    double *keys;
    size_t *order;
    size_t stock[MEDEA_MOST_LIMITS]; /* how many of each limit are drawn and not yet given */
} mender;

static double work_of(const mender *self, size_t row)
{
    return fmax(0, self->runs[row] * self->widths[row]);
}

static double mean_work(const medea_model *model)
{
    double work = 0, jobs = 0;
    for (size_t i = 0; i < model->habits->period_count; i++) {
        work += model->habits->periods[i].work;
        for (size_t k = 0; k < model->cluster_count; k++)
            jobs += model->habits->periods[i].jobs[k];
    }
    return work / jobs;
}

/* A few large jobs make much of the work, so it is enough to replace a few rows by others of their
 * cluster. */
static void match_work(const mender *self, const size_t *starts)
{
    const size_t count = starts[self->model->cluster_count];
    const double wanted = mean_work(self->model) * (double)count;
    double lacking = wanted;
    for (size_t row = 0; row < count; row++)
        lacking -= work_of(self, row);
    for (size_t left = FEW_REPLACED + count / ROWS_PER_REPLACED;
         left > 0 && count > 0 && fabs(lacking) > work_tolerance * wanted; left--) {
        size_t from = 0, to = 0;
        double gain = 0;
        for (size_t tried = 0; tried < PAIRS_TRIED; tried++) {
            size_t first = gsl_rng_uniform_int(self->random, count), k = 0;
            while (starts[k + 1] <= first)
                k++;
            const size_t second =
                starts[k] + gsl_rng_uniform_int(self->random, starts[k + 1] - starts[k]);
            const double change = work_of(self, first) - work_of(self, second);
            if (fabs(lacking - change) < fabs(lacking - gain)) {
                gain = change;
                from = first;
                to = second;
            }
        }
        for (size_t c = 0; c < self->model->column_count; c++)
            self->columns[c][to] = self->columns[c][from];
        lacking -= gain;
    }
}

static size_t nearest_limit(const medea_job_habits *habits, double limit)
{
    const size_t above = medea_count_below(habits->limits, habits->limit_count, limit);
    return above == habits->limit_count ||
                   (above > 0 && limit * limit < habits->limits[above - 1] * habits->limits[above])
               ? above - 1
               : above;
}

/* One past the longest limit in stock that a job of this run time has reached; 0 if none. */
static size_t reached_limit(const mender *self, double run)
{
    size_t past = medea_count_up_to(self->habits->limits, self->habits->limit_count, run);
    while (past > 0 && self->stock[past - 1] == 0)
        past--;
    return past;
}

/* Gives a limit that they reach to those `wanted` jobs that need the least change for it, and sets
 * their keys to NaN. */
static void stop_jobs(mender *self, size_t first, size_t count, size_t wanted)
{
    const medea_job_habits *habits = self->habits;
    const double step = self->model->columns[habits->run_column].step;
    for (size_t i = 0; i < count; i++) {
        const double run = self->runs[first + i], own = self->limits[first + i];
        const size_t past = own > 0 ? reached_limit(self, run) : 0;
        const double limit = past ? habits->limits[past - 1] : NAN;
        self->keys[i] = -(run - limit) / (habits->overrun + 1) - fabs(log(own / limit));
    }
    medea_order_descending(self->keys, count, self->order);
    for (size_t i = 0; i < count; i++) {
        const size_t row = first + self->order[i];
        const bool is_candidate = wanted > 0 && !isnan(self->keys[self->order[i]]);
        const size_t stocked = is_candidate ? reached_limit(self, self->runs[row]) : 0;
        self->keys[self->order[i]] = stocked || !(self->limits[row] > 0) ? NAN : self->runs[row];
        if (!stocked)
            continue;
        wanted--;
        self->stock[stocked - 1]--;
        const double limit = self->limits[row] = habits->limits[stocked - 1];
        if (self->runs[row] > limit + habits->overrun)
            self->runs[row] =
                fmax(limit,
                     medea_round_to(limit + habits->overrun * gsl_rng_uniform(self->random), step));
    }
}

/* The limit in stock that is nearest to the job's own and above its run time. */
static double take_limit(mender *self, double own, double run)
{
    const medea_job_habits *habits = self->habits;
    const size_t count = habits->limit_count, least = medea_count_up_to(habits->limits, count, run);
    const size_t wish = MEDEA_MAX(least, nearest_limit(habits, own));
    if (least == count)
        return MEDEA_HOUR_SECONDS * (floor(run / MEDEA_HOUR_SECONDS) + 1);
    for (size_t away = 0; away < count - least; away++) {
        const size_t at =
            wish >= least + away && self->stock[wish - away] ? wish - away : wish + away;
        if (at < count && self->stock[at] > 0) {
            self->stock[at]--;
            return habits->limits[at];
        }
    }
    return habits->limits[wish];
}

/* Deals the drawn limits out again, so that their distribution stays. The longest jobs choose
 * first, as they have the least choice. */
static void deal_limits(mender *self, size_t first, size_t count, double reached)
{
    double limited = 0;
    for (size_t i = 0; i < MEDEA_MOST_LIMITS; i++)
        self->stock[i] = 0;
    for (size_t row = first; row < first + count; row++) {
        if (self->limits[row] > 0) {
            self->stock[nearest_limit(self->habits, self->limits[row])]++;
            limited++;
        }
    }
    stop_jobs(self, first, count, (size_t)(reached * limited + gsl_rng_uniform(self->random)));
    medea_order_descending(self->keys, count, self->order);
    for (size_t i = 0; i < count && !isnan(self->keys[self->order[i]]); i++) {
        const size_t row = first + self->order[i];
        self->limits[row] = take_limit(self, self->limits[row], self->runs[row]);
    }
}

/* Where limits are arbitrary, the jobs that come nearest to theirs reach them. */
static void bend_limits(const mender *self, size_t first, size_t count, double reached)
{
    const double step = self->model->columns[self->habits->limit_column].step;
    double limited = 0;
    for (size_t i = 0; i < count; i++) {
        const double limit = self->limits[first + i];
        self->keys[i] = limit > 0 ? self->runs[first + i] / limit : NAN;
        limited += limit > 0;
    }
    medea_order_descending(self->keys, count, self->order);
    for (size_t i = 0; i < count && !isnan(self->keys[self->order[i]]); i++) {
        const size_t row = first + self->order[i];
        const double run = self->runs[row], limit = self->limits[row];
        if ((double)i + 0.5 < reached * limited && run > 0)
            self->limits[row] = fmax(fmin(limit, run), run - self->habits->overrun);
        else if (limit <= run)
            self->limits[row] =
                step > 0 ? medea_round_to(run + step, step) : nextafter(run, INFINITY);
    }
}

medea_status medea_habits_mend(const medea_model *model, double *const *columns,
                               const size_t *starts, gsl_rng *random, medea_error *err)
{
    const medea_job_habits *habits = model->habits;
    const size_t count = starts[model->cluster_count];
    mender self = {model,
                   habits,
                   columns,
                   columns[habits->run_column],
                   columns[habits->width_column],
                   .random = random};
    match_work(&self, starts);
    if (habits->limit_column == MEDEA_NO_COLUMN)
        return MEDEA_OK;
    medea_pool pool = {0};
    self.limits = columns[habits->limit_column];
    self.keys = medea_pool_take(&pool, count, sizeof *self.keys);
    self.order = medea_pool_take(&pool, count, sizeof *self.order);
    const bool has_room = self.keys && self.order;
    for (size_t k = 0; has_room && k < model->cluster_count; k++) {
        if (habits->limit_count > 0)
            deal_limits(&self, starts[k], starts[k + 1] - starts[k], habits->clusters[k].reached);
        else
            bend_limits(&self, starts[k], starts[k + 1] - starts[k], habits->clusters[k].reached);
    }
    medea_pool_release(&pool);
    return has_room ? MEDEA_OK : medea_fail_memory(err);
}
