/* The formula of a time that no count explains.
 *
 * A few noisy times fit many formulas about as well, and those part widely beyond the runs. So the
 * formulas that the search proposes are weighed by what is known of programs: their work has a
 * whole exponent, little of it is fixed, and an operation costs more once the data has outgrown the
 * cache. That rise ends, but a formula alone would take it for a higher exponent. The weighted
 * median of the formulas is kept, and their spread gives the interval. */
#include "analysis/predict/builder.h"
#include "base/sort.h"
#include <stdlib.h>

/* The caches that a core may have to itself, and by how many times its cost an operation that
 * misses may be dearer. Together they are as likely as no cache that matters. */
static const double cache_mebibytes[] = {4, 8, 16, 32}, miss_costs[] = {0.5, 1.5, 4};

enum {
    MOST_CACHES = MEDEA_COUNT(cache_mebibytes) * MEDEA_COUNT(miss_costs),
    MOST_CANDIDATES = (MOST_CACHES + 1) * MEDEA_SCALING_FORMULAS,
    MOST_NOISE_FREEDOM = 5 /* however many repetitions there are, the sizes may differ in more */
};

/* Minus the logarithms of prior odds. */
#define FURTHER_TERM_COST 2
#define LOGARITHM_COST 2 /* but n log n is as common as n */
/* By an exponent's denominator. Halves and thirds come from cutting up planes and volumes. */
static const double exponent_costs[] = {[1] = 0, [2] = 3, [3] = 4, [4] = 6};

#define USUAL_FIXED_SHARE 0.15 /* of the shortest time */
#define LEAST_MISFIT 0.02      /* a real time follows no formula more closely */
#define EXACT 1e-4             /* a closer fit is of simulated times, which do not drift */
#define LEAST_DRIFT 0.08       /* of a real time, each time that a parameter grows by e */
#define TAIL 0.1 /* of the formulas; the doubts about coefficients and costs come on top */

typedef struct {
    medea_cache_cost cache;
    medea_scaling_model model;
} proposal;

typedef struct {
    const proposal *from;
    const medea_scaling_formula *formula; /* of its last regime */
    double prior, squares;                /* a logarithm; of the relative misses */
    size_t coefficient_count;
} candidate;

typedef struct {
    const medea_builder *builder;
    double *means; /* a series, with a configuration's mean at its first run and NaN elsewhere */
    double place_count, shortest, longest;
    double noise, noise_freedom; /* the relative deviation of such a mean */
    proposal *proposals;
    candidate candidates[MOST_CANDIDATES];
    double weights[MOST_CANDIDATES];
    size_t proposal_count, candidate_count;
} weighing;

/* The mean of all repetitions shows the shape best: the quickest is one lucky run. Neighbours in
 * time are disturbed alike, so a mean's noise is taken as half of a run's, however many it has. */
static void average(weighing *self, const double *series, const bool *chosen)
{
    const medea_grid *grid = &self->builder->space->grid;
    double squares = 0, freedom = 0;
    self->shortest = INFINITY;
    for (const medea_side *side = grid->sides; side < grid->sides + grid->side_count; side++) {
        double count = 0, sum = 0, sum_of_squares = 0;
        for (size_t run = side->first; run < side->first + side->count; run++) {
            self->means[run] = NAN;
            if (!chosen[run] || isnan(series[run]))
                continue;
            count++;
            sum += series[run];
            sum_of_squares += series[run] * series[run];
        }
        if (count == 0)
            continue;
        const double mean = self->means[side->first] = sum / count;
        self->place_count++;
        self->shortest = fmin(self->shortest, mean);
        self->longest = fmax(self->longest, mean);
        squares += mean > 0 ? fmax(sum_of_squares / mean / mean - count, 0) : 0;
        freedom += count - 1;
    }
    self->noise = freedom > 0 ? sqrt(squares / freedom) / 2 : 0;
    self->noise_freedom = fmin(freedom, MOST_NOISE_FREEDOM);
}

static double slowdown_at(const weighing *self, medea_cache_cost cache, const double *at)
{
    return medea_cache_slowdown(cache, medea_application_data_bytes(self->builder->model, at));
}

static double value_of(const weighing *self, const candidate *which, const double *at)
{
    const medea_scaling_model *model = &which->from->model;
    const bool is_early = model->regime_count == 2 && at[0] < model->regimes[1].from;
    return medea_scaling_formula_at(is_early ? model->regimes[0].formulas : which->formula, at) *
           slowdown_at(self, which->from->cache, at);
}

static double factor_cost(medea_scaling_factor factor)
{
    if (factor.numerator == 0 && factor.logs == 0)
        return 0;
    const bool is_n_log_n = factor.numerator == 1 && factor.denominator == 1 && factor.logs == 1;
    const bool is_steep = abs(factor.numerator) > 3 * factor.denominator;
    return MEDEA_SCALING_FACTOR_COST + (is_n_log_n ? 0 : factor.logs * LOGARITHM_COST) +
           exponent_costs[is_steep ? 3 : MEDEA_MIN(factor.denominator, 4)];
}

static double formula_cost(const weighing *self, const medea_scaling_formula *formula)
{
    if (formula->term_count == 1)
        return 0;
    double cost = (double)(formula->term_count - 2) * FURTHER_TERM_COST;
    for (size_t term = 1; term < formula->term_count; term++)
        for (size_t j = 0; j < MEDEA_SCALING_PARAMETERS; j++)
            cost += factor_cost(formula->terms[term].factors[j]);
    const double fixed = fabs(formula->terms[0].coefficient) / self->shortest;
    return cost + log(USUAL_FIXED_SHARE + fmin(fixed, 1));
}

static void add_candidate(weighing *self, const proposal *from,
                          const medea_scaling_formula *formula, double probability)
{
    candidate next = {from, formula, log(probability) - formula_cost(self, formula),
                      .coefficient_count = formula->term_count};
    if (from->model.regime_count == 2) {
        next.prior -= FURTHER_TERM_COST + formula_cost(self, from->model.regimes[0].formulas);
        next.coefficient_count += from->model.regimes[0].formulas->term_count;
    }
    /* A time near 0 must not outweigh all others. */
    const double least = fmax(self->shortest, EXACT * self->longest);
    for (size_t run = 0; run < self->builder->observed->run_count; run++) {
        const double mean = self->means[run];
        if (!isnan(mean))
            next.squares += pow(
                (value_of(self, &next, self->builder->points[run]) - mean) / fmax(mean, least), 2);
    }
    if (isfinite(next.squares) && value_of(self, &next, self->builder->far) > 0)
        self->candidates[self->candidate_count++] = next;
}

static void propose(weighing *self, medea_cache_cost cache, double probability)
{
    const medea_builder *builder = self->builder;
    double *cached = medea_builder_series(builder);
    if (!cached)
        return;
    proposal *next = &self->proposals[self->proposal_count++];
    next->cache = cache;
    for (size_t run = 0; run < builder->observed->run_count; run++)
        cached[run] = self->means[run] / slowdown_at(self, cache, builder->points[run]);
    medea_builder_search(builder, cached, NULL, self->noise, &next->model);
    const medea_scaling_regime *last = &next->model.regimes[next->model.regime_count - 1];
    for (size_t i = 0; i < last->formula_count; i++)
        add_candidate(self, next, &last->formulas[i], probability);
}

/* A cache that holds the largest run's data left no mark on the times. */
static void propose_all(weighing *self, bool tries_caches)
{
    const double each = 0.5 / MOST_CACHES;
    size_t outgrown = 0;
    while (tries_caches && outgrown < MEDEA_COUNT(cache_mebibytes) &&
           ldexp(cache_mebibytes[outgrown], 20) < self->builder->model->largest_data)
        outgrown++;
    const size_t count = outgrown * MEDEA_COUNT(miss_costs);
    propose(self, (medea_cache_cost){0}, 1 - each * (double)count);
    for (size_t i = 0; i < outgrown; i++)
        for (size_t k = 0; k < MEDEA_COUNT(miss_costs); k++)
            propose(self, (medea_cache_cost){ldexp(cache_mebibytes[i], 20), miss_costs[k]}, each);
}

/* The evidence of stats/scaling/regression.c, with the repetitions' noise as the variance's prior.
 * Returns whether some formula is exact. */
static bool weigh(weighing *self)
{
    double closest = INFINITY, best = -INFINITY;
    for (size_t i = 0; i < self->candidate_count; i++)
        closest = fmin(closest, sqrt(self->candidates[i].squares / self->place_count));
    const bool is_exact = closest + self->noise < EXACT;
    const double least = is_exact ? EXACT : LEAST_MISFIT;
    for (size_t i = 0; i < self->candidate_count; i++) {
        const candidate *at = &self->candidates[i];
        const double coefficients = (double)at->coefficient_count;
        const double freedom = fmax(self->place_count - coefficients, 1) + self->noise_freedom;
        const double squares =
            at->squares + self->noise_freedom * self->noise * self->noise + freedom * least * least;
        int sign;
        self->weights[i] = at->prior + lgamma_r(freedom / 2, &sign) -
                           freedom / 2 * log(M_PI * squares) -
                           coefficients / 2 * log(self->place_count);
        best = fmax(best, self->weights[i]);
    }
    for (size_t i = 0; i < self->candidate_count; i++)
        self->weights[i] = exp(self->weights[i] - best);
    return is_exact;
}

/* The index of the value that has `share` of the weight below it. `order` is scratch. */
static size_t find_quantile(const double *values, const double *weights, size_t count, double share,
                            size_t *order)
{
    double total = 0, below = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    medea_order_descending(values, count, order);
    while (count > 1 && (below += weights[order[count - 1]]) < share * total)
        count--;
    return order[count - 1];
}

static const candidate *candidate_at(const weighing *self, const double *at, double share)
{
    double values[MOST_CANDIDATES];
    size_t order[MOST_CANDIDATES];
    for (size_t i = 0; i < self->candidate_count; i++)
        values[i] = value_of(self, &self->candidates[i], at);
    return &self->candidates[find_quantile(values, self->weights, self->candidate_count, share,
                                           order)];
}

/* How far the other formulas part from the `kept` one, as one parameter grows beyond the runs. */
static double drift_rate(const weighing *self, const candidate *kept, size_t parameter,
                         double share)
{
    double at[MEDEA_SCALING_PARAMETERS];
    for (size_t j = 0; j < MEDEA_SCALING_PARAMETERS; j++)
        at[j] = self->builder->far[j] / (j == parameter ? 1 : MEDEA_SCALING_TARGET);
    const double ratio =
        value_of(self, candidate_at(self, at, share), at) / value_of(self, kept, at);
    return ratio > 0 ? fabs(log(ratio)) / MEDEA_SCALING_Z / log(MEDEA_SCALING_TARGET) : 0;
}

/* The prediction is for an undisturbed run. So the formula is lowered until a third of the runs lie
 * below it, the long ones counting most. */
static double undisturbed_share(const weighing *self, const candidate *kept, const double *series,
                                const bool *chosen)
{
    const medea_builder *builder = self->builder;
    const size_t runs = builder->observed->run_count;
    double *ratios = medea_builder_series(builder), *weights = medea_builder_series(builder);
    size_t *order = medea_pool_take(builder->pool, runs, sizeof *order), count = 0;
    for (size_t run = 0; ratios && weights && order && run < runs; run++) {
        const double seconds = value_of(self, kept, builder->points[run]);
        ratios[count] = series[run] / seconds;
        weights[count] = sqrt(seconds);
        count += chosen[run] && ratios[count] > 0 && seconds > 0;
    }
    return count > 0 && builder->model->disturbance > 0
               ? ratios[find_quantile(ratios, weights, count, MEDEA_QUICKEST_SHARE, order)]
               : 1;
}

static void keep_only(medea_scaling_regime *regime, medea_scaling_formula formula, double factor)
{
    for (size_t term = 0; term < formula.term_count; term++) {
        formula.terms[term].coefficient *= factor;
        for (size_t column = 0; column < formula.term_count; column++)
            formula.errors[term][column] *= factor;
    }
    formula.probability = 1;
    regime->formulas[0] = formula;
    regime->formula_count = 1;
}

static void conclude(weighing *self, const double *series, const bool *chosen,
                     medea_scaling_model *out, medea_cache_cost *cache)
{
    const double least_drift = weigh(self) ? 0 : LEAST_DRIFT;
    const candidate *kept = candidate_at(self, self->builder->far, 0.5);
    const double factor = undisturbed_share(self, kept, series, chosen);
    *out = kept->from->model;
    if (cache)
        *cache = kept->from->cache;
    for (size_t i = 0; i < out->regime_count; i++)
        keep_only(&out->regimes[i],
                  i + 1 == out->regime_count ? *kept->formula : out->regimes[i].formulas[0],
                  factor);
    for (size_t j = 0; j < out->parameter_count; j++) {
        out->drifts[j].to = self->builder->far[j] / MEDEA_SCALING_TARGET;
        out->drifts[j].down = hypot(least_drift, drift_rate(self, kept, j, TAIL));
        out->drifts[j].up = hypot(least_drift, drift_rate(self, kept, j, 1 - TAIL));
    }
}

void medea_builder_fit_times(const medea_builder *self, const double *series, const bool *chosen,
                             medea_scaling_model *out, medea_cache_cost *cache)
{
    medea_pool scratch = {0};
    weighing *all = medea_pool_take(&scratch, 1, sizeof *all);
    if (all) {
        all->builder = self;
        all->means = medea_pool_take(&scratch, self->observed->run_count, sizeof *all->means);
        all->proposals = medea_pool_take(&scratch, MOST_CACHES + 1, sizeof *all->proposals);
    }
    self->pool->failed |= scratch.failed;
    if (all && !scratch.failed) {
        average(all, series, chosen);
        propose_all(all, cache != NULL);
    }
    if (all && all->candidate_count > 0)
        conclude(all, series, chosen, out, cache);
    else /* the times fall to 0, or are all 0 */
        medea_builder_fit(self, series, chosen, out);
    medea_pool_release(&scratch);
}
