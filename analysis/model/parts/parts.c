#include "analysis/model/parts/parts.h"
#include "analysis/model/parts/habits.h"
#include <stdlib.h>
#include <string.h>

medea_model *medea_model_create(size_t column_count, size_t cluster_count)
{
    medea_model *model = calloc(1, sizeof *model);
    if (!model)
        return NULL;
    *model = (medea_model){.column_count = column_count,
                           .cluster_count = cluster_count,
                           .processors = NAN,
                           .correlation_error = NAN};
    medea_pool *pool = &model->pool;
    model->columns = medea_pool_take(pool, column_count, sizeof *model->columns);
    model->clusters = medea_pool_take(pool, cluster_count, sizeof *model->clusters);
    for (size_t i = 0; model->clusters && i < cluster_count; i++)
        model->clusters[i] = (medea_model_cluster){
            .marginals = medea_pool_take(pool, column_count, sizeof(medea_marginal)),
            .correlations = medea_pool_take(pool, column_count * column_count, sizeof(double)),
            .factor = medea_pool_take(pool, column_count * column_count, sizeof(double))};
    if (!pool->failed)
        return model;
    medea_model_destroy(model);
    return NULL;
}

bool medea_habits_create(medea_model *model, size_t period_count)
{
    medea_pool *pool = &model->pool;
    medea_job_habits *habits = medea_pool_take(pool, 1, sizeof *habits);
    medea_model_period *periods = medea_pool_take(pool, period_count, sizeof *periods);
    double *jobs = medea_pool_take(pool, period_count * model->cluster_count, sizeof *jobs);
    medea_cluster_habits *clusters = medea_pool_take(pool, model->cluster_count, sizeof *clusters);
    if (!habits || !periods || !jobs || !clusters)
        return false;
    for (size_t i = 0; i < period_count; i++)
        periods[i].jobs = jobs + i * model->cluster_count;
    *habits = (medea_job_habits){medea_model_find(model, "run_time"),
                                 medea_model_find(model, "processors"),
                                 medea_model_find(model, "requested_time"),
                                 periods,
                                 period_count,
                                 clusters,
                                 .repeats = 1};
    model->habits = habits;
    return true;
}

void medea_model_destroy(medea_model *model)
{
    if (model)
        medea_pool_release(&model->pool);
    free(model);
}

size_t medea_model_find(const medea_model *model, const char *name)
{
    for (size_t i = 0; i < model->column_count; i++)
        if (model->columns[i].name && strcmp(model->columns[i].name, name) == 0)
            return i;
    return MEDEA_NO_COLUMN;
}

bool medea_model_is_of_jobs(const medea_model *model)
{
    return medea_model_find(model, "run_time") != MEDEA_NO_COLUMN &&
           medea_model_find(model, "processors") != MEDEA_NO_COLUMN;
}

double medea_round_to(double value, double step)
{
    if (step == 0 || !isfinite(value / step))
        return value;
    /* 3 / 10 is the double nearest to 0.3, and 3 x 0.1 is not. */
    const double parts = round(1 / step);
    const bool divides_one = step < 1 && fabs(parts * step - 1) < 1e-12;
    return (divides_one ? round(value * parts) / parts : round(value / step) * step) + 0.0;
}
