/* The jobs of a batch, and the periods that it covers. */
#include "analysis/model/jobs/batch.h"
#include "stats/random.h"
#include <gsl/gsl_randist.h>
#include <stdlib.h>

/* The share of the source that may go unused, so that repeats of it begin with a week or a day. */
static const double most_left_out = 0.1;

typedef struct {
    double keys[3];
    uint32_t row;
} likeness;

static double jobs_of(const medea_model *model, size_t period)
{
    double jobs = 0;
    for (size_t k = 0; k < model->cluster_count; k++)
        jobs += model->habits->periods[period].jobs[k];
    return jobs;
}

size_t medea_habits_job_count(const medea_model *model)
{
    double jobs = 0;
    for (size_t i = 0; i < model->habits->period_count; i++)
        jobs += jobs_of(model, i);
    return (size_t)jobs;
}

static double seconds_of(const medea_model *model)
{
    double seconds = 0;
    for (size_t i = 0; i < model->habits->period_count; i++)
        seconds += model->habits->periods[i].seconds;
    return seconds;
}

/* Weekends and nights have other jobs than working hours, so periods should keep their place in the
 * week, or at least in the day. Returns the cycle that the log holds often enough for that, or 0.
 */
static double kept_cycle(double seconds)
{
    const double cycles[] = {MEDEA_WEEK_HOURS * MEDEA_HOUR_SECONDS,
                             MEDEA_DAY_HOURS * MEDEA_HOUR_SECONDS};
    for (size_t i = 0; i < MEDEA_COUNT(cycles); i++)
        if (seconds > 0 && fmod(seconds, cycles[i]) <= most_left_out * seconds)
            return cycles[i];
    return 0;
}

size_t medea_job_batch_size(const medea_model *model, size_t rows)
{
    const size_t all = medea_habits_job_count(model);
    const double seconds = seconds_of(model), cycle = kept_cycle(seconds);
    return rows <= all || cycle == 0
               ? all
               : (size_t)ceil((double)all * (1 - fmod(seconds, cycle) / seconds));
}

static medea_model_period part_of(const medea_model_period *period, double share, size_t clusters,
                                  medea_pool *pool)
{
    medea_model_period part = *period;
    part.seconds *= share;
    part.work *= share;
    part.jobs = medea_pool_take(pool, clusters, sizeof *part.jobs);
    for (size_t k = 0; part.jobs && k < clusters; k++)
        part.jobs[k] = share * period->jobs[k];
    return part;
}

/* A batch that is shorter than the source follows a random stretch of it, as long as its jobs take.
 */
static void choose_periods(medea_job_batch *batch, gsl_rng *random)
{
    const medea_model *model = batch->model;
    const medea_job_habits *habits = model->habits;
    const double seconds = seconds_of(model), cycle = kept_cycle(seconds);
    const double length = seconds * (double)batch->count / (double)medea_habits_job_count(model);
    const double slack = seconds - length, chance = gsl_rng_uniform(random);
    const double first =
        cycle > 0 ? cycle * floor(chance * floor(slack / cycle + 1)) : chance * slack;
    batch->periods = medea_pool_copy(&batch->pool, habits->periods, habits->period_count,
                                     sizeof *batch->periods);
    batch->period_count = 0;
    double start = 0;
    for (size_t i = 0; batch->periods && slack > 0 && i < habits->period_count;
         start += habits->periods[i++].seconds) {
        const medea_model_period *period = &habits->periods[i];
        const double overlap = fmin(start + period->seconds, first + length) - fmax(start, first);
        batch->earlier_users += start < first && !(overlap > 0) ? period->new_users : 0;
        if (start >= first && start + period->seconds <= first + length)
            batch->periods[batch->period_count++] = *period;
        else if (overlap > 0)
            batch->periods[batch->period_count++] =
                part_of(period, overlap / period->seconds, model->cluster_count, &batch->pool);
    }
    if (batch->period_count == 0)
        batch->period_count = habits->period_count;
}

static int compare_likeness(const void *left, const void *right)
{
    const likeness *a = left, *b = right;
    for (size_t i = 0; i < MEDEA_COUNT(a->keys); i++)
        if (a->keys[i] != b->keys[i])
            return a->keys[i] < b->keys[i] ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

/* By width, then limit, then run time with as much noise as there is within the source's runs. */
static void sort_alike(medea_job_batch *batch, likeness *jobs, gsl_rng *random)
{
    const medea_job_habits *habits = batch->model->habits;
    const double *limits = habits->limit_count > 0 ? batch->columns[habits->limit_column] : NULL;
    for (size_t k = 0; k < batch->model->cluster_count; k++) {
        for (size_t row = batch->starts[k]; row < batch->starts[k + 1]; row++)
            jobs[row] =
                (likeness){{fmax(batch->columns[habits->width_column][row], 0),
                            limits ? fmax(limits[row], 0) : 0,
                            log1p(fmax(batch->columns[habits->run_column][row], 0)) +
                                gsl_ran_gaussian_ziggurat(random, habits->clusters[k].spread)},
                           (uint32_t)row};
        qsort(jobs + batch->starts[k], batch->starts[k + 1] - batch->starts[k], sizeof *jobs,
              compare_likeness);
    }
    for (size_t i = 0; i < batch->count; i++)
        batch->alike[i] = jobs[i].row;
}

medea_status medea_job_batch_draw(medea_job_batch *batch, medea_error *err)
{
    const medea_model *model = batch->model;
    const size_t count = batch->count;
    medea_pool *pool = &batch->pool;
    medea_random random;
    gsl_rng *generator = medea_random_start(&random, batch->seed,
                                            medea_batch_stream_number(batch, MEDEA_BATCH_LIKENESS));
    choose_periods(batch, generator);
    for (size_t c = 0; c < model->column_count; c++)
        batch->columns[c] = medea_pool_take(pool, count, sizeof(double));
    batch->alike = medea_pool_take(pool, count, sizeof *batch->alike);
    batch->rows = medea_pool_take(pool, count, sizeof *batch->rows);
    batch->times = medea_pool_take(pool, count, sizeof *batch->times);
    batch->starts_run = medea_pool_take(pool, count, sizeof *batch->starts_run);
    batch->period_starts = medea_pool_take(pool, batch->period_count + 1, sizeof(size_t));
    if (pool->failed)
        return medea_fail_memory(err);
    const medea_status status =
        medea_model_draw(model,
                         &(medea_model_block){batch->seed, batch->number, count, batch->columns,
                                              .starts = batch->starts},
                         err);
    if (status != MEDEA_OK)
        return status;
    likeness *jobs = calloc(count, sizeof *jobs);
    if (!jobs)
        return medea_fail_memory(err);
    sort_alike(batch, jobs, generator);
    free(jobs);
    return MEDEA_OK;
}
