#include "analysis/jobs/replay.h"
#include "base/sort.h"
#include "stats/random.h"
#include <string.h>

/* Backlogs last for days, so an interval resamples weeks; in a long log, runs of weeks. */
enum { LEAST_BLOCKS = 8, MOST_BLOCKS = 64, RESAMPLES = 2000 };
static const double week = 7 * 86400;

/* Real schedulers have priorities, reservations and downtime. Within these bounds they did not
 * matter much: a factor, or a time that a scheduler's own cycle can explain. */
static const double near_factor = 1.5, near_seconds = 60;

typedef struct {
    const medea_table *table;
    medea_job_stream stream;
    medea_rigid_job *jobs; /* as the configuration at hand has them */
    double *job_waits;     /* in that order */
    double *waits, *runs;  /* by row */
    medea_job_outcomes outcomes;
    medea_job_classes all;
    size_t block_count;
    double unchanged_sums[MOST_BLOCKS], unchanged_jobs[MOST_BLOCKS];
    uint64_t seed;
    medea_job_replay *out;
    medea_pool pool;
} replayer;

static bool is_near(double first, double second)
{
    return fmax(first, second) <=
           fmax(near_factor * fmin(first, second), fmin(first, second) + near_seconds);
}

bool medea_waits_are_near(const medea_job_service *logged, const medea_job_service *replayed)
{
    return logged->jobs > 0 && is_near(logged->mean_wait, replayed->mean_wait) &&
           is_near(logged->p95_wait, replayed->p95_wait);
}

/* Fills the waits and run times by row, and the trial's totals. */
static medea_status schedule(replayer *self, medea_job_trial *trial, medea_error *err)
{
    const medea_job_stream *stream = &self->stream;
    const double first = stream->jobs[0].submit;
    for (size_t i = 0; i < stream->count; i++) {
        const medea_rigid_job job = stream->jobs[i];
        self->jobs[i] = (medea_rigid_job){
            trial->pace == 1 ? job.submit : (job.submit - first) / trial->pace,
            job.run / trial->speed, (trial->exact_limits ? job.run : job.estimate) / trial->speed,
            job.processors};
    }
    const medea_status status = medea_jobs_schedule(self->jobs, stream->count, trial->policy,
                                                    trial->processors, self->job_waits, err);
    double work = 0, begin = NAN, end = NAN;
    trial->too_wide = 0;
    for (size_t i = 0; status == MEDEA_OK && i < stream->count; i++) {
        const medea_rigid_job *job = &self->jobs[i];
        const double wait = self->waits[stream->rows[i]] = self->job_waits[i];
        self->runs[stream->rows[i]] = job->run;
        trial->too_wide += isnan(wait) != 0;
        if (isnan(wait))
            continue;
        work += job->run * job->processors;
        begin = fmin(begin, job->submit);
        end = fmax(end, job->submit + wait + job->run);
    }
    trial->span = end - begin;
    trial->utilisation = work / (trial->span * trial->processors);
    if (status == MEDEA_OK && trial->too_wide == stream->count)
        return medea_fail(err, MEDEA_ERR_DATA, "no job of %s fits on %s", self->table->name,
                          medea_show_count(trial->processors, "processor"));
    return status;
}

static void sum_blocks(const replayer *self, double *sums, double *jobs)
{
    const medea_job_stream *stream = &self->stream;
    const double first = stream->jobs[0].submit;
    const double width =
        (stream->jobs[stream->count - 1].submit - first) / (double)self->block_count;
    memset(sums, 0, MOST_BLOCKS * sizeof *sums);
    memset(jobs, 0, MOST_BLOCKS * sizeof *jobs);
    for (size_t i = 0; self->block_count >= LEAST_BLOCKS && i < stream->count; i++) {
        const size_t block =
            MEDEA_MIN((size_t)((stream->jobs[i].submit - first) / width), self->block_count - 1);
        sums[block] += fmax(self->job_waits[i], 0);
        jobs[block] += !isnan(self->job_waits[i]);
    }
}

/* Both replays get the same weeks, so this is how much the ratio depends on which weeks the log
 * happens to hold. */
static void find_interval(const replayer *self, medea_job_trial *trial)
{
    double sums[MOST_BLOCKS], jobs[MOST_BLOCKS], ratios[RESAMPLES];
    medea_random random;
    gsl_rng *generator = medea_random_start(&random, self->seed, 0);
    trial->low = trial->high = NAN;
    if (self->block_count < LEAST_BLOCKS)
        return;
    sum_blocks(self, sums, jobs);
    for (size_t i = 0; i < RESAMPLES; i++) {
        double wait = 0, count = 0, unchanged_wait = 0, unchanged_count = 0;
        for (size_t drawn = 0; drawn < self->block_count; drawn++) {
            const size_t block = gsl_rng_uniform_int(generator, self->block_count);
            wait += sums[block];
            count += jobs[block];
            unchanged_wait += self->unchanged_sums[block];
            unchanged_count += self->unchanged_jobs[block];
        }
        ratios[i] = wait / count / (unchanged_wait / unchanged_count);
        if (!isfinite(ratios[i]))
            return;
    }
    medea_sort(ratios, RESAMPLES);
    trial->low = medea_quantile(ratios, RESAMPLES, 0.025);
    trial->high = medea_quantile(ratios, RESAMPLES, 0.975);
}

static medea_status try_out(replayer *self, medea_job_trial *trial, medea_error *err)
{
    medea_job_replay *out = self->out;
    const medea_status status = schedule(self, trial, err);
    if (status != MEDEA_OK)
        return status;
    trial->all = medea_job_service_by(&self->outcomes, &self->all, &out->pool);
    trial->by_size = medea_job_service_by(&self->outcomes, &out->sizes, &out->pool);
    trial->by_user = medea_job_service_by(&self->outcomes, &out->users, &out->pool);
    return out->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}

/* Sets the replay at hand beside the log, on the jobs that both have a wait for. */
static medea_status check_against_log(replayer *self, medea_job_service *logged,
                                      medea_job_service *replayed, medea_error *err)
{
    medea_pool pool = {0};
    double *waits = medea_job_numbers(self->table, "wait_time", &pool);
    medea_job_outcomes outcomes = self->outcomes;
    outcomes.waits = waits;
    const medea_column *submit = medea_table_find(self->table, "submit_time"),
                       *eligible = medea_table_find(self->table, "eligible_time");
    for (size_t row = 0; waits && row < outcomes.count; row++) {
        const double hold = medea_job_hold(medea_job_number(submit, row),
                                           medea_job_number(eligible, row), waits[row]);
        waits[row] = isnan(self->waits[row]) ? NAN : waits[row] - hold;
        self->out->has_holds |= hold > 0 && !isnan(waits[row]);
    }
    const medea_job_service *first =
        waits ? medea_job_service_by(&outcomes, &self->all, &pool) : NULL;
    for (size_t row = 0; first && row < outcomes.count; row++)
        waits[row] = isnan(waits[row]) ? NAN : self->waits[row];
    const medea_job_service *second =
        first ? medea_job_service_by(&outcomes, &self->all, &pool) : NULL;
    if (second) {
        *logged = *first;
        *replayed = *second;
    }
    medea_pool_release(&pool);
    return second ? MEDEA_OK : medea_fail_memory(err);
}

static medea_status replay_unchanged(replayer *self, medea_error *err)
{
    medea_job_replay *out = self->out;
    medea_job_trial *trial = &out->trials[out->trial_count++];
    *trial = (medea_job_trial){MEDEA_POLICY_EASY, .processors = out->machine.processors,
                               .speed = 1,        .pace = 1,
                               .low = NAN,        .high = NAN};
    medea_job_trial plain = *trial;
    medea_status status = try_out(self, trial, err);
    if (status == MEDEA_OK)
        status = check_against_log(self, &out->logged, &out->replayed, err);
    if (status != MEDEA_OK)
        return status;
    sum_blocks(self, self->unchanged_sums, self->unchanged_jobs);
    if (!(out->logged.mean_wait > out->replayed.mean_wait))
        return MEDEA_OK;

    /* Jobs waited longer than under EASY, so the machine may not backfill. */
    medea_job_service logged, replayed;
    plain.policy = MEDEA_POLICY_FCFS;
    status = schedule(self, &plain, err);
    if (status == MEDEA_OK)
        status = check_against_log(self, &logged, &replayed, err);
    if (status != MEDEA_OK || !medea_waits_are_near(&logged, &replayed) ||
        fabs(replayed.mean_wait - logged.mean_wait) >= logged.mean_wait - out->replayed.mean_wait)
        return status;
    *trial = plain;
    out->replayed = replayed;
    sum_blocks(self, self->unchanged_sums, self->unchanged_jobs);
    return try_out(self, trial, err);
}

static medea_job_trial configure(const medea_job_replay *replay, const medea_job_change *change)
{
    const medea_job_setting size = change->processors, load = change->load;
    const double own = replay->machine.processors;
    return (medea_job_trial){
        change->has_policy ? change->policy : replay->trials[0].policy, change->exact_limits,
        size.value == 0 ? own : fmax(1, round(size.value * (size.is_factor ? own : 1))),
        change->speed > 0 ? change->speed : 1,
        .pace = load.value == 0 ? 1 : load.value / (load.is_factor ? 1 : replay->load)};
}

static bool is_same(const medea_job_trial *a, const medea_job_trial *b)
{
    return a->policy == b->policy && a->exact_limits == b->exact_limits &&
           a->processors == b->processors && a->speed == b->speed && a->pace == b->pace;
}

static medea_status replay_changed(replayer *self, const medea_job_change *change, size_t *index,
                                   medea_error *err)
{
    medea_job_replay *out = self->out;
    medea_job_trial trial = configure(out, change);
    if (!(trial.pace > 0 && isfinite(trial.pace)))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "the jobs of %s all arrive at once, so it has no load to change",
                          self->table->name);
    for (*index = 0; *index < out->trial_count; ++*index)
        if (is_same(&out->trials[*index], &trial))
            return MEDEA_OK;
    const medea_status status = try_out(self, &trial, err);
    if (status == MEDEA_OK) {
        find_interval(self, &trial);
        out->trials[out->trial_count++] = trial;
    }
    return status;
}

static medea_status prepare(replayer *self, const medea_dataset *data, medea_error *err)
{
    medea_job_replay *out = self->out;
    medea_pool *pool = &self->pool;
    const size_t rows = self->table->row_count;
    const medea_job_stream *stream = &self->stream;
    self->stream = medea_job_stream_of(self->table, pool);
    self->jobs = medea_pool_take(pool, stream->count, sizeof *self->jobs);
    self->job_waits = medea_pool_take(pool, stream->count, sizeof *self->job_waits);
    self->waits = medea_pool_take(pool, rows, sizeof *self->waits);
    self->runs = medea_pool_take(pool, rows, sizeof *self->runs);
    self->outcomes = (medea_job_outcomes){self->waits, self->runs,
                                          medea_job_numbers(self->table, "processors", pool), rows};
    self->all = medea_job_classes_by(self->table, "all", pool);
    out->machine = medea_job_machine_of(data, stream, pool);
    out->sizes = medea_job_classes_by(self->table, "processors", &out->pool);
    out->users = medea_job_classes_by(self->table, "user", &out->pool);
    if (pool->failed || out->pool.failed)
        return medea_fail_memory(err);
    if (stream->count == 0)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "no job of %s has a submit time, a run time above 0 and processors",
                          self->table->name);
    for (size_t row = 0; row < rows; row++)
        self->waits[row] = NAN;
    out->left_out = rows - stream->count;
    out->load = medea_job_stream_demand(stream) / out->machine.processors;
    self->block_count = (size_t)fmin(
        (stream->jobs[stream->count - 1].submit - stream->jobs[0].submit) / week, MOST_BLOCKS);
    return MEDEA_OK;
}

medea_status medea_job_replay_run(const medea_dataset *jobs, const medea_job_change *changes,
                                  size_t count, uint64_t seed, medea_job_replay *out,
                                  medea_error *err)
{
    *out = (medea_job_replay){0};
    replayer self = {jobs->table, .seed = seed, .out = out};
    medea_status status = prepare(&self, jobs, err);
    if (status == MEDEA_OK)
        status = replay_unchanged(&self, err);
    for (size_t i = 0, index; status == MEDEA_OK && i < MEDEA_MIN(count, MEDEA_MOST_CONFIGURATIONS);
         i++)
        status = replay_changed(&self, &changes[i], i == 0 ? &out->asked : &index, err);
    medea_pool_release(&self.pool);
    return status;
}
