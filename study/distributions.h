/* Comparing the groups of a SOURCE. */
#ifndef MEDEA_STUDY_DISTRIBUTIONS_H
#define MEDEA_STUDY_DISTRIBUTIONS_H
#include "analysis/distributions/distributions.h"
#include "study/study.h"

typedef struct {
    medea_distribution_options groups;
    double gate_percent; /* the rows are timings, and may be so much slower than the baseline's; or
                            NaN */
} medea_group_options;

/** Loads `source`, and does what medea_distributions_compare does. */
MEDEA_MUST_USE medea_status medea_study_compare_groups(medea_study *study, medea_source source,
                                                       const medea_group_options *options,
                                                       medea_result *result, medea_error *err);

/** Compares the jobs submitted before and since `date`, which is in the log's time zone unless it
 * names one. A plain number is a submit_time. */
MEDEA_MUST_USE medea_status medea_study_compare_split(medea_study *study, medea_source source,
                                                      const char *date, uint64_t seed,
                                                      medea_result *result, medea_error *err);

/** Compares the groups of a job log, which `by` makes and the first row's leads: first their waits,
 * and why those differ, and then every chosen column. `date` is that of a split, or NULL. */
MEDEA_MUST_USE medea_status medea_compare_job_groups(const medea_dataset *jobs, const char *by,
                                                     const char *date, uint64_t seed,
                                                     medea_result *result, medea_error *err);

#endif
