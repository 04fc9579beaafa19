#include "analysis/model/jobs/traits.h"
#include "analysis/jobs/scheduler/schedule.h"
#include "base/sort.h"
#include "stats/summary.h"

static double autocorrelation(const medea_job_sequence *jobs, double *values)
{
    size_t count = 0;
    for (size_t i = 0; i < jobs->count; i++)
        if (jobs->runs[i] > 0)
            values[count++] = log(jobs->runs[i]);
    return medea_moments_of(values, count).autocorrelation;
}

/* `p95` may be NULL. */
static medea_status replay(const medea_rigid_job *jobs, size_t count, double processors,
                           double *waits, double *mean, double *p95, medea_error *err)
{
    const medea_status status =
        medea_jobs_schedule(jobs, count, MEDEA_POLICY_EASY, processors, waits, err);
    count = status == MEDEA_OK ? medea_copy_finite(waits, count, waits) : 0;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += waits[i];
    *mean = sum / (double)count;
    if (p95 && count > 0)
        *p95 = medea_select_quantile(waits, count, 0.95);
    return status;
}

static double count_distinct(double *values, size_t count)
{
    double distinct = count > 0 ? 1 : NAN;
    medea_sort(values, count);
    for (size_t i = 1; i < count; i++)
        distinct += values[i] != values[i - 1];
    return distinct;
}

static void count_users_and_limits(const medea_job_sequence *jobs, double *values, double *of)
{
    size_t count = 0;
    double reached = 0;
    for (size_t i = 0; jobs->users && i < jobs->count; i++)
        if (jobs->users[i] != MEDEA_NONE)
            values[count++] = jobs->users[i];
    of[MEDEA_TRAIT_USERS] = count_distinct(values, count);
    count = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        if (jobs->limits[i] > 0) {
            values[count++] = jobs->limits[i];
            reached += jobs->runs[i] >= jobs->limits[i];
        }
    }
    of[MEDEA_TRAIT_LIMITS] = count_distinct(values, count);
    of[MEDEA_TRAIT_REACHED] = reached / (double)count;
}

medea_status medea_job_traits_of(const medea_job_sequence *jobs, double processors,
                                 medea_job_trait last, medea_job_traits *out, medea_error *err)
{
    medea_pool pool = {0};
    double *values = medea_pool_take(&pool, jobs->count, sizeof *values), *of = out->of;
    medea_rigid_job *replayed = medea_pool_take(&pool, jobs->count, sizeof *replayed);
    medea_status status = values && replayed ? MEDEA_OK : medea_fail_memory(err);
    size_t count = 0;
    for (size_t i = 0; i < MEDEA_TRAIT_COUNT; i++)
        of[i] = NAN;
    for (size_t i = 0; status == MEDEA_OK && i < jobs->count; i++)
        count += medea_job_make(jobs->times[i], jobs->runs[i], jobs->limits[i], jobs->widths[i],
                                &replayed[count]) &&
                 jobs->widths[i] <= processors;
    if (status == MEDEA_OK)
        of[MEDEA_TRAIT_AUTOCORRELATION] = autocorrelation(jobs, values);
    if (status == MEDEA_OK && last >= MEDEA_TRAIT_MEAN_WAIT)
        status = replay(replayed, count, processors, values, &of[MEDEA_TRAIT_MEAN_WAIT],
                        &of[MEDEA_TRAIT_P95_WAIT], err);
    if (status == MEDEA_OK && last >= MEDEA_TRAIT_LARGER_MACHINE_WAIT)
        status = replay(replayed, count, ceil(MEDEA_LARGER_MACHINE * processors), values,
                        &of[MEDEA_TRAIT_LARGER_MACHINE_WAIT], NULL, err);
    if (status == MEDEA_OK && last >= MEDEA_TRAIT_USERS)
        count_users_and_limits(jobs, values, of);
    medea_pool_release(&pool);
    return status;
}
