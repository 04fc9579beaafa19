/* The scheduler against a slow plain one, which scans every job at every instant. */
#include "analysis/jobs/scheduler/schedule.h"
#include "check.h"

enum { MOST_JOBS = 300 };

typedef struct {
    const medea_rigid_job *jobs;
    size_t count;
    double machine, now, starts[MOST_JOBS];
} plain_scheduler;

/* The processors that are idle at `time`, by run times or by estimates. */
static double idle_at(const plain_scheduler *self, double time, bool by_estimate)
{
    double idle = self->machine;
    for (size_t i = 0; i < self->count; i++) {
        const medea_rigid_job *job = &self->jobs[i];
        if (self->starts[i] + job->run > self->now &&
            self->starts[i] + (by_estimate ? job->estimate : job->run) > time)
            idle -= job->processors;
    }
    return idle;
}

static double reservation(const plain_scheduler *self, double needed)
{
    double earliest = INFINITY;
    for (size_t i = 0; i < self->count; i++) {
        const double end = self->starts[i] + self->jobs[i].estimate;
        if (end > self->now && end < earliest && idle_at(self, end, true) >= needed)
            earliest = end;
    }
    return earliest;
}

static void start_plainly(plain_scheduler *self, medea_job_policy policy)
{
    double reserved = NAN, extra = 0, idle = idle_at(self, self->now, false);
    for (size_t i = 0; i < self->count && self->jobs[i].submit <= self->now; i++) {
        const medea_rigid_job *job = &self->jobs[i];
        if (!isnan(self->starts[i]) || job->processors > self->machine)
            continue;
        const bool is_head = isnan(reserved), is_short = self->now + job->estimate <= reserved;
        if (job->processors <= idle && (is_head || is_short || job->processors <= extra)) {
            self->starts[i] = self->now;
            idle -= job->processors;
            extra -= is_head || is_short ? 0 : job->processors;
        } else if (policy == MEDEA_POLICY_FCFS) {
            return;
        } else if (is_head) {
            reserved = reservation(self, job->processors);
            extra = idle_at(self, reserved, true) - job->processors;
        }
    }
}

static void schedule_plainly(plain_scheduler *self, medea_job_policy policy)
{
    for (size_t i = 0; i < self->count; i++)
        self->starts[i] = NAN;
    for (self->now = self->jobs[0].submit; isfinite(self->now);) {
        start_plainly(self, policy);
        double next = INFINITY;
        for (size_t i = 0; i < self->count; i++) {
            const double submit = self->jobs[i].submit, end = self->starts[i] + self->jobs[i].run;
            next = fmin(next, submit > self->now ? submit : end > self->now ? end : INFINITY);
        }
        self->now = next;
    }
}

/* Small whole times make many ties; every third log has fractions instead. */
static void it_agrees_with_the_plain_scheduler(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < 120; round++) {
        uint64_t seed = round + 1;
        medea_rigid_job jobs[MOST_JOBS];
        double waits[MOST_JOBS], time = 0;
        const double machine = 1 + floor(40 * test_uniform(&seed));
        const double gap = 25 * test_uniform(&seed), grain = round % 3 ? 1 : 0.1;
        for (size_t i = 0; i < MOST_JOBS; i++) {
            const double run = grain * ceil(30 * test_uniform(&seed) / grain);
            time += grain * floor(gap * test_uniform(&seed) / grain);
            assert_true(medea_job_make(time, run, ceil(60 * test_uniform(&seed)),
                                       (machine + 2) * pow(test_uniform(&seed), 3) + 1e-9,
                                       &jobs[i]));
        }
        const medea_job_policy policy = round % 4 ? MEDEA_POLICY_EASY : MEDEA_POLICY_FCFS;
        plain_scheduler plain = {jobs, MOST_JOBS, .machine = machine};
        schedule_plainly(&plain, policy);
        assert_ok(medea_jobs_schedule(jobs, MOST_JOBS, policy, machine, waits, &test_error));
        for (size_t i = 0; i < MOST_JOBS; i++)
            if (jobs[i].processors > machine)
                assert_true(isnan(waits[i]));
            else
                assert_near(waits[i], plain.starts[i] - jobs[i].submit, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_agrees_with_the_plain_scheduler)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
