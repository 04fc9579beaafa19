/* Measuring a log's habits. */
#include "analysis/model/jobs/habits.h"
#include "base/sort.h"
#include "stats/fit/discrete.h"
#include "stats/summary.h"

/* A period's totals must not give a job away, nor a listed limit its one user's job. */
enum { LEAST_PERIOD_JOBS = 10, LEAST_LIMIT_JOBS = 3 };

/* A log of n jobs gets about this many times sqrt(n) periods: finer ones follow its busy spells
 * more closely, and make a larger file. */
static const double periods_per_root = 2.5;

/* Limits count as typed if the listed ones cover this share of the jobs. */
static const double least_listed_share = 0.9;

static double work_of(const medea_job_sequence *jobs, size_t i)
{
    return fmax(0, jobs->runs[i] * jobs->widths[i]);
}

/* Periods hold equal parts of jobs, work and time together, so that a burst of any of the three
 * gets periods of its own. Fills `ends`, and returns how many there are. */
static size_t cut_periods(const medea_job_sequence *jobs, const double *gaps, size_t wanted,
                          size_t *ends)
{
    double work = 0, seconds = 0, filled = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        work += work_of(jobs, i);
        seconds += gaps[i];
    }
    size_t count = 0;
    for (size_t i = 0, first = 0; i + LEAST_PERIOD_JOBS < jobs->count && count + 1 < wanted; i++) {
        filled +=
            1 / (double)jobs->count + (work > 0 ? work_of(jobs, i) / work : 0) + gaps[i] / seconds;
        if (filled < 3 / (double)wanted || i + 1 - first < LEAST_PERIOD_JOBS)
            continue;
        first = ends[count++] = i + 1;
        filled = 0;
    }
    ends[count++] = jobs->count;
    return count;
}

/* `last_periods` has a zero for each user. */
static void sum_periods(medea_job_habits *habits, const medea_job_sequence *jobs,
                        const double *gaps, const size_t *ends, size_t *last_periods)
{
    for (size_t i = 0, at = 0; i < jobs->count; i++) {
        at += i == ends[at];
        medea_model_period *period = &habits->periods[at];
        period->seconds += gaps[i];
        period->work += work_of(jobs, i);
        period->jobs[jobs->clusters[i]]++;
        const uint32_t user = jobs->users[i];
        if (user == MEDEA_NONE || last_periods[user] == at + 1)
            continue;
        period->users++;
        period->new_users += last_periods[user] == 0;
        last_periods[user] = at + 1;
    }
}

static bool continues_run(const medea_job_sequence *jobs, size_t i)
{
    return i > 0 && jobs->clusters[i] == jobs->clusters[i - 1] &&
           jobs->users[i] == jobs->users[i - 1] && jobs->widths[i] == jobs->widths[i - 1];
}

/* An hour with few jobs is drawn towards 1, as if it had one more job of the cluster. */
static void measure_cluster(const medea_model *model, const medea_job_sequence *jobs,
                            const double *hourly, uint32_t cluster)
{
    medea_cluster_habits *own = &model->habits->clusters[cluster];
    double count = 0, followers = 0, squares = 0, limited = 0, reached = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        if (jobs->clusters[i] != cluster)
            continue;
        count++;
        own->hours[medea_arrivals_hour(model->arrivals, jobs->times[i])]++;
        limited += jobs->limits[i] > 0;
        reached += jobs->limits[i] > 0 && jobs->runs[i] >= jobs->limits[i];
        if (!continues_run(jobs, i))
            continue;
        followers++;
        squares += pow(log1p(fmax(0, jobs->runs[i])) - log1p(fmax(0, jobs->runs[i - 1])), 2);
    }
    own->run_length = count > 0 ? count / (count - followers) : 1;
    own->spread = followers > 0 ? sqrt(squares / followers / 2) : 0;
    own->reached = limited > 0 ? reached / limited : 0;
    for (size_t hour = 0; hour < MEDEA_DAY_HOURS; hour++)
        own->hours[hour] =
            (own->hours[hour] + 1) / (hourly[hour] * count / (double)jobs->count + 1);
}

/* If a share p of the jobs continue a run, the mean rank of their gaps is 1/2 without haste, and
 * p/2 if they have all the shortest. */
static void measure_runs(medea_job_habits *habits, const medea_job_sequence *jobs,
                         const double *gaps, double *sorted)
{
    const size_t count = medea_copy_finite(gaps, jobs->count, sorted);
    double followers = 0, ranks = 0, same_user = 0;
    medea_sort(sorted, count);
    for (size_t i = 1; i < jobs->count; i++) {
        if (!continues_run(jobs, i)) {
            same_user += jobs->users[i] == jobs->users[i - 1];
            continue;
        }
        followers++;
        ranks += (double)(medea_count_below(sorted, count, gaps[i]) +
                          medea_count_up_to(sorted, count, gaps[i])) /
                 (2 * (double)count);
    }
    habits->haste = fmin(1, fmax(0, (1 - 2 * ranks / followers) / (1 - followers / (double)count)));
    habits->same_user = same_user / ((double)count - followers);
}

static void list_limits(medea_job_habits *habits, const medea_job_sequence *jobs, double *values)
{
    size_t count = 0;
    for (size_t i = 0; i < jobs->count; i++)
        if (jobs->limits[i] > 0 && jobs->runs[i] >= jobs->limits[i])
            values[count++] = jobs->runs[i] - jobs->limits[i];
    habits->overrun = count > 0 ? ceil(medea_select_quantile(values, count, 0.99)) : 0;
    count = 0;
    for (size_t i = 0; i < jobs->count; i++)
        if (jobs->limits[i] > 0)
            values[count++] = jobs->limits[i];
    medea_sort(values, count);
    medea_tie ties[MEDEA_MOST_LIMITS];
    const size_t found = medea_commonest(values, count, ties, MEDEA_COUNT(ties));
    double covered = 0;
    for (size_t i = 0; i < found; i++) {
        if (ties[i].count < LEAST_LIMIT_JOBS)
            continue;
        covered += (double)ties[i].count;
        habits->limits[habits->limit_count++] = ties[i].value;
    }
    if (covered < least_listed_share * (double)count)
        habits->limit_count = 0;
    medea_sort(habits->limits, habits->limit_count);
}

static medea_status count_users(medea_job_habits *habits, const medea_job_sequence *jobs,
                                double *counts, medea_error *err)
{
    for (size_t i = 0; i < jobs->count; i++)
        if (jobs->users[i] != MEDEA_NONE)
            counts[jobs->users[i]]++;
    medea_sort(counts, jobs->user_count);
    const size_t absent = medea_count_up_to(counts, jobs->user_count, 0);
    habits->has_users = absent < jobs->user_count;
    return medea_marginal_fit(counts + absent, jobs->user_count - absent, 0, &habits->user_jobs,
                              err);
}

static medea_status measure_all(medea_model *model, const medea_job_sequence *jobs,
                                medea_error *err)
{
    medea_pool pool = {0};
    const size_t wanted =
        (size_t)fmin(periods_per_root * sqrt((double)jobs->count), MEDEA_MOST_PERIODS);
    double *gaps = medea_pool_take(&pool, jobs->count, sizeof *gaps);
    double *spare = medea_pool_take(&pool, jobs->count, sizeof *spare);
    double *user_jobs = medea_pool_take(&pool, jobs->user_count, sizeof *user_jobs);
    size_t *last_periods = medea_pool_take(&pool, jobs->user_count, sizeof *last_periods);
    size_t *ends = medea_pool_take(&pool, wanted + 1, sizeof *ends);
    double hourly[MEDEA_DAY_HOURS] = {0};
    medea_status status = MEDEA_OK;
    for (size_t i = 0; !pool.failed && i < jobs->count; i++) {
        spare[i] = medea_arrivals_clock(model->arrivals, jobs->times[i]);
        gaps[i] = i > 0 ? fmax(0, spare[i] - spare[i - 1]) : 0;
        hourly[medea_arrivals_hour(model->arrivals, jobs->times[i])]++;
    }
    if (pool.failed || !medea_habits_create(model, cut_periods(jobs, gaps, wanted, ends))) {
        status = medea_fail_memory(err);
        goto done;
    }
    sum_periods(model->habits, jobs, gaps, ends, last_periods);
    for (uint32_t cluster = 0; cluster < model->cluster_count; cluster++)
        measure_cluster(model, jobs, hourly, cluster);
    measure_runs(model->habits, jobs, gaps, spare);
    list_limits(model->habits, jobs, spare);
    status = count_users(model->habits, jobs, user_jobs, err);
done:
    medea_pool_release(&pool);
    return status;
}

medea_status medea_habits_measure(medea_model *model, const medea_job_sequence *jobs,
                                  medea_error *err)
{
    medea_pool pool = {0};
    medea_job_sequence on_wall = *jobs;
    on_wall.times = medea_pool_copy(&pool, jobs->times, jobs->count, sizeof *jobs->times);
    if (!on_wall.times)
        return medea_fail_memory(err);
    medea_arrivals_shift(model->arrivals, 1, on_wall.times, jobs->count);
    const medea_status status = measure_all(model, &on_wall, err);
    medea_pool_release(&pool);
    return status;
}
