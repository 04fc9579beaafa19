/* Real users react to the machine: they put large jobs off while it is full, or pile more on before
 * a deadline.
 *
 * By `restraint`, a run changes places with one of its length that comes a little later. All times
 * and all jobs stay, so this is tried first. By `patience`, a job is submitted later by that share
 * of what it would wait. That also fits logs whose users submit only when there is room. With a
 * negative one, jobs come faster during a backlog. */
#include "analysis/jobs/scheduler/releases.h"
#include "analysis/jobs/scheduler/schedule.h"
#include "analysis/model/jobs/batch.h"
#include "base/sort.h"
#include "stats/random.h"

enum { REACH = 64 };        /* places by which a run may be put off at a time */
enum { LONGEST_PIECE = 8 }; /* a longer run moves in pieces */

typedef struct {
    medea_job_batch *batch;
    const double *runs, *widths;
    gsl_rng *random;
    uint8_t *lengths;           /* by place: of the piece that starts there, or 0 */
    medea_job_releases running; /* as if no job ever waited */
    double in_use, usual_use;
} reaction;

static double work_at(const reaction *self, size_t place)
{
    double work = 0;
    for (size_t i = place; i < place + self->lengths[place]; i++)
        work += fmax(0, self->runs[self->batch->rows[i]] * self->widths[self->batch->rows[i]]);
    return work;
}

static bool fits(const reaction *self, size_t place)
{
    return self->in_use + self->widths[self->batch->rows[place]] * self->lengths[place] <=
           self->batch->model->processors;
}

/* How much users want the piece at `place` to come now. */
static double appeal(const reaction *self, size_t place)
{
    const bool wants_large = self->batch->model->habits->restraint > 0
                                 ? fits(self, place)
                                 : self->in_use > self->usual_use;
    return wants_large ? work_at(self, place) : -work_at(self, place);
}

static void consider_swap(const reaction *self, size_t place)
{
    const medea_job_batch *batch = self->batch;
    const size_t length = self->lengths[place];
    size_t other =
        place + length + (size_t)(gsl_rng_uniform(self->random) * REACH * (double)length);
    const size_t end = MEDEA_MIN(batch->count, other + REACH);
    while (other < end && self->lengths[other] != length)
        other++;
    if (other >= end || !(appeal(self, other) > appeal(self, place)))
        return;
    for (size_t i = 0; i < length; i++) {
        const uint32_t row = batch->rows[place + i];
        batch->rows[place + i] = batch->rows[other + i];
        batch->rows[other + i] = row;
    }
}

static bool submit(reaction *self, size_t place)
{
    const double now = self->batch->times[place];
    for (medea_job_release first; (first = medea_job_releases_first(&self->running)).time <= now;) {
        medea_job_releases_remove(&self->running, first);
        self->in_use -= first.processors;
    }
    const double tries =
        fabs(self->batch->model->habits->restraint) + gsl_rng_uniform(self->random);
    for (size_t i = 0; self->lengths[place] > 0 && i < (size_t)tries; i++)
        consider_swap(self, place);
    const size_t row = self->batch->rows[place];
    if (!(self->runs[row] > 0 && self->widths[row] > 0))
        return true;
    self->in_use += self->widths[row];
    return medea_job_releases_add(
        &self->running,
        (medea_job_release){now + self->runs[row], self->widths[row], (uint32_t)place});
}

static medea_status swap_runs(medea_job_batch *batch, medea_error *err)
{
    const medea_job_habits *habits = batch->model->habits;
    medea_pool pool = {0};
    medea_random random;
    reaction self = {batch, batch->columns[habits->run_column],
                     batch->columns[habits->width_column],
                     medea_random_start(&random, batch->seed,
                                        medea_batch_stream_number(batch, MEDEA_BATCH_REACTIONS)),
                     .lengths = medea_pool_take(&pool, batch->count, sizeof *self.lengths)};
    bool has_room = self.lengths != NULL;
    for (size_t i = 0, first = 0; has_room && i < batch->count; i++) {
        first = batch->starts_run[i] || self.lengths[first] == LONGEST_PIECE ? i : first;
        self.lengths[first]++;
        self.usual_use += fmax(0, self.runs[i] * self.widths[i]) /
                          (batch->times[batch->count - 1] - batch->times[0]);
    }
    for (size_t place = 0; has_room && place < batch->count; place++)
        has_room = submit(&self, place);
    medea_job_releases_release(&self.running);
    medea_pool_release(&pool);
    return has_room ? MEDEA_OK : medea_fail_memory(err);
}

/* A job that cannot be replayed gets NaN. */
static medea_status find_waits(const medea_job_batch *batch, double *waits, medea_pool *pool,
                               medea_error *err)
{
    const medea_job_habits *habits = batch->model->habits;
    medea_rigid_job *jobs = medea_pool_take(pool, batch->count, sizeof *jobs);
    if (!jobs)
        return medea_fail_memory(err);
    for (size_t i = 0; i < batch->count; i++) {
        const size_t row = batch->rows[i];
        const double limit = habits->limit_column == MEDEA_NO_COLUMN
                                 ? NAN
                                 : batch->columns[habits->limit_column][row];
        if (!medea_job_make(batch->times[i], batch->columns[habits->run_column][row], limit,
                            batch->columns[habits->width_column][row], &jobs[i]))
            jobs[i] = (medea_rigid_job){batch->times[i], .processors = 2 * MEDEA_MOST_PROCESSORS};
    }
    return medea_jobs_schedule(jobs, batch->count, MEDEA_POLICY_EASY,
                               fmin(batch->model->processors, MEDEA_MOST_PROCESSORS), waits, err);
}

/* Jobs stay within the batch's span. Uses up `waits`. */
static bool hold_jobs_back(medea_job_batch *batch, double *waits, medea_pool *pool)
{
    const size_t count = batch->count;
    size_t *order = medea_pool_take(pool, count, sizeof *order);
    const uint32_t *rows = medea_pool_copy(pool, batch->rows, count, sizeof *rows);
    const bool *starts_run = medea_pool_copy(pool, batch->starts_run, count, sizeof *starts_run);
    if (!order || !rows || !starts_run)
        return false;
    double *keys = waits;
    for (size_t i = 0; i < count; i++)
        keys[i] = -fmin(batch->times[i] + batch->model->habits->patience * fmax(waits[i], 0),
                        batch->times[count - 1]);
    medea_order_descending(keys, count, order);
    for (size_t i = 0; i < count; i++) {
        batch->times[i] = -keys[order[i]];
        batch->rows[i] = rows[order[i]];
        batch->starts_run[i] = i == 0 || starts_run[order[i]] || order[i - 1] + 1 != order[i];
    }
    return true;
}

/* Shortens the gaps that fall into a backlog of over the mean wait, and lengthens the others to
 * keep the span. Uses up `waits`. */
static void hurry_jobs(medea_job_batch *batch, double *waits)
{
    const medea_arrivals *arrivals = batch->model->arrivals;
    const double first = medea_arrivals_clock(arrivals, batch->times[0]);
    double mean = 0, backlog_end = -INFINITY, clock = first, passed = 0;
    for (size_t i = 0; i < batch->count; i++)
        mean += fmax(waits[i], 0) / (double)batch->count;
    for (size_t i = 0; i < batch->count; i++) {
        const double time = batch->times[i], next = medea_arrivals_clock(arrivals, time);
        passed += fmax(next - clock, 0) /
                  (backlog_end - time > mean ? 1 - batch->model->habits->patience : 1);
        backlog_end = fmax(backlog_end, time + waits[i]);
        clock = next;
        waits[i] = passed;
    }
    for (size_t i = 0; passed > 0 && i < batch->count; i++)
        batch->times[i] =
            medea_arrivals_time(arrivals, first + waits[i] / passed * (clock - first));
}

medea_status medea_job_batch_react(medea_job_batch *batch, medea_error *err)
{
    const medea_job_habits *habits = batch->model->habits;
    medea_status status = habits->restraint != 0 ? swap_runs(batch, err) : MEDEA_OK;
    if (status != MEDEA_OK || habits->patience == 0)
        return status;
    medea_pool pool = {0};
    double *waits = medea_pool_take(&pool, batch->count, sizeof *waits);
    status = waits ? find_waits(batch, waits, &pool, err) : medea_fail_memory(err);
    if (status == MEDEA_OK && habits->patience < 0)
        hurry_jobs(batch, waits);
    else if (status == MEDEA_OK && !hold_jobs_back(batch, waits, &pool))
        status = medea_fail_memory(err);
    medea_pool_release(&pool);
    return status;
}
