/* A cost either follows a formula, or strays from it smoothly (the model discrepancy of Kennedy and
 * O'Hagan, 2001). If it strays, its exponent in a parameter x, d log y / d log x, is the formula's
 * plus a Gaussian process in log x. The process grows in proportion to x, as a missing term of one
 * more power does: such a term is small in the data, and large beyond.
 *
 * Every formula is weighed with every strength of the process, and with none, by how probable it
 * makes the data. Noise hides a straying but does not make it less likely, so only precise data can
 * rule it out. A cost that strays has no reason to resemble a usual formula more than a rare one,
 * so a rare formula that fits is a sign of straying.
 *
 * The process is taken as constant within a few cells. That makes each case a ridge regression on
 * the formula's terms and a few waves. A drift is what all this adds to the interval at a target.
 */
#include "stats/scaling/drift.h"
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MEASURED_CELLS = 6,
    CELLS = MEASURED_CELLS + 2, /* the others reach to the target */
    STRENGTHS = 10,
    MOST_COLUMNS = MEDEA_SCALING_TERMS + MEDEA_SCALING_PARAMETERS * (CELLS + 1) + 1
};

/* The prior, chosen on the seen costs of tests/bench/costs.py. The odds are those of straying from
 * one of the most usual formulas. The size is the deviation of the exponent at the largest measured
 * x, and is lognormal. The reach is the process's length of correlation, in log x. */
static const double straying_odds = 0.2, usual_size = 0.2, size_spread = 0.7, reach = 4;

/* A strength is the size over the noise. The steps serve noise from 0.01% to 100%. */
static const double least_strength = 0.1, strength_step = 3;

/* A bump in noisy data can ask for more, but an exponent is rarely wrong by much over 1. */
static const double fastest_drift = 0.7;

static const double least_weight = 1e-3; /* over the best hypothesis's */

/* One parameter's process. */
typedef struct {
    size_t parameter;
    double edges[CELLS + 1];    /* in log x */
    double waves[CELLS][CELLS]; /* [cell][wave]: the Cholesky factor of the cells' covariances */
    double target[MEDEA_SCALING_PARAMETERS];
} process;

/* One formula with one strength, and its normal forecast at each process's target: of the logarithm
 * of y over the likeliest formula's value. */
typedef struct {
    double weight; /* its logarithm, until all are known */
    bool strays;
    double centres[MEDEA_SCALING_PARAMETERS], spreads[MEDEA_SCALING_PARAMETERS];
} hypothesis;

typedef struct {
    const medea_regression *regression;
    process processes[MEDEA_SCALING_PARAMETERS];
    size_t process_count, wave_count;
    double *waves; /* [wave][place], weighted as the regression's columns are */
    double likeliest[MEDEA_SCALING_PARAMETERS]; /* that formula's values at the targets */
    hypothesis hypotheses[MEDEA_SCALING_FORMULAS * (STRENGTHS + 1)];
    size_t count;
} weighing;

/* The lower triangle of the products of the columns: the terms, the waves and the residuals. Below
 * them is a row of the design for each target. Once terms and waves are eliminated, the rest holds
 * the misfit, and the negatives of each forecast's shift and of its variance over the noise's. */
typedef struct {
    size_t size, terms, residuals;
    double cells[MOST_COLUMNS * (MOST_COLUMNS + 1) / 2];
} products;

static double *row_of(products *matrix, size_t row)
{
    return matrix->cells + row * (row + 1) / 2;
}

/* Matern's of order 3/2, times the growth. The places are in log x, from the largest measured. */
static double covariance(double first, double second)
{
    const double apart = sqrt(3) * fabs(first - second) / reach;
    return (1 + apart) * exp(-apart) * exp(first + second);
}

static void start_process(process *self, const medea_scaling_drift *ranges, size_t parameter)
{
    const double from = log(ranges[parameter].from), to = log(ranges[parameter].to);
    const double inner = (to - from) / MEASURED_CELLS,
                 outer = log(MEDEA_SCALING_TARGET) / (CELLS - MEASURED_CELLS);
    *self = (process){.parameter = parameter};
    for (size_t j = 0; j < MEDEA_SCALING_PARAMETERS; j++)
        self->target[j] = ranges[j].to * (j == parameter ? MEDEA_SCALING_TARGET : 1);
    for (int edge = 0; edge <= CELLS; edge++)
        self->edges[edge] = to + (edge - MEASURED_CELLS) * (edge < MEASURED_CELLS ? inner : outer);
    double middles[CELLS];
    for (size_t a = 0; a < CELLS; a++) {
        middles[a] = (self->edges[a] + self->edges[a + 1]) / 2 - to;
        for (size_t b = 0; b <= a; b++)
            self->waves[a][b] = covariance(middles[a], middles[b]);
        self->waves[a][a] += 1e-9; /* or narrow cells would make it singular */
    }
    gsl_matrix_view view = gsl_matrix_view_array(self->waves[0], CELLS, CELLS);
    gsl_linalg_cholesky_decomp1(&view.matrix);
}

/* What a wave adds to log y at x: the integral of its exponents from the largest measured x. */
static double wave_at(const process *self, size_t wave, double log_x)
{
    double sum = 0;
    for (size_t cell = wave; cell < CELLS; cell++) {
        const double *edges = self->edges + cell;
        sum += self->waves[cell][wave] *
               (fmin(fmax(log_x, edges[0]), edges[1]) - edges[cell < MEASURED_CELLS]);
    }
    return sum;
}

static void tabulate_waves(weighing *self)
{
    const medea_regression *regression = self->regression;
    for (size_t wave = 0; wave < self->wave_count; wave++) {
        const process *own = &self->processes[wave / CELLS];
        for (size_t i = 0; i < regression->count; i++) {
            const medea_scaling_place *place = &regression->places[i];
            self->waves[wave * regression->count + i] =
                medea_regression_weights(regression)[i] * place->mean *
                wave_at(own, wave % CELLS, log(place->at[own->parameter]));
        }
    }
}

/* Gaussian elimination of some columns. Returns the product of their pivots, each times `scale`. */
static double eliminate(products *matrix, size_t from, size_t to, double scale)
{
    double determinant = 1, column[MOST_COLUMNS];
    for (size_t pivot = from; pivot < to; pivot++) {
        const double size = row_of(matrix, pivot)[pivot];
        determinant *= scale * size;
        for (size_t i = pivot + 1; i < matrix->size; i++) {
            double *row = row_of(matrix, i);
            column[i] = row[pivot] / size;
            for (size_t j = pivot + 1; j <= i; j++)
                row[j] -= row[pivot] * column[j];
        }
    }
    return determinant;
}

/* Of the shape that was solved last, with its terms eliminated. */
static products multiply_columns(const weighing *self, const medea_scaling_formula *formula,
                                 double deviation)
{
    const medea_regression *regression = self->regression;
    const size_t terms = formula->term_count, residuals = terms + self->wave_count;
    const double *columns[MOST_COLUMNS];
    products matrix = {residuals + 1 + self->process_count, terms, .residuals = residuals};
    for (size_t i = 0; i <= residuals; i++) {
        columns[i] = i < terms       ? medea_regression_column(regression, i)
                     : i < residuals ? self->waves + (i - terms) * regression->count
                                     : medea_regression_residuals(regression);
        for (size_t j = 0; j <= i; j++)
            row_of(&matrix, i)[j] = medea_dot(columns[i], columns[j], regression->count);
    }
    for (size_t j = 0; j < self->process_count; j++) {
        const process *own = &self->processes[j];
        double *row = row_of(&matrix, residuals + 1 + j);
        const double value = medea_scaling_formula_at(formula, own->target);
        medea_scaling_formula_errors(formula, own->target, row);
        for (size_t term = 0; term < terms; term++)
            row[term] /= deviation * value;
        for (size_t wave = 0; wave < CELLS; wave++)
            row[terms + j * CELLS + wave] = wave_at(own, wave, own->edges[CELLS]);
    }
    eliminate(&matrix, 0, terms, 1);
    return matrix;
}

/* The logarithm of the prior odds of one step of strength, at which the process has this size. */
static double straying_prior(double size)
{
    const double z = log(size / usual_size) / size_spread;
    return log(straying_odds * log(strength_step) / size_spread / sqrt(2 * M_PI)) - z * z / 2;
}

static hypothesis weigh_strength(const weighing *self, const medea_solution *solution,
                                 products matrix, double strength)
{
    const size_t terms = matrix.terms, residuals = matrix.residuals;
    const double freedom = self->regression->observations - (double)terms;
    hypothesis out = {solution->evidence, .strays = strength > 0};
    double variance = solution->variance;
    if (out.strays) {
        for (size_t wave = terms; wave < residuals; wave++)
            row_of(&matrix, wave)[wave] += 1 / (strength * strength);
        const double determinant = eliminate(&matrix, terms, residuals, strength * strength);
        variance = medea_regression_variance(self->regression,
                                             row_of(&matrix, residuals)[residuals], terms);
        out.weight += solution->rarity + straying_prior(strength * sqrt(variance)) -
                      (log(determinant) + freedom * log(variance / solution->variance)) / 2;
    }
    for (size_t j = 0; j < self->process_count; j++) {
        const double *row = row_of(&matrix, residuals + 1 + j);
        out.centres[j] = -row[residuals];
        /* A normal of this variance has about the interval of Student's t. */
        out.spreads[j] = sqrt(-row[residuals + 1 + j] * variance * (1 + 2 / freedom));
    }
    return out;
}

/* The likeliest shape comes first. */
static void weigh_shape(weighing *self, const medea_formula_shape *shape)
{
    medea_solution solution;
    if (!medea_regression_solve(self->regression, shape, &solution))
        return;
    const medea_scaling_formula formula =
        medea_regression_formula(self->regression, shape, &solution);
    const products matrix = multiply_columns(self, &formula, sqrt(solution.variance));
    double offsets[MEDEA_SCALING_PARAMETERS] = {0}, strength = 0;
    for (size_t j = 0; j < self->process_count; j++) {
        const double value = medea_scaling_formula_at(&formula, self->processes[j].target);
        self->likeliest[j] = self->count ? self->likeliest[j] : value;
        offsets[j] = log(value / self->likeliest[j]);
    }
    for (int step = 0; step <= STRENGTHS; step++) {
        hypothesis next = weigh_strength(self, &solution, matrix, strength);
        for (size_t j = 0; j < self->process_count; j++)
            next.centres[j] += offsets[j];
        if (isfinite(next.weight))
            self->hypotheses[self->count++] = next;
        strength = fmax(strength * strength_step, least_strength);
    }
}

/* Those without straying all stay, since the drift is measured against them. */
static void keep_likely(weighing *self)
{
    double best = -INFINITY;
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++)
        best = fmax(best, self->hypotheses[i].weight);
    for (hypothesis *at = self->hypotheses; at < self->hypotheses + self->count; at++) {
        at->weight = exp(at->weight - best);
        if (at->weight > least_weight || !at->strays)
            self->hypotheses[kept++] = *at;
    }
    self->count = kept;
}

/* How far from the likeliest formula the interval of log y ends, on the side -1 or 1. A hypothesis
 * whose y has the other sign has no say. */
static double interval_end(const weighing *self, size_t target, double side, bool with_straying)
{
    double near = 1e-6, far = MEDEA_SCALING_WIDEST_DRIFT;
    while (far > 1.01 * near) {
        const double middle = sqrt(near * far);
        double beyond = 0, total = 0;
        for (const hypothesis *at = self->hypotheses; at < self->hypotheses + self->count; at++) {
            const double z = (middle - side * at->centres[target]) / at->spreads[target];
            if (!isfinite(z) || (at->strays && !with_straying))
                continue;
            beyond += at->weight * erfc(z * M_SQRT1_2) / 2;
            total += at->weight;
        }
        *(beyond > MEDEA_SCALING_TAIL * total ? &near : &far) = middle;
    }
    return near;
}

static double added_rate(const weighing *self, size_t target, double side)
{
    const double with = interval_end(self, target, side, true),
                 without = interval_end(self, target, side, false);
    return fmin(fastest_drift, sqrt(fmax(with * with - without * without, 0)) / MEDEA_SCALING_Z /
                                   log(MEDEA_SCALING_TARGET));
}

static void find_ranges(const medea_regression *regression, medea_scaling_drift *out)
{
    for (size_t j = 0; j < MEDEA_SCALING_PARAMETERS; j++) {
        out[j] = (medea_scaling_drift){.from = INFINITY, .to = -INFINITY};
        for (size_t i = 0; i < regression->count; i++) {
            out[j].from = fmin(out[j].from, regression->places[i].at[j]);
            out[j].to = fmax(out[j].to, regression->places[i].at[j]);
        }
    }
}

bool medea_scaling_find_drifts(const medea_regression *regression, const medea_shortlist *list,
                               medea_scaling_drift *out)
{
    weighing self = {.regression = regression};
    find_ranges(regression, out);
    for (size_t j = 0; j < regression->parameter_count; j++)
        if (out[j].from > 0 && out[j].from < out[j].to)
            start_process(&self.processes[self.process_count++], out, j);
    self.wave_count = self.process_count * CELLS;
    if (self.wave_count == 0)
        return true;
    self.waves = calloc(self.wave_count * regression->count, sizeof *self.waves);
    if (!self.waves)
        return false;
    tabulate_waves(&self);
    for (size_t i = 0; i < list->count; i++)
        weigh_shape(&self, &list->best[i].shape);
    free(self.waves);
    keep_likely(&self);
    for (size_t j = 0; j < self.process_count; j++) {
        out[self.processes[j].parameter].down = added_rate(&self, j, -1);
        out[self.processes[j].parameter].up = added_rate(&self, j, 1);
    }
    return true;
}
