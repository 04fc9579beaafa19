/* What a drawn log should have in common with its source, beyond the distributions. */
#ifndef MEDEA_ANALYSIS_MODEL_JOBS_TRAITS_H
#define MEDEA_ANALYSIS_MODEL_JOBS_TRAITS_H
#include "analysis/model/jobs/habits.h"

typedef enum {
    MEDEA_TRAIT_AUTOCORRELATION, /* of log run time, at lag 1 */
    MEDEA_TRAIT_MEAN_WAIT,       /* under EASY, as are the next two */
    MEDEA_TRAIT_P95_WAIT,
    MEDEA_TRAIT_LARGER_MACHINE_WAIT,
    MEDEA_TRAIT_USERS,
    MEDEA_TRAIT_LIMITS, /* distinct ones */
    MEDEA_TRAIT_REACHED,
    MEDEA_TRAIT_COUNT
} medea_job_trait;

#define MEDEA_LARGER_MACHINE 1.2

/** NaN where a log does not tell. */
typedef struct {
    double of[MEDEA_TRAIT_COUNT];
} medea_job_traits;

/** Measures the traits up to and with `last`, on a machine of so many processors. */
MEDEA_MUST_USE medea_status medea_job_traits_of(const medea_job_sequence *jobs, double processors,
                                                medea_job_trait last, medea_job_traits *out,
                                                medea_error *err);

/** Adds what the traits of `count` drawn logs say of a model. */
void medea_job_traits_report(const medea_model *model, const medea_job_traits *source,
                             const medea_job_traits *drawn, size_t count, medea_result *result);

#endif
