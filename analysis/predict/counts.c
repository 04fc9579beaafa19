/* Counts as formulas. An inner loop's trips are modelled for each time that it is entered, a branch
 * as a probability, and a call for each trip of its loop. Each factor is then a simple formula, and
 * what depends on the data stays apart from what does not. */
#include "analysis/predict/builder.h"
#include "base/sort.h"
#include <stdlib.h>

enum { KEPT_FORMULAS = 6, DEEPEST_CHAIN = 64 };

#define KEPT_PROBABILITY 0.97
/* Of how far a cost strays from its formula. Caches and contention do not bend a count. */
#define COUNT_DRIFT 0.5
#define EXACT 1e-6

double *medea_builder_series(const medea_builder *self)
{
    return medea_pool_take(self->pool, self->observed->run_count, sizeof(double));
}

double *medea_builder_readings(const medea_builder *self, uint32_t node, medea_seen seen,
                               bool peaks)
{
    double *series = medea_builder_series(self);
    for (size_t run = 0; series && run < self->observed->run_count; run++) {
        const medea_reading reading = self->observed->nodes[node].readings[run][seen];
        series[run] = peaks ? reading.peak : reading.mean;
    }
    return series;
}

double medea_builder_median(const medea_builder *self, const double *series, const bool *chosen,
                            size_t side)
{
    const medea_side *runs = &self->space->grid.sides[side];
    double *values = calloc(runs->count, sizeof *values);
    size_t count = 0;
    self->pool->failed |= !values;
    for (size_t run = runs->first; values && run < runs->first + runs->count; run++)
        if (chosen[run] && !isnan(series[run]))
            values[count++] = series[run];
    medea_sort(values, count);
    const double median = medea_quantile(values, count, 0.5);
    free(values);
    return median;
}

double medea_builder_largest(const medea_builder *self, const double *series, const bool *chosen)
{
    double largest = 0;
    for (size_t run = 0; run < self->observed->run_count && !isnan(largest); run++)
        if (chosen[run] && !(series[run] <= largest))
            largest = series[run];
    return largest;
}

static void set_constant(const medea_scaling_point *points, size_t count, medea_scaling_model *out)
{
    medea_scaling_formula formula = {
        .term_count = 1, .probability = 1, .freedom = fmax((double)count - 1, 1)};
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += points[i].value / (double)count;
    for (size_t i = 0; mean > 0 && i < count; i++)
        squares += pow(points[i].value / mean - 1, 2);
    formula.terms[0].coefficient = mean;
    formula.scatter = sqrt(squares / formula.freedom);
    *out = (medea_scaling_model){out->parameter_count, .regime_count = 1, .error = formula.scatter,
                                 .never_negative = true};
    out->regimes[0].formulas[0] = formula;
    out->regimes[0].formula_count = 1;
}

/* A model stands in a file for people to read, so the unlikely formulas go. */
static void trim(medea_scaling_regime *regime)
{
    double kept = 0;
    size_t count = 0;
    while (count < MEDEA_MIN(regime->formula_count, KEPT_FORMULAS) && kept < KEPT_PROBABILITY)
        kept += regime->formulas[count++].probability;
    regime->formula_count = count;
}

void medea_builder_search(const medea_builder *self, const double *series, const bool *chosen,
                          double noise, medea_scaling_model *out)
{
    medea_scaling_point *points = calloc(self->observed->run_count, sizeof *points);
    size_t count = 0;
    for (size_t run = 0; points && run < self->observed->run_count; run++)
        if ((!chosen || chosen[run]) && !isnan(series[run])) {
            memcpy(points[count].at, self->points[run], sizeof points->at);
            points[count++].value = series[run];
        }
    out->parameter_count = self->model->parameter_count;
    const medea_status status =
        points ? medea_scaling_fit_noisy(points, count, out->parameter_count, noise, out, NULL)
               : MEDEA_ERR_NOMEM;
    self->pool->failed |= status == MEDEA_ERR_NOMEM;
    if (status != MEDEA_OK)
        set_constant(points, count, out);
    free(points);
}

void medea_builder_fit(const medea_builder *self, const double *series, const bool *chosen,
                       medea_scaling_model *out)
{
    medea_builder_search(self, series, chosen, 0, out);
    for (size_t i = 0; i < out->regime_count; i++)
        trim(&out->regimes[i]);
    for (size_t j = 0; j < out->parameter_count; j++) {
        out->drifts[j].down *= COUNT_DRIFT;
        out->drifts[j].up *= COUNT_DRIFT;
    }
}

/* Fits the count over `base`. Returns its doubt, which is infinite if it happens without the base.
 */
static double try_base(const medea_builder *self, medea_count_source source, const bool *chosen,
                       uint32_t base, double *ratios, medea_scaling_model *out,
                       medea_cache_cost *cache)
{
    for (size_t run = 0; run < self->observed->run_count; run++) {
        ratios[run] = source.means[run] / (base == MEDEA_NONE ? 1 : self->sources[base].means[run]);
        if (chosen[run] && isinf(ratios[run]))
            return INFINITY;
    }
    if (source.are_times)
        medea_builder_fit_times(self, ratios, chosen, out, cache);
    else
        medea_builder_fit(self, ratios, chosen, out);
    const medea_scaling_estimate far = medea_scaling_predict(out, self->far);
    const double own = far.value > 0 ? (far.high - far.low) / far.value + out->error : 1e3;
    return hypot(own, base == MEDEA_NONE ? 0 : self->sources[base].doubt);
}

uint32_t medea_builder_add_count(medea_builder *self, const char *name, medea_count_source source,
                                 const bool *chosen, const uint32_t *bases, size_t base_count)
{
    medea_application *model = self->model;
    if (model->count_count == MEDEA_MOST_COUNTS)
        return MEDEA_NONE;
    medea_count count = {medea_pool_text(self->pool, name), MEDEA_NONE, MEDEA_NONE,
                         .model = medea_pool_take(self->pool, 1, sizeof *count.model)};
    double *ratios = medea_builder_series(self), bar = INFINITY;
    if (!count.model || !ratios || !source.means || !source.peaks)
        return MEDEA_NONE;
    for (size_t i = 0; i <= base_count && bar > 0; i++) {
        const uint32_t base = i < base_count ? bases[i] : MEDEA_NONE;
        medea_scaling_model tried;
        medea_cache_cost cache = {0};
        const double doubt = try_base(self, source, chosen, base, ratios, &tried, &cache);
        if (!(doubt < bar))
            continue;
        *count.model = tried;
        count.cache = cache;
        count.per = base;
        source.doubt = doubt;
        bar = tried.error < EXACT && tried.place_count > 3 ? 0 : doubt / 2;
    }
    if (bar == INFINITY)
        return MEDEA_NONE;
    self->sources[model->count_count] = source;
    model->counts[model->count_count] = count;
    return (uint32_t)model->count_count++;
}

bool medea_builder_has(const medea_builder *self, uint32_t node, medea_seen seen)
{
    for (size_t run = 0; run < self->observed->run_count; run++)
        if (self->counted[run] && self->observed->nodes[node].readings[run][seen].mean > 0)
            return true;
    return false;
}

typedef struct {
    uint32_t node;
    medea_seen seen;
} counter;

/* The count that encloses another in the program; node 0 if none does. */
static counter enclosing(const medea_builder *self, counter inner)
{
    if (inner.seen != MEDEA_SEEN_VISITS)
        return (counter){inner.node, MEDEA_SEEN_VISITS};
    const uint32_t parent = self->observed->nodes[inner.node].parent;
    const medea_seen seen =
        medea_builder_has(self, parent, MEDEA_SEEN_TRIPS) ? MEDEA_SEEN_TRIPS : MEDEA_SEEN_VISITS;
    return (counter){medea_builder_has(self, parent, seen) ? parent : 0, seen};
}

static const char *name_of(const medea_builder *self, counter which)
{
    static const char *const words[MEDEA_SEEN_COUNT] = {[MEDEA_SEEN_VISITS] = "visits of",
                                                        [MEDEA_SEEN_TRIPS] = "trips of",
                                                        [MEDEA_SEEN_TAKEN] = "hits of",
                                                        [MEDEA_SEEN_MESSAGES_SENT] = "messages of",
                                                        [MEDEA_SEEN_MESSAGES_RECEIVED] =
                                                            "messages of"};
    const medea_node *node = &self->observed->nodes[which.node];
    return medea_pool_format(self->pool, "%s %s",
                             node->kind == MEDEA_NODE_LINE ? "executions of" : words[which.seen],
                             node->name);
}

static uint32_t known_count(const medea_builder *self, counter which)
{
    const uint64_t *count = medea_map_find(&self->known, medea_pair_key(which.node, which.seen));
    return count ? (uint32_t)*count : MEDEA_NONE;
}

static bool varies(const medea_count *count)
{
    return count->per != MEDEA_NONE || count->model->regimes[0].formulas[0].term_count > 1;
}

/* gcov's lines tell no nesting, but what encloses a line runs less often: they come in that order.
 */
static uint32_t add_counter(medea_builder *self, counter which)
{
    uint32_t bases[6];
    size_t count = 0;
    if (self->observed->nodes[which.node].kind == MEDEA_NODE_LINE)
        for (size_t i = self->model->count_count; i-- > 0 && count < MEDEA_COUNT(bases);) {
            bases[count] = (uint32_t)i;
            count += varies(&self->model->counts[i]);
        }
    else
        for (uint32_t base = known_count(self, enclosing(self, which));
             base != MEDEA_NONE && count < 2; base = self->model->counts[base].per)
            bases[count++] = base;
    const medea_count_source source = {
        medea_builder_readings(self, which.node, which.seen, false),
        .peaks = medea_builder_readings(self, which.node, which.seen, true)};
    const uint32_t added =
        medea_builder_add_count(self, name_of(self, which), source, self->counted, bases, count);
    self->pool->failed |=
        !medea_map_insert(&self->known, medea_pair_key(which.node, which.seen), added);
    return added;
}

uint32_t medea_builder_count(medea_builder *self, uint32_t node, medea_seen seen)
{
    counter chain[DEEPEST_CHAIN];
    size_t depth = 0;
    for (counter at = {node, seen};
         at.node != 0 && depth < DEEPEST_CHAIN && known_count(self, at) == MEDEA_NONE;
         at = enclosing(self, at))
        chain[depth++] = at;
    uint32_t count = known_count(self, (counter){node, seen});
    while (depth > 0)
        count = add_counter(self, chain[--depth]);
    return count;
}
