#include "stats/scaling/drift.h"
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_PLACES = 3, CHANGES_TRIED = 32 };

#define LEAST_SCALE 0.01   /* of the median: a value near 0 must not outweigh all others */
#define CHANGE_COST 4      /* -log of the prior odds of a second regime, with its own noise */
#define CLOSE_ENOUGH 0.005 /* a formula with a smaller error needs no second regime */
#define LEAST_PROBABILITY 1e-3

static int by_place(const void *first, const void *second)
{
    const medea_scaling_point *a = first, *b = second;
    for (size_t j = 0; j < MEDEA_SCALING_PARAMETERS; j++)
        if (a->at[j] != b->at[j])
            return a->at[j] < b->at[j] ? -1 : 1;
    return 0;
}

static int by_place_and_value(const void *first, const void *second)
{
    const medea_scaling_point *a = first, *b = second;
    const int order = by_place(a, b);
    return order ? order : (a->value > b->value) - (a->value < b->value);
}

/* Returns whether all is finite. */
static bool copy_sorted(const medea_scaling_point *points, size_t count, size_t parameter_count,
                        medea_scaling_point *sorted)
{
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        memcpy(sorted[i].at, points[i].at, parameter_count * sizeof(double));
        sorted[i].value = points[i].value;
        finite &= isfinite(sorted[i].value + sorted[i].at[0] + sorted[i].at[1] + sorted[i].at[2]);
    }
    if (finite)
        qsort(sorted, count, sizeof *sorted, by_place_and_value);
    return finite;
}

static void gather_places(const medea_scaling_point *sorted, size_t count,
                          medea_scaling_place *places)
{
    medea_scaling_place *place = places;
    for (size_t i = 0; i < count; i++) {
        place += i > 0 && by_place(&sorted[i - 1], &sorted[i]) != 0;
        memcpy(place->at, sorted[i].at, sizeof place->at);
        const double step = sorted[i].value - place->mean;
        place->mean += step / ++place->count;
        place->squares += step * (sorted[i].value - place->mean);
    }
}

/* A parameter that never varies gets no factor but 1, since any other would be arbitrary. */
static void tabulate_factors(medea_scaling_place *places, size_t count, size_t parameter)
{
    bool varies = false;
    for (size_t i = 0; i < count; i++)
        varies |= places[i].at[parameter] != places[0].at[parameter];
    for (size_t i = 0; i < count; i++)
        for (size_t choice = 0; choice < MEDEA_FACTOR_CHOICES; choice++)
            places[i].factors[parameter][choice] =
                varies || choice == 0 ? medea_scaling_factor_at(medea_factor_choices[choice].factor,
                                                                places[i].at[parameter])
                                      : NAN;
}

static void set_scales(medea_scaling_place *places, size_t count, double *sizes)
{
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (places[i].mean != 0)
            sizes[known++] = fabs(places[i].mean);
    const double smallest = known ? gsl_stats_min(sizes, 1, known) : 1;
    const double least = known ? LEAST_SCALE * gsl_stats_median(sizes, 1, known) : 1;
    for (size_t i = 0; i < count; i++)
        places[i].scale = fmax(least, places[i].mean != 0 ? fabs(places[i].mean) : smallest);
}

static medea_regression part_of(const medea_regression *whole, size_t first, size_t end,
                                bool by_repetition)
{
    medea_regression part = {whole->places + first,  end - first,
                             whole->parameter_count, whole->work,
                             by_repetition,          .least_error = whole->least_error};
    medea_regression_prepare(&part);
    return part;
}

typedef struct {
    medea_regression part;
    medea_shortlist list;
    double error_sum; /* over its places */
    bool explained;   /* it misses the means no more than the repetitions miss each other */
} regime_fit;

/* Repetitions count as observations only while they explain the misfit. Otherwise their number
 * would lend certainty to a formula that is wrong. */
static regime_fit fit_regime(const medea_regression *whole, size_t first, size_t end,
                             medea_scaling_regime *out)
{
    regime_fit fit = {.part = part_of(whole, first, end, true)};
    medea_solution solution;
    if (fit.part.within > 0)
        medea_scaling_search(&fit.part, false, &fit.list);
    fit.explained = fit.list.count > 0 &&
                    medea_regression_solve(&fit.part, &fit.list.best[0].shape, &solution) &&
                    !medea_regression_lacks_fit(&fit.part, &solution);
    if (!fit.explained) {
        fit.part = part_of(whole, first, end, false);
        medea_scaling_search(&fit.part, false, &fit.list);
    }
    out->from = fit.part.places[0].at[0];
    out->to = fit.part.places[fit.part.count - 1].at[0];
    medea_shortlist list = fit.list;
    while (list.count > 0 &&
           list.best[list.count - 1].evidence < list.best[0].evidence + log(LEAST_PROBABILITY))
        list.count--;
    const double total = medea_shortlist_evidence(&list);
    out->formula_count = list.count;
    for (size_t i = 0;
         i < list.count && medea_regression_solve(&fit.part, &list.best[i].shape, &solution); i++) {
        out->formulas[i] = medea_regression_formula(&fit.part, &list.best[i].shape, &solution);
        out->formulas[i].probability = exp(list.best[i].evidence - total);
        if (i == 0)
            fit.error_sum = medea_regression_left_out_error(&fit.part, solution.term_count);
    }
    return fit;
}

static double evidence_of_means(const medea_regression *whole, size_t first, size_t end)
{
    medea_regression part = part_of(whole, first, end, false);
    /* Or three equal counts would be a regime. */
    part.least_error = fmax(part.least_error, CLOSE_ENOUGH / 2);
    medea_shortlist list;
    medea_scaling_search(&part, end - first < whole->count, &list);
    return medea_shortlist_evidence(&list);
}

/* The first place of a second regime, or 0. Among many places the search narrows in steps. */
static size_t find_change(const medea_regression *whole)
{
    const size_t count = whole->count;
    size_t from = FEWEST_PLACES, to = count - FEWEST_PLACES, change = from;
    double best = -INFINITY;
    for (size_t step = 0; step != 1;) {
        step = (to - from) / CHANGES_TRIED + 1;
        for (size_t at = from; at <= to; at += step) {
            const double evidence =
                evidence_of_means(whole, 0, at) + evidence_of_means(whole, at, count);
            change = evidence > best ? at : change;
            best = fmax(best, evidence);
        }
        from = change > from + step ? change - step : from;
        to = MEDEA_MIN(to, change + step);
    }
    const double cost = CHANGE_COST + log((double)(count + 1 - 2 * (size_t)FEWEST_PLACES));
    return best - cost > evidence_of_means(whole, 0, count) ? change : 0;
}

/* Where both formulas give the same value, that place belongs to both regimes. */
static void join_regimes(medea_scaling_model *model)
{
    medea_scaling_regime *early = &model->regimes[0], *late = &model->regimes[1];
    const double ends[] = {early->to, late->from};
    for (size_t i = 0; i < MEDEA_COUNT(ends); i++) {
        const double at[MEDEA_SCALING_PARAMETERS] = {ends[i]};
        const double value = medea_scaling_formula_at(early->formulas, at);
        if (fabs(medea_scaling_formula_at(late->formulas, at) - value) <=
            CLOSE_ENOUGH * fabs(value))
            early->to = late->from = ends[i];
    }
}

/* Returns the fit of the last regime. */
static regime_fit fit_places(const medea_regression *whole, medea_scaling_model *model)
{
    const size_t count = whole->count;
    const regime_fit single = fit_regime(whole, 0, count, &model->regimes[0]);
    model->regime_count = 1;
    model->error = single.error_sum / (double)count;
    const bool may_change = whole->parameter_count == 1 && count >= 2 * (size_t)FEWEST_PLACES &&
                            !single.explained && model->error > CLOSE_ENOUGH;
    const size_t change = may_change ? find_change(whole) : 0;
    if (change == 0)
        return single;
    medea_scaling_regime early;
    const regime_fit late = fit_regime(whole, change, count, &model->regimes[1]);
    const double error_sum = fit_regime(whole, 0, change, &early).error_sum + late.error_sum;
    if (error_sum > single.error_sum / 2)
        return single;
    model->regimes[0] = early;
    model->regime_count = 2;
    model->error = error_sum / (double)count;
    join_regimes(model);
    return late;
}

static medea_status fit_sorted(const medea_scaling_point *sorted, size_t count, medea_pool *pool,
                               medea_scaling_model *model, medea_error *err)
{
    size_t place_count = 0;
    model->never_negative = true;
    for (size_t i = 0; i < count; i++) {
        place_count += i == 0 || by_place(&sorted[i - 1], &sorted[i]) != 0;
        model->never_negative &= sorted[i].value >= 0;
    }
    if (place_count < FEWEST_PLACES)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "a model needs measurements at %d or more points, but has %zu",
                          FEWEST_PLACES, place_count);
    medea_scaling_place *places = medea_pool_take(pool, place_count, sizeof *places);
    double *work = medea_pool_take(pool, place_count * (MEDEA_SCALING_TERMS + 2), sizeof *work);
    if (!places || !work)
        return medea_fail_memory(err);
    gather_places(sorted, count, places);
    set_scales(places, place_count, work);
    for (size_t j = 0; j < model->parameter_count; j++)
        tabulate_factors(places, place_count, j);
    model->place_count = place_count;
    regime_fit last =
        fit_places(&(medea_regression){places, place_count, model->parameter_count, .work = work,
                                       .least_error = model->least_error},
                   model);
    if (!model->regimes[0].formula_count || !model->regimes[model->regime_count - 1].formula_count)
        return medea_fail(err, MEDEA_ERR_DATA, "the values are too large or too small to model");
    medea_regression_prepare(&last.part); /* other parts have used its work space since */
    return model->error == 0 || medea_scaling_find_drifts(&last.part, &last.list, model->drifts)
               ? MEDEA_OK
               : medea_fail_memory(err);
}

medea_status medea_scaling_fit(const medea_scaling_point *points, size_t count,
                               size_t parameter_count, medea_scaling_model *out, medea_error *err)
{
    return medea_scaling_fit_noisy(points, count, parameter_count, 0, out, err);
}

medea_status medea_scaling_fit_noisy(const medea_scaling_point *points, size_t count,
                                     size_t parameter_count, double least_error,
                                     medea_scaling_model *out, medea_error *err)
{
    if (parameter_count < 1 || parameter_count > MEDEA_SCALING_PARAMETERS)
        return medea_fail(err, MEDEA_ERR_DATA, "a model has 1 to %d parameters, not %zu",
                          MEDEA_SCALING_PARAMETERS, parameter_count);
    medea_pool pool = {0};
    medea_scaling_model model = {.parameter_count = parameter_count, .least_error = least_error};
    medea_scaling_point *sorted = medea_pool_take(&pool, count, sizeof *sorted);
    medea_status status;
    if (!sorted)
        status = medea_fail_memory(err);
    else if (!copy_sorted(points, count, parameter_count, sorted))
        status = medea_fail(err, MEDEA_ERR_DATA, "a measurement or a parameter is not finite");
    else
        status = fit_sorted(sorted, count, &pool, &model, err);
    if (status == MEDEA_OK)
        *out = model;
    medea_pool_release(&pool);
    return status;
}
