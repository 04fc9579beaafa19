/* Building a graph in two rounds: each location's edges become needs that name calls; then the
 * calls that anything names become steps, and the needs name those. */
#include "trace/replay/graph.h"
#include "base/sort.h"
#include "trace/match/steps.h"
#include <stdlib.h>
#include <string.h>

/* Messages take most of the memory. Those that no location still has to read are freed so often. */
enum { BATCHES = 16 };

typedef struct {
    medea_blocks *blocks;
    medea_graph *graph;
    bool **is_step;        /* by location and call */
    uint32_t **call_steps; /* likewise */
    uint32_t **need_calls; /* by location and need */
    size_t *need_counts;
    uint32_t *last_readers; /* by location: the last one whose edges come from its messages */
    bool consumes;
} builder;

static void note_step(const builder *self, medea_ref call)
{
#pragma omp atomic write
    self->is_step[call.location][call.index] = true;
}

static medea_need need_of(const medea_edge *edge)
{
    medea_need need = {.source = edge->cause,
                       .bytes = isnan(edge->bytes) ? 0 : edge->bytes,
                       .kind = (uint8_t)medea_edge_kinds[edge->kind].need};
    if (medea_need_gathers(&need) && edge->giver_count == 0) {
        need.kind = MEDEA_NEED_DELIVERY;
    } else if (medea_need_gathers(&need)) {
        need.gathering = edge->gathering;
        need.giver_count = edge->giver_count;
        need.lacks_size = isnan(edge->bytes);
    }
    return need;
}

static uint32_t last_partner(const medea_blocks *blocks, const medea_message_end *ends,
                             size_t count)
{
    uint32_t last = 0;
    for (size_t i = 0; i < count; i++) {
        last = MEDEA_MAX(last, (uint32_t)ends[i].end_location);
        const uint32_t partner = ends[i].partner.location;
        if (partner == MEDEA_NONE)
            continue;
        const uint32_t *start = &blocks->process_start[blocks->run->locations[partner].process];
        last = MEDEA_MAX(last, MEDEA_MAX(partner, blocks->by_process[start[1] - 1]));
    }
    return last;
}

static bool list_needs(const builder *self, uint32_t location, medea_edges *edges)
{
    const medea_location_blocks *at = &self->blocks->locations[location];
    if (!medea_is_kept(self->blocks->run, location))
        return true;
    if (!medea_edges_list(self->blocks, location, MEDEA_ALL_EDGES, edges))
        return false;
    medea_need *needs = self->graph->rows[location].needs =
        malloc((edges->count + 1) * sizeof *needs);
    uint32_t *calls = self->need_calls[location] = malloc((edges->count + 1) * sizeof *calls);
    size_t count = 0;
    for (const medea_edge *edge = edges->items;
         needs && calls && edge != edges->items + edges->count; edge++) {
        if (edge->is_loose)
            continue;
        note_step(self, (medea_ref){location, edge->call});
        if (edge->cause.index != MEDEA_NONE)
            note_step(self, edge->cause);
        calls[count] = edge->call;
        needs[count++] = need_of(edge);
    }
    self->need_counts[location] = count;
    self->last_readers[location] =
        MEDEA_MAX(last_partner(self->blocks, at->sends, at->send_count),
                  last_partner(self->blocks, at->receives, at->receive_count));
    return needs && calls;
}

static void free_blocks(const builder *self, size_t listed)
{
    for (size_t i = 0; i < self->graph->row_count; i++) {
        medea_location_blocks *at = &self->blocks->locations[i];
        free(at->collectives); /* their edges are stored */
        at->collectives = NULL;
        at->collective_count = 0;
        if (i >= listed || self->last_readers[i] >= listed)
            continue;
        free(at->sends);
        free(at->receives);
        at->sends = at->receives = NULL;
        at->send_count = at->receive_count = 0;
    }
}

static bool list_all_needs(const builder *self)
{
    const size_t count = self->graph->row_count,
                 batch = self->consumes ? count / BATCHES + 2 : count;
    bool ok = true;
    for (size_t first = 0; ok && first < count; first += batch) {
        const size_t end = MEDEA_MIN(first + batch, count);
#pragma omp parallel reduction(&& : ok) if (medea_is_worth_threads(self->blocks->run))
        {
            medea_edges edges = {0};
#pragma omp for schedule(dynamic)
            for (size_t i = first; i < end; i++)
                ok = ok && list_needs(self, (uint32_t)i, &edges);
            free(edges.items);
        }
        if (self->consumes)
            free_blocks(self, end);
    }
    for (size_t i = 0; i < self->blocks->giver_count; i++)
        note_step(self, self->blocks->givers[i]);
    return ok;
}

/* A call that is to be a step. */
typedef struct {
    const medea_block_call *call;
} candidate;

static int by_time(const void *left, const void *right)
{
    const medea_block_call *a = ((const candidate *)left)->call,
                           *b = ((const candidate *)right)->call;
    if (a->enter_ns != b->enter_ns)
        return a->enter_ns < b->enter_ns ? -1 : 1;
    if (a->leave_ns != b->leave_ns)
        return a->leave_ns < b->leave_ns ? -1 : 1;
    return a->turn != b->turn ? a->turn - b->turn : (a > b) - (a < b);
}

/* Whose time a step's own time is. A gap before a thread or a kernel starts is no one's. */
static uint32_t place_of(const medea_places *places, const medea_block_call *call)
{
    const bool is_visit = call->turn == MEDEA_TURN_VISIT || call->turn == MEDEA_TURN_BARRIER;
    if (!is_visit && (call->leave_ns == call->enter_ns || call->turn == MEDEA_TURN_TEAM_ENTER))
        return places->idle;
    if (call->callpath != MEDEA_NONE)
        return call->callpath;
    return is_visit ? places->outside : places->runtime;
}

/* Calls that overlap become one step. */
static void merge(const builder *self, uint32_t location, const candidate *order, size_t count)
{
    medea_row *row = &self->graph->rows[location];
    const medea_block_call *calls = self->blocks->locations[location].calls;
    for (size_t i = 0; i < count; i++) {
        const medea_block_call *call = order[i].call;
        medea_step *last = row->count ? &row->steps[row->count - 1] : NULL;
        if (last && call->enter_ns < last->to_ns)
            last->to_ns = MEDEA_MAX(last->to_ns, call->leave_ns);
        else
            row->steps[row->count++] = (medea_step){.from_ns = call->enter_ns,
                                                    .to_ns = call->leave_ns,
                                                    .place = place_of(self->graph->places, call),
                                                    .only_spins = call->only_spins,
                                                    .is_blind = call->is_blind};
        self->call_steps[location][call - calls] = (uint32_t)row->count - 1;
    }
    for (size_t i = 0; self->blocks->run->keepers && i < count; i++) {
        const medea_block_call *call = order[i].call;
        const medea_step *step = &row->steps[self->call_steps[location][call - calls]];
        row->blurs_shared |=
            call->is_shared && (step->from_ns != call->enter_ns || step->to_ns != call->leave_ns);
    }
}

static bool find_steps(const builder *self, uint32_t location)
{
    const medea_location_blocks *at = &self->blocks->locations[location];
    uint32_t *steps = self->call_steps[location] = malloc((at->call_count + 1) * sizeof *steps);
    candidate *order = steps ? malloc((at->call_count + 1) * sizeof *order) : NULL;
    const bool is_kept = medea_is_kept(self->blocks->run, location);
    size_t count = 0;
    for (uint32_t i = 0; order && i < at->call_count; i++) {
        if (self->is_step[location][i] ||
            (is_kept && (at->calls[i].is_shared || at->calls[i].only_spins)))
            order[count++].call = &at->calls[i];
        steps[i] = MEDEA_NONE;
    }
    medea_sort_stretches(order, count, sizeof *order, by_time);
    medea_row *row = &self->graph->rows[location];
    row->steps = order ? calloc(count + 1, sizeof *row->steps) : NULL;
    if (row->steps)
        merge(self, location, order, count);
    free(order);
    if (self->consumes)
        medea_location_blocks_release(&self->blocks->locations[location]);
    return row->steps != NULL;
}

static medea_ref step_of(const builder *self, medea_ref call)
{
    return (medea_ref){call.location, self->call_steps[call.location][call.index]};
}

static bool gather(const builder *self)
{
    const medea_blocks *blocks = self->blocks;
    medea_graph *graph = self->graph;
    graph->gatherings = calloc(blocks->gathering_count + 1, sizeof *graph->gatherings);
    graph->givers = calloc(blocks->giver_count + 1, sizeof *graph->givers);
    if (!graph->gatherings || !graph->givers)
        return false;
    for (size_t i = 0; i < blocks->gathering_count; i++) {
        int64_t latest_ns = MEDEA_NEVER;
        graph->gatherings[graph->gathering_count++] = blocks->gatherings[i];
        for (size_t j = 0; j < blocks->gatherings[i].giver_count; j++) {
            const medea_ref step = step_of(self, blocks->givers[graph->giver_count]);
            latest_ns = MEDEA_MAX(latest_ns, graph->rows[step.location].steps[step.index].from_ns);
            graph->givers[graph->giver_count++] = (medea_giver){step, latest_ns};
        }
    }
    return true;
}

static bool names_call(const medea_need *need)
{
    return need->kind != MEDEA_NEED_BUFFER && !medea_need_gathers(need);
}

/* Sorts the needs by step. One that was met only after its step was over cannot have held. */
static bool attach_needs(const builder *self, uint32_t location)
{
    medea_row *row = &self->graph->rows[location];
    uint32_t *steps = self->need_calls[location];
    const size_t count = self->need_counts[location];
    for (size_t i = 0; i < count; i++) {
        medea_need *need = &row->needs[i];
        if (i + 2 * MEDEA_LOOKAHEAD < count && names_call(&need[2 * MEDEA_LOOKAHEAD])) {
            const medea_ref call = need[2 * MEDEA_LOOKAHEAD].source;
            __builtin_prefetch(&self->call_steps[call.location][call.index]);
        }
        if (i + MEDEA_LOOKAHEAD < count && names_call(&need[MEDEA_LOOKAHEAD])) {
            const medea_ref step = step_of(self, need[MEDEA_LOOKAHEAD].source);
            __builtin_prefetch(&self->graph->rows[step.location].steps[step.index]);
        }
        if (names_call(need))
            need->source = step_of(self, need->source);
        steps[i] = self->call_steps[location][steps[i]];
        if (medea_need_met_ns(self->graph, need) > row->steps[steps[i]].to_ns)
            steps[i] = MEDEA_NONE;
        else
            row->steps[steps[i]].first_need++;
    }
    for (size_t i = 1; i <= row->count; i++)
        row->steps[i].first_need += row->steps[i - 1].first_need;
    medea_need *sorted = malloc(((size_t)row->steps[row->count].first_need + 1) * sizeof *sorted);
    for (size_t i = 0; sorted && i < count; i++)
        if (steps[i] != MEDEA_NONE)
            sorted[--row->steps[steps[i]].first_need] = row->needs[i];
    free(row->needs);
    row->needs = sorted;
    return sorted != NULL;
}

static bool for_each_location(const builder *self, bool (*work)(const builder *, uint32_t))
{
    bool ok = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok) if (medea_is_worth_threads(self->blocks->run))
    for (uint32_t i = 0; i < self->graph->row_count; i++)
        ok = ok && work(self, i);
    return ok;
}

static void forget_calls(medea_graph *graph)
{
    for (size_t i = 0; graph->call_steps && i < graph->row_count; i++)
        free(graph->call_steps[i]);
    free(graph->call_steps);
    graph->call_steps = NULL;
}

bool medea_graph_build(medea_blocks *blocks, const medea_pieces *pieces, bool consumes,
                       medea_graph *out)
{
    const size_t count = pieces->lane_count;
    medea_pool pool = {0};
    *out = (medea_graph){pieces->places, pieces, .rows = calloc(count + 1, sizeof *out->rows)};
    out->row_count = out->rows ? count : 0;
    out->call_steps = calloc(count + 1, sizeof *out->call_steps);
    const builder self = {blocks,
                          out,
                          medea_pool_take(&pool, count, sizeof *self.is_step),
                          out->call_steps,
                          medea_pool_take(&pool, count, sizeof *self.need_calls),
                          medea_pool_take(&pool, count, sizeof *self.need_counts),
                          medea_pool_take(&pool, count, sizeof *self.last_readers),
                          consumes};
    for (size_t i = 0; self.is_step && i < count; i++)
        self.is_step[i] = medea_pool_take(&pool, blocks->locations[i].call_count, sizeof(bool));
    const bool ok = out->rows && out->call_steps && self.is_step && !pool.failed &&
                    list_all_needs(&self) && for_each_location(&self, find_steps) &&
                    gather(&self) && for_each_location(&self, attach_needs);
    for (size_t i = 0; self.need_calls && i < count; i++)
        free(self.need_calls[i]);
    medea_pool_release(&pool);
    if (consumes) {
        medea_blocks_empty(blocks);
        forget_calls(out);
    }
    return ok;
}

void medea_graph_release(medea_graph *graph)
{
    for (size_t i = 0; i < graph->row_count; i++) {
        free(graph->rows[i].steps);
        free(graph->rows[i].needs);
    }
    free(graph->rows);
    free(graph->gatherings);
    free(graph->givers);
    forget_calls(graph);
    *graph = (medea_graph){0};
}
