#include "analysis/cores/cores.h"
#include "analysis/scaling/ranking.h"
#include "base/progress.h"
#include <stdlib.h>

enum { SERIES_PER_BATCH = 256 };

static double mean_at(const medea_measured *measured, const medea_measured_series *series,
                      size_t side)
{
    const medea_side *runs = &measured->space->grid.sides[side];
    double sum = 0, count = 0;
    for (size_t run = runs->first; run < runs->first + runs->count; run++) {
        const double value = medea_measured_value(measured, series, run);
        sum += isnan(value) ? 0 : value;
        count += !isnan(value);
    }
    return count > 0 ? sum / count : NAN;
}

/* Returns false if memory runs out. */
static bool model_series(const medea_measured *measured, medea_measured_series *series)
{
    const medea_space *space = measured->space;
    medea_scaling_model model;
    const medea_status status = medea_measured_fit(measured, series, &model, NULL);
    if (status != MEDEA_OK)
        return status == MEDEA_ERR_DATA;
    medea_text formula = {0};
    medea_scaling_describe(&model, space->names, &formula);
    series->formula = formula.data;
    series->error = model.error;
    series->changes_regime = model.regime_count > 1;
    series->nearest = mean_at(measured, series, space->nearest);
    series->estimate = series->own = medea_scaling_predict(&model, space->target);
    return !formula.failed;
}

static medea_status model_all(medea_measured *measured, medea_error *err)
{
    medea_status status = MEDEA_OK;
    for (size_t first = 0; status == MEDEA_OK && first < measured->count;
         first += SERIES_PER_BATCH) {
        const size_t end = MEDEA_MIN(first + SERIES_PER_BATCH, measured->count);
        bool fine = true;
#pragma omp parallel for schedule(dynamic, 4) reduction(&& : fine)
        for (size_t i = first; i < end; i++)
            fine = model_series(measured, &measured->series[i]) && fine;
        status = fine ? medea_progress("modelling", (double)end / (double)measured->count, err)
                      : medea_fail_memory(err);
    }
    return status;
}

/* Inclusive values follow the exclusive ones, so that a caller holds its callees and the whole is
 * the same in both views. */
static medea_status reconcile(medea_measured *measured, medea_scaling_options options,
                              medea_error *err)
{
    if (!options.inclusive) {
        medea_measured_reconcile(measured);
        return MEDEA_OK;
    }
    medea_measured exclusive = {0};
    options.inclusive = false;
    medea_status status = medea_measured_load(&exclusive, measured->space, &options, NULL, err);
    if (status == MEDEA_OK)
        status = model_all(&exclusive, err);
    if (status == MEDEA_OK) {
        medea_measured_reconcile(&exclusive);
        status =
            medea_measured_adopt_sums(measured, &exclusive) ? MEDEA_OK : medea_fail_memory(err);
    }
    medea_measured_release(&exclusive);
    return status;
}

/* By metric: its total, and then its call paths by their predictions. Those without a model last.
 */
static int by_rank(const void *first, const void *second)
{
    const medea_measured_series *a = first, *b = second;
    const double left[] = {!a->formula, a->metric, a->callpath != MEDEA_NONE,
                           fmin(-a->estimate.value, INFINITY), a->callpath};
    const double right[] = {!b->formula, b->metric, b->callpath != MEDEA_NONE,
                            fmin(-b->estimate.value, INFINITY), b->callpath};
    for (size_t i = 0; i < MEDEA_COUNT(left); i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

static void add_tables(const medea_measured *measured, size_t count, medea_result *result)
{
    medea_table *models = medea_result_table(
        result, "models", "The model of each call path and metric", MEDEA_SHOW_DETAIL,
        "region:text metric:text formula:text error:share callpath:text");
    medea_table *predictions = medea_result_table(
        result, "predictions", "Predictions per process, with 90% intervals", MEDEA_SHOW_DETAIL,
        "region:text metric:text value:real low:real high:real callpath:text");
    medea_table *totals =
        medea_result_table(result, "totals", "The whole program, per process", MEDEA_SHOW_DETAIL,
                           "metric:text formula:text error:share value:real low:real high:real");
    for (const medea_measured_series *series = measured->series; series < measured->series + count;
         series++) {
        const medea_value metric = medea_string(measured->merged->metrics[series->metric].name);
        const medea_value region = medea_string(medea_measured_region(measured, series));
        const medea_value value = medea_real(series->estimate.value),
                          low = medea_real(series->estimate.low),
                          high = medea_real(series->estimate.high);
        if (series->callpath == MEDEA_NONE) {
            MEDEA_ROW(totals, metric, medea_string(series->formula), medea_real(series->error),
                      value, low, high);
            continue;
        }
        const medea_value callpath = medea_string(measured->callpath_texts[series->callpath]);
        MEDEA_ROW(models, region, metric, medea_string(series->formula), medea_real(series->error),
                  callpath);
        MEDEA_ROW(predictions, region, metric, value, low, high, callpath);
    }
}

static const char **name_paths(const medea_scaling_ranking *ranking, medea_pool *pool)
{
    const medea_run *merged = ranking->measured->merged;
    const char **names = medea_pool_take(pool, ranking->count, sizeof *names);
    uint32_t *uses = medea_pool_take(pool, merged->region_count, sizeof *uses);
    if (!names || !uses)
        return NULL;
    for (size_t i = 0; i < ranking->count; i++)
        uses[merged->callpaths[ranking->paths[i].callpath].region]++;
    for (size_t i = 0; i < ranking->count; i++) {
        const medea_callpath path = merged->callpaths[ranking->paths[i].callpath];
        names[i] = merged->regions[path.region].name;
        if (uses[path.region] > 1 && path.parent != MEDEA_NONE)
            names[i] =
                medea_pool_format(pool, "%s in %s", names[i],
                                  merged->regions[merged->callpaths[path.parent].region].name);
    }
    return names;
}

static medea_scaling_ranking rank(medea_measured *measured, size_t modelled, bool inclusive)
{
    const medea_measured_series *first = measured->series, *end = first + modelled;
    medea_scaling_ranking ranking = {measured, first->callpath == MEDEA_NONE ? first : NULL,
                                     .count = 0};
    ranking.paths = first + (ranking.total != NULL);
    for (const medea_measured_series *at = ranking.paths; at < end && at->metric == first->metric;
         at++) {
        ranking.count++;
        ranking.predicted_sum += at->is_beside ? 0 : fmax(at->estimate.value, 0);
        ranking.nearest_sum += at->is_beside ? 0 : fmax(at->nearest, 0);
    }
    if (inclusive || !ranking.total) {
        ranking.predicted_sum = ranking.total ? ranking.total->estimate.value : NAN;
        ranking.nearest_sum = ranking.total ? ranking.total->nearest : NAN;
    }
    ranking.names = name_paths(&ranking, &measured->pool);
    return ranking;
}

static medea_status present(medea_measured *measured, bool inclusive, medea_result *result,
                            medea_error *err)
{
    size_t modelled = 0;
    if (measured->count > 0)
        qsort(measured->series, measured->count, sizeof *measured->series, by_rank);
    while (modelled < measured->count && measured->series[modelled].formula)
        modelled++;
    const medea_scaling_ranking ranking =
        modelled ? rank(measured, modelled, inclusive) : (medea_scaling_ranking){0};
    if (ranking.count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "no call path was measured at 3 points or more");
    if (measured->pool.failed)
        return medea_fail_memory(err);
    if (modelled < measured->count)
        medea_warn(result,
                   "%s series, such as the %s of %s, were measured at fewer than 3 points, and "
                   "have no model",
                   medea_show_number(measured->count - modelled),
                   measured->merged->metrics[measured->series[modelled].metric].name,
                   medea_measured_region(measured, &measured->series[modelled]));
    add_tables(measured, modelled, result);
    const medea_status status = medea_ranking_tell(&ranking, result, err);
    return status == MEDEA_OK && result->wants_figures ? medea_ranking_draw(&ranking, result, err)
                                                       : status;
}

medea_status medea_scaling(const medea_stored_run *runs, size_t count,
                           const medea_scaling_options *options, medea_result *result,
                           medea_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!medea_has_profile(&runs[i]))
            return medea_fail(err, MEDEA_ERR_DATA,
                              "%s has no call paths; scaling needs traces, profiles or Extra-P's "
                              "input, and `curve` fits a table's columns",
                              runs[i].run->name);
    medea_space space = {0};
    medea_measured measured = {0};
    medea_status status = medea_cores_choose_runs(&runs, &count, true, result, err);
    if (status == MEDEA_OK)
        status = medea_space_open(&space, runs, count, options->at, options->at_count, result, err);
    if (status == MEDEA_OK)
        status = medea_measured_load(&measured, &space, options, result, err);
    if (status == MEDEA_OK)
        status = model_all(&measured, err);
    if (status == MEDEA_OK)
        status = reconcile(&measured, *options, err);
    if (status == MEDEA_OK)
        status = present(&measured, options->inclusive, result, err);
    medea_measured_release(&measured);
    medea_grid_release(&space.grid);
    return status;
}
