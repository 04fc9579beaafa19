/* A batch scheduler for one pool of like processors.
 *
 * At each instant jobs end, then jobs arrive, then the head of the queue starts for as long as it
 * fits. Under EASY a head that does not fit gets a reservation, at the earliest time that the
 * estimates of the running jobs allow, and later jobs start if they do not delay it. */
#ifndef MEDEA_ANALYSIS_JOBS_SCHEDULER_SCHEDULE_H
#define MEDEA_ANALYSIS_JOBS_SCHEDULER_SCHEDULE_H
#include "base/fail.h"
#include "base/map.h"

typedef enum { MEDEA_POLICY_EASY, MEDEA_POLICY_FCFS, MEDEA_POLICY_COUNT } medea_job_policy;

/* Far above real values, and low enough for exact sums of processors and finite sums of times. */
#define MEDEA_MOST_PROCESSORS 1e9
#define MEDEA_LATEST_JOB_TIME 1e15

/** A job that holds a fixed number of processors from its start to its end. */
typedef struct {
    double submit, run;
    double estimate;   /* at least `run` */
    double processors; /* a whole number from 1 */
} medea_rigid_job;

/** Makes a job of a log's values, of which `limit` may be NaN. False if it cannot be replayed: it
 * did not run, or a value is unknown or absurd. */
bool medea_job_make(double submit, double run, double limit, double processors,
                    medea_rigid_job *out);

/**
 * Fills waits[0..count) for `jobs`, which are in order of submission. A job that is wider than the
 * machine is left out, and gets NaN. Reentrant; O(count log count) time for a given set of widths.
 */
MEDEA_MUST_USE medea_status medea_jobs_schedule(const medea_rigid_job *jobs, size_t count,
                                                medea_job_policy policy, double processors,
                                                double *waits, medea_error *err);

#endif
