#include "trace/replay/replay.h"
#include <stdlib.h>

bool medea_scenario_init(const medea_graph *graph, medea_scenario *out)
{
    *out = (medea_scenario){0};
    out->factors = medea_pool_take(&out->pool, graph->places->count, sizeof *out->factors);
    for (size_t i = 0; out->factors && i < graph->places->count; i++)
        out->factors[i] = 1;
    return out->factors != NULL;
}

void medea_scenario_release(medea_scenario *scenario)
{
    medea_pool_release(&scenario->pool);
    *scenario = (medea_scenario){0};
}

void medea_scenario_idealise(medea_scenario *scenario, const medea_graph *graph)
{
    scenario->measured = scenario->network = (medea_network){0};
    scenario->keeps_unknown = true;
    for (size_t i = 0; i < graph->places->count; i++) {
        const medea_place *place = &graph->places->items[i];
        const bool communicates =
            place->use == MEDEA_USE_MPI ||
            (place->use == MEDEA_USE_DEVICE && place->activity == MEDEA_COLLECTIVE);
        if (communicates && !place->initialises && !place->finalises && place->activity != MEDEA_IO)
            scenario->factors[i] = 0;
    }
}

void medea_scenario_scale(medea_scenario *scenario, const medea_graph *graph, const bool *chosen,
                          double factor)
{
    for (size_t i = 0; i < graph->places->count; i++)
        scenario->factors[i] *= chosen[i] ? factor : 1;
}

/* A visit, as far as pieces show it: from the first chosen one until other work or idling. */
typedef struct {
    size_t first, end;
    double work_ns;
} visit;

typedef struct {
    const medea_graph *graph;
    const bool *chosen;
    bool by_visit;     /* else all of a thread's work counts as one visit */
    double *totals_ns; /* by visit, over the threads */
    size_t thread_count;
} balancer;

/* Moves `*at`, which starts as {0}, to the lane's next visit. False if there is none. */
static bool next_visit(const balancer *self, const medea_lane *lane, visit *at)
{
    const bool *chosen = self->chosen;
    size_t first = at->end;
    while (first < lane->count && !chosen[lane->pieces[first].place])
        first++;
    *at = (visit){first, first, 0};
    for (; at->end < lane->count; at->end++) {
        if (chosen[lane->pieces[at->end].place])
            at->work_ns +=
                (double)(medea_lane_start(lane, at->end + 1) - medea_lane_start(lane, at->end));
        else if (self->by_visit)
            break;
    }
    return at->work_ns > 0;
}

/* The number of visits that the threads make; 1, and no longer by visit, if they disagree. */
static size_t count_visits(balancer *self)
{
    size_t common = 0;
    bool agree = true;
    for (size_t i = 0; i < self->graph->row_count; i++) {
        size_t count = 0;
        for (visit at = {0}; next_visit(self, &self->graph->pieces->lanes[i], &at);)
            count++;
        agree &= count == 0 || common == 0 || count == common;
        common = MEDEA_MAX(common, count);
        self->thread_count += count > 0;
    }
    self->by_visit = agree;
    return agree ? common : 1;
}

static void weigh(const balancer *self, const medea_lane *lane, float *weights)
{
    size_t number = 0;
    for (visit at = {0}; next_visit(self, lane, &at); number++)
        for (size_t i = at.first; i < at.end; i++)
            if (self->chosen[lane->pieces[i].place])
                weights[i] *=
                    (float)(self->totals_ns[number] / (double)self->thread_count / at.work_ns);
}

static bool add_weights(medea_scenario *scenario, const medea_pieces *pieces)
{
    scenario->weights = medea_pool_take(&scenario->pool, pieces->lane_count, sizeof(float *));
    for (size_t i = 0; scenario->weights && i < pieces->lane_count; i++) {
        float *weights = medea_pool_take(&scenario->pool, pieces->lanes[i].count, sizeof *weights);
        for (size_t j = 0; weights && j < pieces->lanes[i].count; j++)
            weights[j] = 1;
        scenario->weights[i] = weights;
    }
    return scenario->weights && !scenario->pool.failed;
}

bool medea_scenario_balance(medea_scenario *scenario, const medea_graph *graph, const bool *chosen)
{
    const medea_pieces *pieces = graph->pieces;
    balancer self = {graph, chosen, .by_visit = true};
    self.totals_ns = calloc(count_visits(&self) + 1, sizeof *self.totals_ns);
    const bool ok = self.totals_ns && (scenario->weights || add_weights(scenario, pieces));
    for (size_t i = 0; ok && i < pieces->lane_count; i++) {
        size_t number = 0;
        for (visit at = {0}; next_visit(&self, &pieces->lanes[i], &at); number++)
            self.totals_ns[number] += at.work_ns;
    }
    for (size_t i = 0; ok && i < pieces->lane_count; i++)
        weigh(&self, &pieces->lanes[i], scenario->weights[i]);
    free(self.totals_ns);
    return ok;
}
