/* Each formula predicts a Student t distribution. The interval is that of their mixture. */
#include "stats/scaling/model.h"
#include <gsl/gsl_cdf.h>
#include <math.h>

#define WIDEST_QUANTILE 6.32 /* of t for the interval's tail, at one degree of freedom */

typedef struct {
    struct {
        double centre, spread, freedom, probability;
    } parts[MEDEA_SCALING_FORMULAS];
    size_t count;
    double total;
} mixture;

/* A parameter that the term lacks is not read. */
static double term_at(const medea_scaling_term *term, const double *at)
{
    double product = 1;
    for (size_t j = 0; j < MEDEA_SCALING_PARAMETERS; j++)
        if (term->factors[j].numerator || term->factors[j].logs)
            product *= medea_scaling_factor_at(term->factors[j], at[j]);
    return product;
}

double medea_scaling_formula_at(const medea_scaling_formula *formula, const double *at)
{
    double sum = 0;
    for (size_t term = 0; term < formula->term_count; term++)
        sum += formula->terms[term].coefficient * term_at(&formula->terms[term], at);
    return isfinite(sum) ? sum : NAN;
}

void medea_scaling_formula_errors(const medea_scaling_formula *formula, const double *at,
                                  double *errors)
{
    for (size_t term = 0; term < formula->term_count; term++) {
        const double size = term_at(&formula->terms[term], at);
        for (size_t column = 0; column < formula->term_count; column++)
            errors[column] += size * formula->errors[term][column];
    }
}

static void add_formula(mixture *mix, const medea_scaling_formula *formula, const double *at)
{
    const double centre = medea_scaling_formula_at(formula, at);
    double errors[MEDEA_SCALING_TERMS] = {0}, spread = fabs(formula->scatter * centre);
    medea_scaling_formula_errors(formula, at, errors);
    for (size_t column = 0; column < formula->term_count; column++)
        spread = hypot(spread, errors[column]);
    if (!isfinite(spread))
        return;
    mix->parts[mix->count].centre = centre;
    mix->parts[mix->count].spread = fmax(spread, 1e-300);
    mix->parts[mix->count].freedom = formula->freedom;
    mix->parts[mix->count++].probability = formula->probability;
    mix->total += formula->probability;
}

static double share_below(const mixture *mix, double value)
{
    double sum = 0;
    for (size_t i = 0; i < mix->count; i++) {
        const double t = (value - mix->parts[i].centre) / mix->parts[i].spread;
        sum += mix->parts[i].probability *
               (fabs(t) > 1e6 ? t > 0 : gsl_cdf_tdist_P(t, mix->parts[i].freedom));
    }
    return sum / mix->total;
}

/* Bisects until the end is known to a small part of its distance from `value`, and then
 * interpolates. `side` is -1 for the lower end. The interval always holds the value. */
static double find_end(const mixture *mix, double value, double side)
{
    const double wanted = 0.5 + side * (0.5 - MEDEA_SCALING_TAIL);
    double near = 0, far = 0;
    for (size_t i = 0; i < mix->count; i++)
        far = fmax(far,
                   side * (mix->parts[i].centre - value) + WIDEST_QUANTILE * mix->parts[i].spread);
    double near_excess = side * (share_below(mix, value) - wanted), far_excess = MEDEA_SCALING_TAIL;
    if (near_excess >= 0)
        return value;
    for (int step = 0; step < 100 && far - near > 0.03 * far; step++) {
        const double middle = near > 0 ? (near + far) / 2 : far / 4;
        const double excess = side * (share_below(mix, value + side * middle) - wanted);
        *(excess < 0 ? &near : &far) = middle;
        *(excess < 0 ? &near_excess : &far_excess) = excess;
    }
    return value + side * (near + (far - near) * near_excess / (near_excess - far_excess));
}

static medea_scaling_estimate predict_in(const medea_scaling_regime *regime, const double *at)
{
    const double value = medea_scaling_formula_at(regime->formulas, at);
    mixture mix = {0};
    for (size_t i = 0; i < regime->formula_count; i++)
        add_formula(&mix, &regime->formulas[i], at);
    if (isnan(value) || mix.count == 0)
        return (medea_scaling_estimate){NAN, NAN, NAN};
    /* Errors relative to the measurements favour the low ones, by twice their variance. */
    const double bias = 2 * pow(fmin(regime->formulas->scatter, 1), 2) * fabs(value);
    return (medea_scaling_estimate){value, find_end(&mix, value, -1),
                                    find_end(&mix, value, 1) + bias};
}

static const medea_scaling_regime *regime_at(const medea_scaling_model *model, const double *at)
{
    return &model->regimes[model->regime_count == 2 &&
                           at[0] > (model->regimes[0].to + model->regimes[1].from) / 2];
}

static double bounded(const medea_scaling_model *model, double value)
{
    return model->never_negative && value < 0 ? 0 : value;
}

double medea_scaling_value(const medea_scaling_model *model, const double *at)
{
    return bounded(model, medea_scaling_formula_at(regime_at(model, at)->formulas, at));
}

/* Moves an end of the interval outwards: away from 0 if `growth` is positive. The errors of log y
 * add as squares. An end beyond 0 stays. */
static double widened(double value, double end, double growth)
{
    const double own = log(end / value);
    return growth == 0 || !isfinite(own)
               ? end
               : value * exp(copysign(hypot(own, fmin(fabs(growth), MEDEA_SCALING_WIDEST_DRIFT)),
                                      growth));
}

static void allow_for_drift(const medea_scaling_model *model, const double *at,
                            medea_scaling_estimate *estimate)
{
    double down = 0, up = 0;
    for (size_t j = 0; j < model->parameter_count; j++) {
        const medea_scaling_drift *drift = &model->drifts[j];
        if (drift->to > 0 && at[j] > drift->to) {
            /* Far out the exponent wanders on, and the integral of a random walk grows so. */
            const double steps = log(at[j] / drift->to);
            const double distance = steps * sqrt(fmax(steps / log(MEDEA_SCALING_TARGET), 1));
            down = hypot(down, drift->down * distance);
            up = hypot(up, drift->up * distance);
        }
    }
    const double value = estimate->value;
    estimate->low = widened(value, estimate->low, MEDEA_SCALING_Z * (value > 0 ? -down : up));
    estimate->high = widened(value, estimate->high, MEDEA_SCALING_Z * (value > 0 ? up : -down));
}

medea_scaling_estimate medea_scaling_predict(const medea_scaling_model *model, const double *at)
{
    const medea_scaling_regime *regimes = model->regimes, *own = regime_at(model, at);
    medea_scaling_estimate estimate = predict_in(own, at);
    if (model->regime_count == 2 && at[0] > regimes[0].to && at[0] < regimes[1].from) {
        const medea_scaling_estimate other = predict_in(&regimes[own == regimes], at);
        estimate.low = fmin(estimate.low, other.low);
        estimate.high = fmax(estimate.high, other.high);
    }
    allow_for_drift(model, at, &estimate);
    return (medea_scaling_estimate){bounded(model, estimate.value), bounded(model, estimate.low),
                                    bounded(model, estimate.high)};
}
