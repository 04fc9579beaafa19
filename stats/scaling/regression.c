/* Errors are taken as normal, and in proportion to the value. With n observations, k terms whose
 * share of the value is of the order of 1 a priori, and the prior 1/sigma, the evidence is
 *
 *     Gamma((n - k) / 2) (pi S)^(-(n - k) / 2) n^(-k / 2),    S the sum of relative squares.
 *
 * The systems are so small and so many that Gram-Schmidt is done here, without GSL's allocations.
 */
#include "stats/scaling/regression.h"
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

#define FINEST_ERROR 1e-11  /* below it all fits are exact, and the simplest wins */
#define FURTHER_TERM_COST 3 /* with one parameter */
#define LACK_OF_FIT_LEVEL 0.01
#define ENOUGH_REPETITIONS 3 /* fewer cannot show that a place has no offset of its own */

/* Takes the part along `unit` out of `vector`, and returns its length. */
static double project_out(double *vector, const double *unit, size_t count)
{
    const double length = medea_dot(vector, unit, count);
    for (size_t i = 0; i < count; i++)
        vector[i] -= length * unit[i];
    return length;
}

void medea_regression_prepare(medea_regression *regression)
{
    regression->observations = regression->within = 0;
    for (size_t i = 0; i < regression->count; i++) {
        const medea_scaling_place *place = &regression->places[i];
        const double count = regression->by_repetition ? place->count : 1;
        medea_regression_weights(regression)[i] = sqrt(count) / place->scale;
        regression->observations += count;
        if (regression->by_repetition)
            regression->within += place->squares / place->scale / place->scale;
    }
    const double n = regression->observations;
    int sign;
    for (size_t k = 1; k <= MEDEA_SCALING_TERMS && (double)k < n; k++)
        regression->constants[k] = lgamma_r((n - (double)k) / 2, &sign) - (double)k / 2 * log(n);
}

static size_t count_terms(const medea_formula_shape *shape)
{
    static const uint8_t unused[MEDEA_SCALING_PARAMETERS];
    size_t count = 1;
    while (count < MEDEA_SCALING_TERMS &&
           memcmp(shape->terms[count - 1], unused, sizeof unused) != 0)
        count++;
    return count;
}

/* Makes the column of `term` orthonormal to the earlier ones, and extends the inverse of R. */
static bool add_column(const medea_regression *regression, const medea_formula_shape *shape,
                       size_t term, medea_solution *out)
{
    const size_t count = regression->count;
    double *column = medea_regression_column(regression, term), along[MEDEA_SCALING_TERMS];
    for (size_t i = 0; i < count; i++) {
        column[i] = medea_regression_weights(regression)[i];
        for (size_t j = 0; term > 0 && j < regression->parameter_count; j++)
            column[i] *= regression->places[i].factors[j][shape->terms[term - 1][j]];
    }
    const double whole = medea_dot(column, column, count);
    for (size_t earlier = 0; earlier < term; earlier++)
        along[earlier] = project_out(column, medea_regression_column(regression, earlier), count);
    const double rest = medea_dot(column, column, count), inverse = 1 / sqrt(rest);
    if (!(rest > 1e-14 * whole) || !isfinite(whole))
        return false;
    for (size_t i = 0; i < count; i++)
        column[i] *= inverse;
    out->inverse[term][term] = inverse;
    for (size_t row = 0; row < term; row++)
        out->inverse[row][term] = -inverse * medea_dot(out->inverse[row], along, term);
    return true;
}

/* Returns -log of the shape's prior weight, of which `rarity` is a part. A factor that several
 * terms share is paid for once. */
static double shape_cost(const medea_formula_shape *shape, size_t term_count,
                         size_t parameter_count, double *rarity)
{
    const double further_terms = term_count > 2 ? (double)(term_count - 2) : 0;
    double cost = parameter_count > 1 ? further_terms : 0;
    *rarity = parameter_count > 1 ? 0 : further_terms * FURTHER_TERM_COST;
    for (size_t j = 0; j < parameter_count; j++)
        for (size_t term = 0, distinct = 0; term + 1 < term_count; term++) {
            const uint8_t choice = shape->terms[term][j];
            bool is_new = choice != 0;
            for (size_t earlier = 0; earlier < term; earlier++)
                is_new &= shape->terms[earlier][j] != choice;
            if (!is_new)
                continue;
            *rarity += medea_factor_choices[choice].cost;
            cost += MEDEA_SCALING_FACTOR_COST +
                    (parameter_count > 1 && distinct++ > 0 ? FURTHER_TERM_COST : 0);
        }
    return cost + *rarity;
}

/* Costs add up, so a coefficient is unlikely to be negative; a constant less so, as in p - 1. */
static double sign_cost(const medea_solution *solution)
{
    double cost = 0;
    for (size_t term = 0; term < solution->term_count; term++) {
        const double *row = solution->inverse[term];
        const double z = solution->coefficients[term] /
                         sqrt(solution->variance * medea_dot(row, row, solution->term_count));
        const double allowance = term == 0 ? 0.2 : 0.02;
        if (z < 4)
            cost -= log(allowance + (1 - allowance) * erfc(-z * M_SQRT1_2) / 2);
    }
    return cost;
}

double medea_regression_variance(const medea_regression *regression, double misfit,
                                 size_t term_count)
{
    const double least = fmax(regression->least_error, FINEST_ERROR);
    return fmax((misfit + regression->within) / (regression->observations - (double)term_count),
                least * least);
}

bool medea_regression_solve(const medea_regression *regression, const medea_formula_shape *shape,
                            medea_solution *out)
{
    const size_t count = regression->count, terms = count_terms(shape);
    double *residuals = medea_regression_residuals(regression), along[MEDEA_SCALING_TERMS];
    if (terms >= count || (terms > 2 && terms + 2 > count))
        return false;
    *out = (medea_solution){.term_count = terms};
    for (size_t i = 0; i < count; i++)
        residuals[i] = medea_regression_weights(regression)[i] * regression->places[i].mean;
    for (size_t term = 0; term < terms; term++) {
        if (!add_column(regression, shape, term, out))
            return false;
        along[term] = project_out(residuals, medea_regression_column(regression, term), count);
    }
    for (size_t term = 0; term < terms; term++)
        out->coefficients[term] = medea_dot(out->inverse[term], along, terms);
    const double freedom = regression->observations - (double)terms;
    out->misfit = medea_dot(residuals, residuals, count);
    out->variance = medea_regression_variance(regression, out->misfit, terms);
    out->evidence =
        regression->constants[terms] - freedom / 2 * log(M_PI * freedom * out->variance) -
        shape_cost(shape, terms, regression->parameter_count, &out->rarity) - sign_cost(out);
    return isfinite(out->evidence);
}

/* A residual over 1 less its leverage is that of the fit without its place. */
double medea_regression_left_out_error(const medea_regression *regression, size_t term_count)
{
    double sum = 0;
    for (size_t i = 0; i < regression->count; i++) {
        double leverage = 0;
        for (size_t term = 0; term < term_count; term++)
            leverage += medea_regression_column(regression, term)[i] *
                        medea_regression_column(regression, term)[i];
        const double relative = fabs(medea_regression_residuals(regression)[i]) /
                                medea_regression_weights(regression)[i] /
                                regression->places[i].scale;
        sum += relative > FINEST_ERROR ? relative / fmax(1 - leverage, 1e-9) : 0;
    }
    return sum;
}

bool medea_regression_lacks_fit(const medea_regression *regression, const medea_solution *solution)
{
    const double between = (double)(regression->count - solution->term_count);
    const double within = regression->observations - (double)regression->count;
    const double ratio = (solution->misfit / between) / (regression->within / within);
    return ratio > 1e6 ||
           (ratio > 1 && gsl_cdf_fdist_Q(ratio, between, within) < LACK_OF_FIT_LEVEL);
}

/* What rounding leaves of a constant that is 0. */
static bool is_rounding(const medea_regression *regression, double constant)
{
    for (size_t i = 0; i < regression->count; i++)
        if (fabs(constant) > 1e-9 * regression->places[i].scale)
            return false;
    return true;
}

medea_scaling_formula medea_regression_formula(const medea_regression *regression,
                                               const medea_formula_shape *shape,
                                               const medea_solution *solution)
{
    const bool exact = solution->variance <= FINEST_ERROR * FINEST_ERROR;
    const double deviation = sqrt(solution->variance);
    const double repetitions = regression->observations / (double)regression->count;
    medea_scaling_formula formula = {
        .term_count = solution->term_count,
        .freedom = regression->observations - (double)solution->term_count,
        .scatter = repetitions >= ENOUGH_REPETITIONS && !exact ? 0 : deviation / sqrt(repetitions)};
    for (size_t term = 0; term < solution->term_count; term++) {
        formula.terms[term].coefficient = solution->coefficients[term];
        for (size_t j = 0; term > 0 && j < regression->parameter_count; j++)
            formula.terms[term].factors[j] = medea_factor_choices[shape->terms[term - 1][j]].factor;
        for (size_t column = 0; column < solution->term_count; column++)
            formula.errors[term][column] = deviation * solution->inverse[term][column];
    }
    if (is_rounding(regression, solution->coefficients[0]))
        formula.terms[0].coefficient = 0;
    return formula;
}
