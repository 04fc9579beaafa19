#include "analysis/jobs/service.h"
#include "stats/summary.h"

static const double shortest_counted_run = 10;

double medea_bounded_slowdown(double wait, double run)
{
    const double slowdown = (wait + run) / fmax(run, shortest_counted_run);
    return slowdown < 1 ? 1 : slowdown;
}

static double mean_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

static void measure(double *waits, double *slowdowns, medea_job_service *out)
{
    const size_t ran = medea_copy_finite(slowdowns, out->jobs, slowdowns);
    double quantiles[] = {NAN, NAN, NAN};
    out->mean_wait = mean_of(waits, out->jobs);
    out->mean_slowdown = mean_of(slowdowns, ran);
    if (out->jobs > 0)
        medea_select_quantiles(waits, out->jobs, (const double[]){0.5, 0.95, 0.99}, 3, quantiles);
    out->median_wait = quantiles[0];
    out->p95_wait = quantiles[1];
    out->p99_wait = quantiles[2];
    out->median_slowdown = ran > 0 ? medea_select_quantile(slowdowns, ran, 0.5) : NAN;
}

medea_job_service *medea_job_service_by(const medea_job_outcomes *outcomes,
                                        const medea_job_classes *classes, medea_pool *pool)
{
    medea_pool scratch = {0};
    medea_job_service *services = medea_pool_take(pool, classes->count, sizeof *services);
    size_t *next = medea_pool_take(&scratch, classes->count + 1, sizeof *next);
    double *waits = medea_pool_take(&scratch, outcomes->count, sizeof *waits);
    double *slowdowns = medea_pool_take(&scratch, outcomes->count, sizeof *slowdowns);
    const bool has_room = services && next && waits && slowdowns;
    const size_t rows = has_room && classes->count > 0 ? outcomes->count : 0;
    for (size_t row = 0; row < rows; row++)
        if (classes->of[row] != MEDEA_NONE && !isnan(outcomes->waits[row]))
            services[classes->of[row]].jobs++;
    for (size_t i = 0; has_room && i < classes->count; i++)
        next[i + 1] = next[i] + services[i].jobs;
    for (size_t row = 0; row < rows; row++) {
        const uint32_t at = classes->of[row];
        if (at == MEDEA_NONE || isnan(outcomes->waits[row]))
            continue;
        waits[next[at]] = outcomes->waits[row];
        slowdowns[next[at]++] = medea_bounded_slowdown(outcomes->waits[row], outcomes->runs[row]);
        services[at].mean_run += fmax(0, outcomes->runs[row]) / (double)services[at].jobs;
        services[at].work += fmax(0, outcomes->runs[row] * outcomes->processors[row]);
    }
    for (size_t i = 0, first = 0; has_room && i < classes->count; first = next[i++])
        measure(waits + first, slowdowns + first, &services[i]);
    medea_pool_release(&scratch);
    pool->failed |= !has_room;
    return has_room ? services : NULL;
}

double *medea_job_holds_by(const medea_table *table, const medea_job_classes *classes,
                           medea_pool *pool)
{
    const medea_column *submit = medea_table_find(table, "submit_time"),
                       *eligible = medea_table_find(table, "eligible_time"),
                       *wait = medea_table_find(table, "wait_time");
    double *holds = medea_pool_take(pool, classes->count, sizeof *holds);
    double *jobs = medea_pool_take(pool, classes->count, sizeof *jobs);
    bool is_told = false;
    if (!holds || !jobs)
        return NULL;
    for (size_t row = 0; classes->count > 0 && row < table->row_count; row++) {
        if (classes->of[row] == MEDEA_NONE || isnan(medea_job_number(wait, row)))
            continue;
        holds[classes->of[row]] +=
            medea_job_hold(medea_job_number(submit, row), medea_job_number(eligible, row),
                           medea_job_number(wait, row));
        jobs[classes->of[row]]++;
        is_told |= !isnan(medea_job_number(eligible, row));
    }
    for (size_t i = 0; i < classes->count; i++)
        holds[i] = is_told ? holds[i] / jobs[i] : NAN;
    return holds;
}
