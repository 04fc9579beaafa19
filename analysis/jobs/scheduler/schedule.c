#include "analysis/jobs/scheduler/schedule.h"
#include "analysis/jobs/scheduler/queue.h"
#include "analysis/jobs/scheduler/releases.h"
#include "base/progress.h"
#include <math.h>

enum { INSTANTS_PER_REPORT = 1 << 18 };

typedef struct {
    const medea_rigid_job *jobs;
    double *waits; /* a running job's holds its start */
    medea_job_policy policy;
    double machine, idle, now;
    medea_job_queue *queue;
    medea_job_releases ends, estimated_ends; /* the latter only under EASY */
    bool failed;                             /* memory ran out */
} scheduler;

bool medea_job_make(double submit, double run, double limit, double processors,
                    medea_rigid_job *out)
{
    if (!(fabs(submit) <= MEDEA_LATEST_JOB_TIME && run > 0 && run <= MEDEA_LATEST_JOB_TIME &&
          processors > 0 && processors <= MEDEA_MOST_PROCESSORS))
        return false;
    *out = (medea_rigid_job){submit, run, fmin(fmax(run, limit), MEDEA_LATEST_JOB_TIME),
                             ceil(processors)};
    return true;
}

static void start(scheduler *self, uint32_t index)
{
    const medea_rigid_job *job = &self->jobs[index];
    self->waits[index] = self->now;
    self->idle -= job->processors;
    self->failed |= !medea_job_releases_add(
        &self->ends, (medea_job_release){self->now + job->run, job->processors, index});
    if (self->policy == MEDEA_POLICY_EASY)
        self->failed |= !medea_job_releases_add(
            &self->estimated_ends,
            (medea_job_release){self->now + job->estimate, job->processors, index});
}

static void end(scheduler *self, medea_job_release release)
{
    const medea_rigid_job *job = &self->jobs[release.job];
    medea_job_releases_remove(&self->ends, release);
    release.time = self->waits[release.job] + job->estimate;
    if (self->policy == MEDEA_POLICY_EASY)
        medea_job_releases_remove(&self->estimated_ends, release);
    self->waits[release.job] -= job->submit;
    self->idle += job->processors;
}

/* The hole only shrinks, so a job that was passed over would not fit later in the same pass. */
static void backfill(scheduler *self, double needed)
{
    const double reserved = medea_job_releases_time_for(&self->estimated_ends, needed - self->idle);
    medea_job_hole hole = {self->now, reserved, self->idle,
                           self->idle + medea_job_releases_by(&self->estimated_ends, reserved) -
                               needed};
    for (uint32_t job; (job = medea_job_queue_take(self->queue, &hole)) != MEDEA_NONE;) {
        start(self, job);
        hole.idle = self->idle;
        if (self->now + self->jobs[job].estimate > reserved)
            hole.extra -= self->jobs[job].processors;
    }
}

static void start_jobs(scheduler *self)
{
    uint32_t head;
    while ((head = medea_job_queue_head(self->queue)) != MEDEA_NONE &&
           self->jobs[head].processors <= self->idle)
        start(self, medea_job_queue_take(
                        self->queue, &(medea_job_hole){.idle = self->idle, .extra = self->idle}));
    if (head != MEDEA_NONE && self->policy == MEDEA_POLICY_EASY && self->idle > 0 && !self->failed)
        backfill(self, self->jobs[head].processors);
}

static void arrive(scheduler *self, uint32_t job)
{
    const double processors = self->jobs[job].processors;
    if (processors > self->machine)
        self->waits[job] = NAN;
    else if (processors <= self->idle && medea_job_queue_head(self->queue) == MEDEA_NONE)
        start(self, job);
    else
        self->failed |= !medea_job_queue_add(self->queue, job);
}

static medea_status run_all(scheduler *self, size_t count, medea_error *err)
{
    medea_status status = MEDEA_OK;
    for (size_t next = 0, instants = 1; status == MEDEA_OK && !self->failed; instants++) {
        medea_job_release first = medea_job_releases_first(&self->ends);
        self->now = next < count ? MEDEA_MIN(first.time, self->jobs[next].submit) : first.time;
        if (isinf(self->now))
            return MEDEA_OK;
        for (; first.time == self->now; first = medea_job_releases_first(&self->ends))
            end(self, first);
        for (; next < count && self->jobs[next].submit == self->now; next++)
            arrive(self, (uint32_t)next);
        start_jobs(self);
        if (instants % INSTANTS_PER_REPORT == 0)
            status = medea_progress("replaying jobs", (double)next / (double)count, err);
    }
    return self->failed ? medea_fail_memory(err) : status;
}

medea_status medea_jobs_schedule(const medea_rigid_job *jobs, size_t count, medea_job_policy policy,
                                 double processors, double *waits, medea_error *err)
{
    if (count >= MEDEA_NONE)
        return medea_fail(err, MEDEA_ERR_DATA, "a replay takes fewer than %u jobs", MEDEA_NONE);
    scheduler self = {jobs, .policy = policy, .machine = processors, .idle = processors,
                      .queue = medea_job_queue_create(jobs, count)};
    self.waits = waits;
    const medea_status status = self.queue ? run_all(&self, count, err) : medea_fail_memory(err);
    medea_job_queue_destroy(self.queue);
    medea_job_releases_release(&self.ends);
    medea_job_releases_release(&self.estimated_ends);
    return status;
}
