/* Weighted least squares of one set of terms, and how probable that set is. */
#ifndef MEDEA_STATS_SCALING_REGRESSION_H
#define MEDEA_STATS_SCALING_REGRESSION_H
#include "stats/scaling/model.h"

enum { MEDEA_FACTOR_CHOICES = 59, MEDEA_USUAL_CHOICES = 23 /* the cheapest, which come first */ };

/** The factors that terms are made of. The first is 1; `cost` is -log of a prior weight. */
typedef struct {
    medea_scaling_factor factor;
    double cost;
} medea_factor_choice;
extern const medea_factor_choice medea_factor_choices[MEDEA_FACTOR_CHOICES];

/** The repetitions at one place. */
typedef struct {
    double at[MEDEA_SCALING_PARAMETERS];
    double count, mean, squares; /* of deviations from the mean */
    double scale;                /* what errors are relative to */
    double factors[MEDEA_SCALING_PARAMETERS][MEDEA_FACTOR_CHOICES];
} medea_scaling_place;

/** The terms besides the constant, as choices of factors. Sorted, with the unused (all 0) last. */
typedef struct {
    uint8_t terms[MEDEA_SCALING_TERMS - 1][MEDEA_SCALING_PARAMETERS];
} medea_formula_shape;

typedef struct {
    /* Given. `work` has room for (MEDEA_SCALING_TERMS + 2) * count numbers. */
    const medea_scaling_place *places;
    size_t count, parameter_count;
    double *work;
    bool by_repetition; /* each repetition is an observation; else each mean is one */
    double least_error; /* relative; a closer fit counts as no better. May be 0 */

    /* Set by medea_regression_prepare. */
    double observations, within; /* the relative squares among repetitions */
    double constants[MEDEA_SCALING_TERMS + 1];
} medea_regression;

typedef struct {
    size_t term_count;
    double coefficients[MEDEA_SCALING_TERMS];
    double inverse[MEDEA_SCALING_TERMS][MEDEA_SCALING_TERMS]; /* of R in X = QR */
    double misfit;   /* the weighted squares by which the means miss the formula */
    double variance; /* of one observation, relative */
    double evidence; /* log of the data's probability under the shape, times its prior weight */
    double rarity;   /* what that loses because rare factors and further terms are less likely */
} medea_solution;

static inline double medea_dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The parts of `work`, each with a number per place. Those of the shape solved last are weighted,
 * and its terms' columns are orthonormal. */
static inline double *medea_regression_weights(const medea_regression *regression)
{
    return regression->work;
}

static inline double *medea_regression_residuals(const medea_regression *regression)
{
    return regression->work + regression->count;
}

static inline double *medea_regression_column(const medea_regression *regression, size_t term)
{
    return regression->work + (2 + term) * regression->count;
}

void medea_regression_prepare(medea_regression *regression);

/** False if the places cannot tell the terms apart, or a term is not finite at one. */
bool medea_regression_solve(const medea_regression *regression, const medea_formula_shape *shape,
                            medea_solution *out);

/** The relative variance of one observation, if a fit of so many terms leaves this misfit. */
double medea_regression_variance(const medea_regression *regression, double misfit,
                                 size_t term_count);

/** Of the shape solved last: the sum over places of the relative error when each is left out. */
double medea_regression_left_out_error(const medea_regression *regression, size_t term_count);

/** Whether the means miss the formula by more than the repetitions explain. */
bool medea_regression_lacks_fit(const medea_regression *regression, const medea_solution *solution);

medea_scaling_formula medea_regression_formula(const medea_regression *regression,
                                               const medea_formula_shape *shape,
                                               const medea_solution *solution);

#endif
