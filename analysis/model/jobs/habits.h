/* Finding the habits of a job log. */
#ifndef MEDEA_ANALYSIS_MODEL_JOBS_HABITS_H
#define MEDEA_ANALYSIS_MODEL_JOBS_HABITS_H
#include "analysis/model/parts/habits.h"

/** The rows that a model was made from, in order of submission. */
typedef struct {
    size_t count;
    double *times, *runs, *widths, *limits; /* limits are NaN where unknown */
    uint32_t *clusters, *users;             /* users are MEDEA_NONE where unknown */
    size_t user_count;
} medea_job_sequence;

/** Measures the habits, for a model that has arrivals and the columns run_time and processors. */
MEDEA_MUST_USE medea_status medea_habits_measure(medea_model *model, const medea_job_sequence *jobs,
                                                 medea_error *err);

/** Sets `repeats` and `restraint`, and then compares other drawn logs with the source. Adds
 * findings and the table `queueing`. */
MEDEA_MUST_USE medea_status medea_habits_calibrate(medea_model *model,
                                                   const medea_job_sequence *jobs, uint64_t seed,
                                                   medea_result *result, medea_error *err);

#endif
