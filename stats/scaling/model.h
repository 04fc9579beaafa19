/* How one quantity depends on one to three parameters: points in, a formula and intervals out.
 *
 * A formula is a constant plus terms, each a coefficient times x^i log2(x)^j for some parameters x
 * (the normal form of Calotoiu et al., SC13). A model keeps the likeliest formulas, so that its
 * intervals cover doubt about the form as well as about the coefficients. Nothing here needs
 * freeing, and all is reentrant. */
#ifndef MEDEA_STATS_SCALING_MODEL_H
#define MEDEA_STATS_SCALING_MODEL_H
#include "base/text.h"
#include <stdint.h>

/* Standard deviations from the middle of a 90% interval to its end. */
#define MEDEA_SCALING_Z 1.645
#define MEDEA_SCALING_TAIL 0.05 /* the probability beyond each end */

/* What any factor costs in a formula's prior: the log of the sum of the weights of all factors. */
#define MEDEA_SCALING_FACTOR_COST 2.7

/* A drift is worked out at this many times the largest measured value. */
#define MEDEA_SCALING_TARGET 4

/* In log y: a factor of 1,000, which says no less than any larger one. */
#define MEDEA_SCALING_WIDEST_DRIFT 7

enum {
    MEDEA_SCALING_PARAMETERS = 3,
    MEDEA_SCALING_TERMS = 4, /* the constant is the first */
    MEDEA_SCALING_FORMULAS = 32
};

/** One measurement. Those at the same place are repetitions. */
typedef struct {
    double at[MEDEA_SCALING_PARAMETERS];
    double value;
} medea_scaling_point;

/** x^(numerator / denominator) log2(x)^logs. A numerator of 0 needs no denominator. */
typedef struct {
    int8_t numerator, denominator, logs;
} medea_scaling_factor;

typedef struct {
    double coefficient;
    medea_scaling_factor factors[MEDEA_SCALING_PARAMETERS];
} medea_scaling_term;

typedef struct {
    medea_scaling_term terms[MEDEA_SCALING_TERMS];
    size_t term_count;
    double probability; /* among the formulas of its regime */
    /* The coefficients' errors are these columns times independent t variables. */
    double errors[MEDEA_SCALING_TERMS][MEDEA_SCALING_TERMS];
    double freedom; /* of those */
    double scatter; /* relative deviation of points that repetitions do not explain */
} medea_scaling_formula;

typedef struct {
    double from, to; /* the range of the first parameter that was measured */
    medea_scaling_formula formulas[MEDEA_SCALING_FORMULAS]; /* the likeliest first */
    size_t formula_count;
} medea_scaling_regime;

/** The error of the formulas themselves: how quickly a cost may stray from them beyond a
 * parameter's measured values. */
typedef struct {
    double from, to;
    double down, up; /* deviations of log y per factor of e; 0 if the data rules straying out */
} medea_scaling_drift;

typedef struct {
    size_t parameter_count;
    medea_scaling_regime regimes[2]; /* two only with one parameter */
    size_t regime_count;
    medea_scaling_drift drifts[MEDEA_SCALING_PARAMETERS];
    size_t place_count;  /* distinct places measured */
    double error;        /* mean relative error at a place when it is left out of the fit */
    double least_error;  /* that it was fitted with */
    bool never_negative; /* as no measurement was, no prediction is */
} medea_scaling_model;

/** The formula's value, and a 90% interval for the mean of many repetitions. */
typedef struct {
    double value, low, high;
} medea_scaling_estimate;

/**
 * Models `points`, in any order, over their first `parameter_count` coordinates. A parameter that
 * never varies is not used. Takes time linear in the places: some 50 microseconds for five places
 * of one parameter, and milliseconds with more parameters.
 *
 * @retval MEDEA_ERR_DATA fewer than 3 places, or a number that is not finite
 */
MEDEA_MUST_USE medea_status medea_scaling_fit(const medea_scaling_point *points, size_t count,
                                              size_t parameter_count, medea_scaling_model *out,
                                              medea_error *err);

/** The same of values that are known to have at least this relative noise. A formula that follows
 * them more closely gets no credit for it, so that the simpler one wins. */
MEDEA_MUST_USE medea_status medea_scaling_fit_noisy(const medea_scaling_point *points, size_t count,
                                                    size_t parameter_count, double least_error,
                                                    medea_scaling_model *out, medea_error *err);

/** NaN where the formula is not defined, as for the logarithm of 0. Between two regimes the
 * interval covers both. */
medea_scaling_estimate medea_scaling_predict(const medea_scaling_model *model, const double *at);

/** The value alone, which is far cheaper. */
double medea_scaling_value(const medea_scaling_model *model, const double *at);

/** Adds "2 + 64 / p", or "3 * p for p <= 5; 100 + p^2 for p >= 6", given the parameters' names. */
void medea_scaling_describe(const medea_scaling_model *model, const char *const *names,
                            medea_text *text);

double medea_scaling_factor_at(medea_scaling_factor factor, double x);
double medea_scaling_formula_at(const medea_scaling_formula *formula, const double *at);

/** Adds to errors[0..term_count) the independent parts of the error of the formula's value. */
void medea_scaling_formula_errors(const medea_scaling_formula *formula, const double *at,
                                  double *errors);

#endif
