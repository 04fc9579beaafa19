/* What a job log says about its machine and its users, beside the classes of its jobs. */
#ifndef MEDEA_ANALYSIS_JOBS_H
#define MEDEA_ANALYSIS_JOBS_H
#include "base/dataset.h"
#include "base/outline.h"
#include "base/result.h"

/* Each takes a data set with the columns of `jobs`, and fails with MEDEA_ERR_DATA, saying what the
 * log lacks, if it cannot answer. */
typedef medea_status medea_job_analysis(const medea_dataset *jobs, medea_result *result,
                                        medea_error *err);

medea_job_analysis medea_jobs_totals;      /* its size, its outcomes and its heaviest users */
medea_job_analysis medea_jobs_utilisation; /* processors in use over time */
medea_job_analysis medea_jobs_arrivals;    /* the daily and weekly cycle */
medea_job_analysis medea_jobs_waits;       /* waits and slowdown by class of job */
medea_job_analysis medea_jobs_waste;       /* who holds what is not used, or fails */
medea_job_analysis medea_jobs_prospects;   /* what a few usual changes would do to the waits */
medea_job_analysis medea_jobs_requests;    /* how good users' time requests are */

/** Adds a step for each of them. */
void medea_jobs_report(const medea_dataset *jobs, medea_outline *outline);

#endif
