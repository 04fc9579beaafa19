/* Why one group of jobs waits longer than another. */
#ifndef MEDEA_ANALYSIS_JOBS_CHANGE_H
#define MEDEA_ANALYSIS_JOBS_CHANGE_H
#include "analysis/jobs/log.h"
#include "base/groups.h"
#include "base/result.h"
#include "stats/shifts.h"

/** The finite values that `column` has in a group, each with its job's submit time and user. A job
 * without a submit time takes that of the row before it, and in a log without any, the rows are a
 * second apart. Empty if the pool fails. */
medea_linked_sample medea_job_sample_of(const medea_table *table, const medea_group *group,
                                        const medea_column *column, const medea_job_classes *users,
                                        medea_pool *pool);

typedef struct {
    medea_shift waits[MEDEA_SHIFT_COUNT];
    size_t waited, baseline_waited; /* jobs with a wait; if either is 0, nothing else is filled */

    /* Two parts of the change in the mean wait, in seconds, which add up to it: that other kinds of
     * job were submitted, and that like jobs waited differently. */
    double mix, like_for_like;
    double like_ratio; /* of mean waits, with the same mix on both sides */

    /* Both groups under EASY on the baseline's machine. NaN where they cannot be replayed. */
    double processors, replayed_ratio;
    double load, baseline_load;
} medea_job_difference;

MEDEA_MUST_USE medea_status medea_job_difference_of(const medea_dataset *jobs,
                                                    const medea_group *group,
                                                    const medea_group *baseline, uint64_t seed,
                                                    medea_job_difference *out, medea_error *err);

/** Adds findings on how the wait of each group differs from that of the first, and the table `mix`.
 * With a `date`, the two are the jobs before and since. */
MEDEA_MUST_USE medea_status medea_jobs_explain_change(const medea_dataset *jobs,
                                                      const medea_groups *groups, const char *date,
                                                      uint64_t seed, medea_result *result,
                                                      medea_error *err);

#endif
