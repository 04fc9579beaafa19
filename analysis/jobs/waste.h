/* What jobs held and did not use, and what they used to no end. */
#ifndef MEDEA_ANALYSIS_JOBS_WASTE_H
#define MEDEA_ANALYSIS_JOBS_WASTE_H
#include "analysis/jobs/log.h"

/* Sums over the jobs that ran. Each is over the jobs that give what it needs, and NaN if none do.
 */
typedef enum {
    MEDEA_WASTE_JOBS,
    MEDEA_WASTE_ALLOCATED,      /* processor seconds, as are the next six */
    MEDEA_WASTE_MEASURED,       /* allocated to the jobs whose CPU time is known */
    MEDEA_WASTE_UNUSED,         /* of that */
    MEDEA_WASTE_UNUSED_IN_LOST, /* of that, in the jobs of the next two */
    MEDEA_WASTE_FAILED,         /* allocated to jobs that failed, */
    MEDEA_WASTE_TIMED_OUT,      /* that were stopped at their limit, */
    MEDEA_WASTE_CANCELLED,      /* or that their user stopped */
    MEDEA_WASTE_MEMORY,         /* byte seconds asked for by the jobs whose use is known */
    MEDEA_WASTE_UNUSED_MEMORY,  /* of that, above each job's peak */
    MEDEA_WASTE_GPU_TIME,       /* GPU seconds allocated */
    MEDEA_WASTE_LOST_GPU_TIME,  /* of that, to jobs that failed or timed out */
    MEDEA_WASTE_ENERGY,         /* joules */
    MEDEA_WASTE_LOST_ENERGY,
    MEDEA_WASTE_COUNT
} medea_waste_kind;

typedef struct {
    const char *name; /* of the class; NULL for the jobs that have none */
    double of[MEDEA_WASTE_COUNT];
} medea_job_waste;

/** Processor seconds of failed and timed-out jobs; NaN if the log gives no outcomes. */
static inline double medea_waste_lost(const medea_job_waste *waste)
{
    return waste->of[MEDEA_WASTE_FAILED] + waste->of[MEDEA_WASTE_TIMED_OUT];
}

/** The classes with a job that ran, worst first: by unused CPU time, and where that is equal or
 * unknown by lost and then by allocated time. None if the pool fails. */
medea_job_waste *medea_job_waste_by(const medea_dataset *jobs, const char *by, medea_pool *pool,
                                    size_t *count);

#endif
