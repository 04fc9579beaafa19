/* A job log, replayed as it was and under other configurations. */
#ifndef MEDEA_ANALYSIS_JOBS_REPLAY_H
#define MEDEA_ANALYSIS_JOBS_REPLAY_H
#include "analysis/jobs/service.h"
#include "base/result.h"

enum { MEDEA_MOST_CONFIGURATIONS = 64 };

/** A value, or a multiple of the log's own. */
typedef struct {
    double value;
    bool is_factor;
} medea_job_setting;

/** All zero is the log as it was. */
typedef struct {
    medea_job_policy policy;
    bool has_policy, exact_limits;
    medea_job_setting processors;
    medea_job_setting load; /* work offered over the capacity of the log's own machine */
    double speed;           /* of a processor */
} medea_job_change;

/** How one configuration served the jobs. Ratios are to the unchanged replay. */
typedef struct {
    medea_job_policy policy;
    bool exact_limits;
    double processors, speed;
    double pace; /* jobs arrive so many times as fast */
    size_t too_wide;
    double utilisation, span;
    const medea_job_service *all, *by_size, *by_user;
    double low, high; /* a 95% interval of the ratio of mean waits; NaN in a short log */
} medea_job_trial;

typedef struct {
    medea_job_machine machine;
    double load;     /* of the log as it is; NaN if all jobs arrive at once */
    size_t left_out; /* jobs that did not run, or lack a value */
    medea_job_classes sizes, users;
    /* Of the replayed jobs whose wait the log gives: that, and their wait in the unchanged replay.
     */
    medea_job_service logged, replayed;
    bool has_holds; /* some waited to become eligible, which `logged` leaves out */
    medea_job_trial trials[MEDEA_MOST_CONFIGURATIONS + 1]; /* the first is the unchanged replay */
    size_t trial_count;
    size_t asked; /* the trial of the first change */
    medea_pool pool;
} medea_job_replay;

/**
 * Replays `jobs` unchanged, and with each of `changes` that makes a new configuration. Unchanged
 * means EASY, unless only FCFS comes near the logged waits. Release the pool even after a failure.
 *
 * @retval MEDEA_ERR_DATA no job can be replayed, or none fits a configuration
 */
MEDEA_MUST_USE medea_status medea_job_replay_run(const medea_dataset *jobs,
                                                 const medea_job_change *changes, size_t count,
                                                 uint64_t seed, medea_job_replay *out,
                                                 medea_error *err);

/** Whether the mean and the 95th percentile of the two are close enough for absolute times. */
bool medea_waits_are_near(const medea_job_service *logged, const medea_job_service *replayed);

/** Adds findings, the summary, the tables `configurations`, `changes`, `sizes` and `users`, and
 * figures. */
MEDEA_MUST_USE medea_status medea_jobs_whatif(const medea_dataset *jobs,
                                              const medea_job_change *changes, size_t count,
                                              uint64_t seed, medea_result *result,
                                              medea_error *err);

/** Warns if the machine's size is a guess. */
void medea_warn_of_machine(medea_job_machine machine, medea_result *result);

#endif
