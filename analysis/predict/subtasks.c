/* What one of each count costs. A subtask is a call path with time of its own, and its counts are
 * those of all that it encloses down to the next subtasks.
 *
 * Its times are explained by the first of these that can: operations that cost about alike;
 * operations of any cost, as where one calls a library; a formula of the time itself. */
#include "analysis/predict/builder.h"
#include "base/sort.h"
#include "stats/costs.h"

enum { MOST_TERMS = 24, MOST_LISTED = 300 };

#define NOISE 0.03       /* of the longest time; shorter ones are noisier, and matter less */
#define LEAST_ERROR 2e-5 /* seconds: a page fault or an interrupt */
#define EXPLAINED 3.0    /* the largest miss of a fit that is kept, in those errors */
#define PROBE_ERROR 0.1  /* of the time that was taken off for probes */
#define CLOSE_FORMULA 0.15
#define FAR_BETTER 3
#define LEAST_SHARE 0.01 /* of all computation, for a formula of the time itself */

/* Counts that are always in proportion, which no fit can tell apart. */
typedef struct {
    uint32_t node;
    medea_seen seen;
    const double *series;
    double largest, operations; /* the latter for each one of this count */
    uint32_t count;
} term;

typedef struct {
    medea_builder *builder;
    uint32_t *owners;    /* by node: the node of its subtask */
    double *all_seconds; /* the series of all computation */
    /* Of the subtask at hand. */
    term terms[MOST_TERMS];
    size_t term_count;
    double *seconds, *peaks, *probes; /* series */
    double *totals, *errors;          /* by configuration, like the amounts */
    double *amounts[MOST_TERMS + 1];
} costing;

static bool in_proportion(const medea_builder *builder, const term *a, const term *b)
{
    for (size_t run = 0; run < builder->observed->run_count; run++)
        if (builder->counted[run] &&
            fabs(a->series[run] / a->largest - b->series[run] / b->largest) >
                1e-9 * a->series[run] / a->largest)
            return false;
    return true;
}

/* Keeps the largest. */
static void offer_term(costing *self, uint32_t node, medea_seen seen)
{
    const medea_builder *builder = self->builder;
    term next = {node, seen, medea_builder_readings(builder, node, seen, false), .operations = 1};
    next.largest = next.series ? medea_builder_largest(builder, next.series, builder->counted) : 0;
    if (!(next.largest > 0))
        return;
    term *least = self->terms;
    for (term *known = self->terms; known < self->terms + self->term_count; known++) {
        if (in_proportion(builder, known, &next)) {
            known->operations += next.largest / known->largest;
            return;
        }
        least =
            known->largest * known->operations < least->largest * least->operations ? known : least;
    }
    if (self->term_count < MOST_TERMS)
        self->terms[self->term_count++] = next;
    else if (next.largest > least->largest * least->operations)
        *least = next;
}

/* A call costs its caller something too, which is all that is known of one that only calls MPI. */
static void gather(costing *self, uint32_t owner)
{
    const medea_observed *observed = self->builder->observed;
    self->term_count = 0;
    for (size_t run = 0; run < observed->run_count; run++)
        self->seconds[run] = self->peaks[run] = self->probes[run] = 0;
    for (uint32_t i = owner; i < observed->node_count; i++) {
        const medea_node *node = &observed->nodes[i];
        const bool is_own = self->owners[i] == owner && node->kind <= MEDEA_NODE_LINE;
        for (size_t run = 0; is_own && run < observed->run_count; run++) {
            self->seconds[run] += node->readings[run][MEDEA_SEEN_TIME].mean;
            self->peaks[run] += node->readings[run][MEDEA_SEEN_TIME].peak;
            self->probes[run] += node->readings[run][MEDEA_SEEN_PROBE_TIME].mean;
        }
        if (observed->has_lines && node->kind != MEDEA_NODE_LINE)
            continue;
        for (medea_seen seen = MEDEA_SEEN_TAKEN; is_own && i > 0 && seen >= MEDEA_SEEN_VISITS;
             seen--)
            offer_term(self, i, seen);
        if (!is_own && i > 0 && self->owners[node->parent] == owner &&
            node->kind != MEDEA_NODE_STARTUP)
            offer_term(self, i, MEDEA_SEEN_VISITS);
    }
}

static double operations_at(const costing *self, size_t side)
{
    double operations = 0;
    for (size_t k = 0; k < self->term_count; k++)
        operations += self->terms[k].operations * self->amounts[k + 1][side];
    return operations;
}

/* By its operations first, since a disturbed small run can take longer than a large one. */
static bool is_longer(const costing *self, size_t side, size_t other)
{
    if (!(self->totals[side] > 0 && self->totals[other] > 0))
        return self->totals[side] > 0;
    const double more = operations_at(self, side) - operations_at(self, other);
    return more != 0 ? more > 0 : self->totals[side] > self->totals[other];
}

/* Returns the longest configuration. */
static size_t tabulate(costing *self)
{
    const medea_builder *builder = self->builder;
    const size_t sides = builder->space->grid.side_count;
    size_t longest = 0;
    for (size_t side = 0; side < sides; side++) {
        self->totals[side] = medea_builder_median(builder, self->seconds, builder->costed, side);
        self->amounts[0][side] = 1;
        for (size_t k = 0; k < self->term_count; k++)
            self->amounts[k + 1][side] =
                medea_builder_median(builder, self->terms[k].series, builder->costed, side);
        longest = is_longer(self, side, longest) ? side : longest;
    }
    const double least =
        fmin(LEAST_ERROR,
             LEAST_SHARE * medea_builder_largest(builder, self->all_seconds, builder->costed));
    for (size_t side = 0; side < sides; side++) {
        const double noise =
            NOISE * pow(self->totals[side], 0.75) * pow(self->totals[longest], 0.25);
        const double probes = medea_builder_median(builder, self->probes, builder->costed, side);
        self->errors[side] = hypot(hypot(least, noise), PROBE_ERROR * probes);
    }
    return longest;
}

/* With `freedom`, any count may take that share of the longest time, however rare it is. */
static double fit_costs(const costing *self, size_t longest, double freedom, medea_cost_item *items)
{
    const double seconds = self->totals[longest], operations = operations_at(self, longest);
    items[0] = (medea_cost_item){self->amounts[0], .doubt = seconds};
    for (size_t side = 0; side < self->builder->space->grid.side_count; side++)
        items[0].doubt = fmin(items[0].doubt, self->totals[side]);
    for (size_t k = 0; k < self->term_count; k++) {
        const double guess = operations > 0 ? self->terms[k].operations * seconds / operations : 0;
        items[k + 1] =
            (medea_cost_item){self->amounts[k + 1], guess,
                              .doubt = hypot(guess, freedom * seconds / self->terms[k].largest)};
    }
    return medea_costs_fit(self->totals, self->errors, self->builder->space->grid.side_count, items,
                           self->term_count + 1);
}

static void count_terms(costing *self)
{
    double sizes[MOST_TERMS];
    size_t order[MOST_TERMS];
    for (size_t k = 0; k < self->term_count; k++)
        sizes[k] = -self->terms[k].largest;
    medea_order_descending(sizes, self->term_count, order);
    for (size_t k = 0; k < self->term_count; k++) {
        term *next = &self->terms[order[k]];
        next->count = medea_builder_count(self->builder, next->node, next->seen);
    }
}

/* A count costs time in one subtask only, so a call that its callee charges for is counted again.
 */
static void charge(medea_builder *builder, uint32_t index, double seconds)
{
    medea_application *model = builder->model;
    if (index != MEDEA_NONE && model->counts[index].subtask != MEDEA_NONE)
        index = medea_builder_add_count(builder, model->counts[index].name, builder->sources[index],
                                        builder->counted, (uint32_t[]){index}, 1);
    if (index == MEDEA_NONE)
        return;
    model->counts[index].subtask = (uint32_t)model->subtask_count;
    model->counts[index].seconds = seconds;
}

static void model_time(costing *self, const char *name)
{
    medea_builder *builder = self->builder;
    const size_t runs = builder->observed->run_count;
    const term *largest = NULL;
    for (const term *at = self->terms; at < self->terms + self->term_count; at++)
        largest =
            at->count != MEDEA_NONE && (!largest || at->largest > largest->largest) ? at : largest;
    const medea_count_source source = {
        medea_pool_copy(builder->pool, self->seconds, runs, sizeof(double)),
        .peaks = medea_pool_copy(builder->pool, self->peaks, runs, sizeof(double)),
        .are_times = true};
    charge(builder,
           medea_builder_add_count(builder, medea_pool_format(builder->pool, "seconds in %s", name),
                                   source, builder->all_costed, largest ? &largest->count : NULL,
                                   largest != NULL),
           1);
}

/* Noise misses every fit alike, so one with more freedom has to be far better. */
static double choose_costs(const costing *self, size_t longest, medea_cost_item *items)
{
    const double alike = fit_costs(self, longest, 0, items);
    if (alike <= EXPLAINED)
        return alike;
    const double any = fit_costs(self, longest, 1, items);
    return any < alike / FAR_BETTER ? any : fit_costs(self, longest, 0, items);
}

/* Calls alone say little of the work between them. But where loops were counted, a miss is likelier
 * to be noise, unless the times follow a formula closely. */
static bool needs_own_formula(const costing *self, size_t longest, double miss)
{
    const medea_builder *builder = self->builder;
    if (miss <= EXPLAINED || !builder->has_counts)
        return miss > EXPLAINED;
    if (self->totals[longest] <
        LEAST_SHARE * medea_builder_median(builder, self->all_seconds, builder->costed, longest))
        return false;
    medea_scaling_model own;
    medea_builder_search(builder, self->seconds, builder->costed, 0, &own);
    return own.error < fmin(NOISE * miss / FAR_BETTER, CLOSE_FORMULA);
}

static void add_subtask(costing *self, uint32_t owner)
{
    medea_builder *builder = self->builder;
    medea_cost_item items[MOST_TERMS + 1];
    gather(self, owner);
    const size_t longest = tabulate(self);
    if (!(self->totals[longest] > 0))
        return;
    const double miss = choose_costs(self, longest, items);
    medea_subtask subtask = {medea_pool_text(builder->pool, builder->observed->nodes[owner].name),
                             .is_uncounted = needs_own_formula(self, longest, miss)};
    count_terms(self);
    if (subtask.is_uncounted) {
        model_time(self, subtask.name);
    } else {
        subtask.fixed_seconds = items[0].cost;
        for (size_t k = 0; k < self->term_count; k++)
            if (items[k + 1].cost > 0)
                charge(builder, self->terms[k].count, items[k + 1].cost);
    }
    builder->model->subtasks[builder->model->subtask_count++] = subtask;
}

/* The nodes with the most time are subtasks, in that order. gcov's lines belong to no call path, so
 * with them the program is one subtask. Returns how many there are besides node 0. */
static size_t choose_subtasks(costing *self, size_t *order)
{
    const medea_builder *builder = self->builder;
    const medea_observed *observed = builder->observed;
    double *seconds = medea_pool_take(builder->pool, observed->node_count, sizeof *seconds);
    size_t count = 0;
    if (!seconds || observed->has_lines)
        return 0;
    for (size_t i = 1; i < observed->node_count; i++)
        for (size_t run = 0;
             observed->nodes[i].kind == MEDEA_NODE_WORK && run < observed->run_count; run++)
            seconds[i] +=
                builder->costed[run] ? observed->nodes[i].readings[run][MEDEA_SEEN_TIME].mean : 0;
    medea_order_descending(seconds, observed->node_count, order);
    for (; count + 1 < MEDEA_MOST_SUBTASKS && seconds[order[count]] > 0; count++)
        self->owners[order[count]] = (uint32_t)order[count];
    for (size_t i = 1; i < observed->node_count; i++)
        if (self->owners[i] == 0)
            self->owners[i] = self->owners[observed->nodes[i].parent];
    return count;
}

/* Those that only go along with another count cost nothing of their own, but tell what the program
 * does. */
static void list_loops_and_branches(medea_builder *builder)
{
    for (uint32_t i = 0; i < builder->observed->node_count; i++)
        for (medea_seen seen = MEDEA_SEEN_TRIPS; seen <= MEDEA_SEEN_TAKEN; seen++)
            if (builder->model->count_count < MOST_LISTED && medea_builder_has(builder, i, seen))
                medea_builder_count(builder, i, seen);
}

void medea_builder_add_subtasks(medea_builder *builder)
{
    const medea_observed *observed = builder->observed;
    costing self = {builder,
                    medea_pool_take(builder->pool, observed->node_count, sizeof *self.owners),
                    medea_builder_series(builder),
                    .seconds = medea_builder_series(builder),
                    .peaks = medea_builder_series(builder),
                    .probes = medea_builder_series(builder),
                    .totals = medea_builder_series(builder),
                    .errors = medea_builder_series(builder)};
    size_t *order = medea_pool_take(builder->pool, observed->node_count, sizeof *order);
    for (size_t k = 0; k < MEDEA_COUNT(self.amounts); k++)
        self.amounts[k] = medea_builder_series(builder);
    if (builder->pool->failed)
        return;
    for (size_t run = 0; run < observed->run_count; run++)
        self.all_seconds[run] = observed->runs[run].seconds[MEDEA_NODE_WORK];
    const size_t count = choose_subtasks(&self, order);
    for (size_t i = 0; i <= count && !builder->pool->failed; i++)
        add_subtask(&self, i < count ? (uint32_t)order[i] : 0);
    list_loops_and_branches(builder);
}
