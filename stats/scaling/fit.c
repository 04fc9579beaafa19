#include "stats/scaling/search.h"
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
    double error_sum; /* over its places */
    bool explained;   /* it misses the means no more than the repetitions miss each other */
} regime_quality;

/* Repetitions count as observations only while they explain the misfit. Otherwise their number
 * would lend certainty to a formula that is wrong. */
static regime_quality fit_regime(const medea_regression *whole, size_t first, size_t end,
                                 medea_scaling_regime *out)
{
    medea_regression part = part_of(whole, first, end, true);
    medea_shortlist list = {0};
    medea_solution solution;
    if (part.within > 0)
        medea_scaling_search(&part, false, &list);
    regime_quality quality = {.explained =
                                  list.count > 0 &&
                                  medea_regression_solve(&part, &list.best[0].shape, &solution) &&
                                  !medea_regression_lacks_fit(&part, &solution)};
    if (!quality.explained) {
        part = part_of(whole, first, end, false);
        medea_scaling_search(&part, false, &list);
    }
    out->from = part.places[0].at[0];
    out->to = part.places[part.count - 1].at[0];
    while (list.count > 0 &&
           list.best[list.count - 1].evidence < list.best[0].evidence + log(LEAST_PROBABILITY))
        list.count--;
    const double total = medea_shortlist_evidence(&list);
    out->formula_count = list.count;
    for (size_t i = 0;
         i < list.count && medea_regression_solve(&part, &list.best[i].shape, &solution); i++) {
        out->formulas[i] = medea_regression_formula(&part, &list.best[i].shape, &solution);
        out->formulas[i].probability = exp(list.best[i].evidence - total);
        if (i == 0)
            quality.error_sum = medea_regression_left_out_error(&part, solution.term_count);
    }
    return quality;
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

static void fit_places(const medea_regression *whole, medea_scaling_model *model)
{
    const size_t count = whole->count;
    const regime_quality quality = fit_regime(whole, 0, count, &model->regimes[0]);
    model->regime_count = 1;
    model->error = quality.error_sum / (double)count;
    const bool may_change = whole->parameter_count == 1 && count >= 2 * (size_t)FEWEST_PLACES &&
                            !quality.explained && model->error > CLOSE_ENOUGH;
    const size_t change = may_change ? find_change(whole) : 0;
    if (change == 0)
        return;
    medea_scaling_regime early;
    const double error_sum = fit_regime(whole, 0, change, &early).error_sum +
                             fit_regime(whole, change, count, &model->regimes[1]).error_sum;
    if (error_sum > quality.error_sum / 2)
        return;
    model->regimes[0] = early;
    model->regime_count = 2;
    model->error = error_sum / (double)count;
    join_regimes(model);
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
    fit_places(&(medea_regression){places, place_count, model->parameter_count, .work = work,
                                   .least_error = model->least_error},
               model);
    return model->regimes[0].formula_count && model->regimes[model->regime_count - 1].formula_count
               ? MEDEA_OK
               : medea_fail(err, MEDEA_ERR_DATA, "the values are too large or too small to model");
}

/* The mean squared relative miss of the points at the largest value of a parameter, when they are
 * left out, over that which the interval allows for. */
static double unexpected_miss(const medea_scaling_point *sorted, size_t count, size_t parameter,
                              double largest, const medea_scaling_model *without)
{
    double missed = 0, allowed = 0, places = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double sum = 0;
        while (end < count && by_place(&sorted[first], &sorted[end]) == 0)
            sum += sorted[end++].value;
        if (sorted[first].at[parameter] != largest || !(sum > 0))
            continue;
        const double mean = sum / (double)(end - first);
        const medea_scaling_estimate guess = medea_scaling_predict(without, sorted[first].at);
        const double size = fmax(mean, guess.value);
        missed += pow((mean - guess.value) / size, 2);
        allowed += pow(((mean > guess.value ? guess.high : guess.low) - guess.value) / size, 2);
        places++;
    }
    return fmax(missed - allowed / pow(MEDEA_SCALING_Z, 2), 0) / fmax(places, 1);
}

/* Real programs follow no formula exactly, and the errors of neighbouring points go together. So
 * the fit is tried on a step beyond its data, and what it gets wrong there widens every later step.
 */
static medea_status try_a_step(const medea_scaling_point *sorted, size_t count, size_t parameter,
                               medea_pool *pool, medea_scaling_model *model, medea_error *err)
{
    medea_scaling_drift *drift = &model->drifts[parameter];
    medea_scaling_point *rest = medea_pool_take(pool, count, sizeof *rest);
    if (!rest)
        return medea_fail_memory(err);
    double next = drift->from;
    size_t rest_count = 0;
    for (size_t i = 0; i < count; i++)
        if (sorted[i].at[parameter] < drift->to) {
            rest[rest_count++] = sorted[i];
            next = fmax(next, sorted[i].at[parameter]);
        }
    bool has_third = false;
    for (size_t i = 0; i < rest_count; i++)
        has_third |= rest[i].at[parameter] > drift->from && rest[i].at[parameter] < next;
    if (!has_third)
        return MEDEA_OK;
    medea_scaling_model without = {.parameter_count = model->parameter_count,
                                   .least_error = model->least_error};
    const medea_status status = fit_sorted(rest, rest_count, pool, &without, err);
    if (status == MEDEA_OK)
        drift->rate = hypot(drift->rate,
                            sqrt(unexpected_miss(sorted, count, parameter, drift->to, &without)) /
                                log(drift->to / next));
    return status == MEDEA_ERR_DATA ? MEDEA_OK : status;
}

/* The slope of the formula in log-log, from `from` to `to` times the largest measured value. */
static double exponent_between(const medea_scaling_model *model, size_t parameter, double from,
                               double to)
{
    double first[MEDEA_SCALING_PARAMETERS] = {0}, second[MEDEA_SCALING_PARAMETERS] = {0};
    for (size_t j = 0; j < model->parameter_count; j++) {
        first[j] = model->drifts[j].to * (j == parameter ? from : 1);
        second[j] = model->drifts[j].to * (j == parameter ? to : 1);
    }
    const medea_scaling_formula *last = model->regimes[model->regime_count - 1].formulas;
    return log(medea_scaling_formula_at(last, second) / medea_scaling_formula_at(last, first)) /
           log(to / from);
}

static bool has_rare_factor(const medea_scaling_formula *formula, size_t parameter)
{
    for (size_t term = 1; term < formula->term_count; term++)
        for (size_t choice = MEDEA_USUAL_CHOICES; choice < MEDEA_FACTOR_CHOICES; choice++)
            if (memcmp(&formula->terms[term].factors[parameter],
                       &medea_factor_choices[choice].factor, sizeof(medea_scaling_factor)) == 0)
                return true;
    return false;
}

/* A cost that has one of the formulas singles it out. One that has none leaves several about as
 * likely, or takes a rare one. Its exponent is then in doubt: by how much the formula
 * itself bends beyond the data, and by how loosely it fits within. The numbers are calibrated on
 * half of the costs in tests/bench/costs.py. */
static double exponent_doubt(const medea_scaling_model *model, size_t parameter)
{
    static const double sure = 0.97, unsure = 0.87, per_root_error = 1.3, most_by_error = 0.15,
                        most_by_bend = 1;
    const medea_scaling_formula *formula = model->regimes[model->regime_count - 1].formulas;
    const double probability = has_rare_factor(formula, parameter) ? 0 : formula->probability;
    const double bend =
        exponent_between(model, parameter, 1, 4) - exponent_between(model, parameter, 0.5, 1);
    return fmin(fmax((sure - probability) / (sure - unsure), 0), 1) *
           hypot(fmin(per_root_error * sqrt(model->error), most_by_error),
                 fmin(fabs(bend), most_by_bend));
}

static medea_status find_drifts(const medea_scaling_point *sorted, size_t count, medea_pool *pool,
                                medea_scaling_model *model, medea_error *err)
{
    for (size_t j = 0; j < model->parameter_count; j++) {
        medea_scaling_drift *drift = &model->drifts[j];
        *drift = (medea_scaling_drift){INFINITY, -INFINITY, 0};
        for (size_t i = 0; i < count; i++) {
            drift->from = fmin(drift->from, sorted[i].at[j]);
            drift->to = fmax(drift->to, sorted[i].at[j]);
        }
    }
    /* Not if the repetitions explain all that the formula misses, nor if a second regime does. */
    const bool misses = model->regime_count == 1 && model->regimes[0].formulas[0].scatter > 0;
    medea_status status = MEDEA_OK;
    for (size_t j = 0; status == MEDEA_OK && model->error > 0 && j < model->parameter_count; j++) {
        if (!(model->drifts[j].from > 0 && model->drifts[j].from < model->drifts[j].to))
            continue;
        model->drifts[j].rate = exponent_doubt(model, j);
        status = misses ? try_a_step(sorted, count, j, pool, model, err) : MEDEA_OK;
    }
    return status;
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
        status = find_drifts(sorted, count, &pool, &model, err);
    if (status == MEDEA_OK)
        *out = model;
    medea_pool_release(&pool);
    return status;
}
