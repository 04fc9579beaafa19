/* The questions of a cluster's operator. */
#ifndef MEDEA_STUDY_JOBS_H
#define MEDEA_STUDY_JOBS_H
#include "analysis/jobs/replay.h"
#include "study/study.h"

/**
 * Resolves what may be a RUN or JOBS. A trace or profile is lent in `*run`. A job log, which may be
 * any SOURCE with the columns of one, is loaded into `*jobs`. Both start as {0}.
 */
MEDEA_MUST_USE medea_status medea_study_run_or_jobs(medea_study *study, medea_source source,
                                                    medea_result *result, medea_stored_run *run,
                                                    medea_dataset *jobs, medea_error *err);

/** Lists as the user typed them; each is NULL for the log's own. Every combination is replayed. */
typedef struct {
    const char *policies;   /* "easy,fcfs" */
    const char *processors; /* "120,+50%" */
    const char *loads;      /* "0.9,+20%" */
    const char *limits;     /* "logged,exact" */
    double speed;
    uint64_t seed;
} medea_job_whatif_options;

MEDEA_MUST_USE medea_status medea_study_job_whatif(const medea_dataset *jobs,
                                                   const medea_job_whatif_options *options,
                                                   medea_result *result, medea_error *err);

/** Who wastes the machine, and who waits. */
MEDEA_MUST_USE medea_status medea_study_job_efficiency(const medea_dataset *jobs,
                                                       medea_result *result, medea_error *err);

#endif
