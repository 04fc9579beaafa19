/* How well classes of jobs are served, in a log or in a replay. */
#ifndef MEDEA_ANALYSIS_JOBS_SERVICE_H
#define MEDEA_ANALYSIS_JOBS_SERVICE_H
#include "analysis/jobs/log.h"

/** Of the jobs whose wait is known; NaN where there are none. */
typedef struct {
    size_t jobs;
    double mean_wait, median_wait, p95_wait, p99_wait;
    double mean_slowdown, median_slowdown;
    double mean_run;
    double work; /* processor time */
} medea_job_service;

/** Arrays by row of the log, with NaN for what is unknown. */
typedef struct {
    const double *waits, *runs, *processors;
    size_t count;
} medea_job_outcomes;

/** max(1, (wait + run) / max(run, 10 s)): the bound keeps jobs of a second from ruling a mean. */
double medea_bounded_slowdown(double wait, double run);

/** The part of a wait that passed before the job was eligible to start; 0 if that is unknown. */
static inline double medea_job_hold(double submit, double eligible, double wait)
{
    return fmin(fmax(eligible - submit, 0), wait);
}

/** One for each class, in linear time. NULL if the pool fails. */
medea_job_service *medea_job_service_by(const medea_job_outcomes *outcomes,
                                        const medea_job_classes *classes, medea_pool *pool);

/** For each class, the part of the mean wait that passed before its jobs were eligible to start;
 * NaN if the log does not tell. NULL if the pool fails. */
double *medea_job_holds_by(const medea_table *table, const medea_job_classes *classes,
                           medea_pool *pool);

#endif
