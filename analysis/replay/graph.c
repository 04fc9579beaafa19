#include "analysis/replay/builder.h"
#include <stdlib.h>

/* The order of what takes no time and happens at the same instant. */
enum { RELEASE, BARRIER, TEAM_LEAVE, JOIN, CALL, FORK, TEAM_ENTER, ACQUIRE };

/* A step to be. Those that overlap become one. */
typedef struct {
    int64_t from_ns, to_ns;
    uint32_t *step; /* gets its index */
    uint32_t place, turn;
} span;

static int by_time(const void *left, const void *right)
{
    const span *a = left, *b = right;
    if (a->from_ns != b->from_ns)
        return a->from_ns < b->from_ns ? -1 : 1;
    if (a->to_ns != b->to_ns)
        return a->to_ns < b->to_ns ? -1 : 1;
    if (a->turn != b->turn)
        return a->turn < b->turn ? -1 : 1;
    return (a->step > b->step) - (a->step < b->step); /* of one turn, they are in one array */
}

/* A thread that runs tasks in a barrier arrives when it has done the last. */
static int64_t arrival_ns(const medea_graph *graph, uint32_t location, const span *barrier)
{
    const medea_lane *lane = &graph->pieces->lanes[location];
    size_t piece = medea_lane_find(lane, barrier->to_ns - 1) + 1;
    while (piece > 0 && medea_lane_start(lane, piece) > barrier->from_ns &&
           graph->places->items[lane->pieces[piece - 1].place].use == MEDEA_USE_THREADING)
        piece--;
    return MEDEA_MIN(MEDEA_MAX(medea_lane_start(lane, piece), barrier->from_ns), barrier->to_ns);
}

static size_t list_calls(const medea_graph_builder *self, uint32_t location, span *spans)
{
    const medea_location_blocks *at = &self->blocks->locations[location];
    uint32_t *steps = self->call_steps[location];
    for (size_t i = 0; i < at->call_count; i++) {
        const medea_block_call *call = &at->calls[i];
        spans[i] = (span){
            call->enter_ns, call->leave_ns, &steps[i],
            call->callpath == MEDEA_NONE ? self->graph->places->outside : call->callpath, CALL};
    }
    for (size_t i = 0; i < at->barrier_count; i++) {
        span *barrier = &spans[at->barriers[i].call];
        barrier->turn = BARRIER;
        if (at->barriers[i].task_ns > 0)
            barrier->from_ns = arrival_ns(self->graph, location, barrier);
    }
    for (size_t i = 0; i < at->handoff_count; i++)
        steps[at->handoffs[i].call] = MEDEA_NONE;
    size_t count = 0;
    for (size_t i = 0; i < at->call_count; i++)
        if (steps[i] != MEDEA_NONE)
            spans[count++] = spans[i];
    return count;
}

/* End 2i of the links is where link i blocks, and end 2i + 1 its cause. */
static span link_span(const medea_graph_builder *self, size_t end)
{
    static const uint32_t turns[][2] = {[MEDEA_LINK_LOCK] = {ACQUIRE, RELEASE},
                                        [MEDEA_LINK_START] = {TEAM_ENTER, FORK},
                                        [MEDEA_LINK_TEAM_END] = {JOIN, TEAM_LEAVE},
                                        [MEDEA_LINK_THREAD_END] = {JOIN, TEAM_LEAVE},
                                        [MEDEA_LINK_MESSAGE] = {ACQUIRE, RELEASE}};
    const medea_link *link = &self->links->items[end / 2];
    const uint32_t idle = self->graph->places->idle, turn = turns[link->kind][end % 2];
    if (end % 2)
        return (span){link->cause_ns, link->cause_ns, &self->source_steps[end / 2], idle, turn};
    const medea_lane *lane = &self->graph->pieces->lanes[link->location];
    const bool has_place = link->to_ns > link->from_ns && link->kind != MEDEA_LINK_START;
    return (span){link->from_ns, link->to_ns, &self->link_steps[end / 2],
                  has_place ? lane->pieces[medea_lane_find(lane, link->from_ns)].place : idle,
                  turn};
}

static void merge(span *spans, size_t count, medea_row *row)
{
    size_t sorted = 1;
    while (sorted < count && by_time(&spans[sorted - 1], &spans[sorted]) < 0)
        sorted++;
    if (sorted < count)
        qsort(spans, count, sizeof *spans, by_time);
    for (size_t i = 0; i < count; i++) {
        medea_step *last = row->count ? &row->steps[row->count - 1] : NULL;
        if (last && spans[i].from_ns < last->to_ns)
            last->to_ns = MEDEA_MAX(last->to_ns, spans[i].to_ns);
        else
            row->steps[row->count++] =
                (medea_step){spans[i].from_ns, spans[i].to_ns, spans[i].place, 0};
        *spans[i].step = (uint32_t)row->count - 1;
    }
}

static bool find_steps(const medea_graph_builder *self, uint32_t location, const size_t *ends,
                       size_t end_count)
{
    medea_row *row = &self->graph->rows[location];
    const size_t most = self->blocks->locations[location].call_count + end_count + 1;
    span *spans = calloc(most, sizeof *spans);
    row->steps = calloc(most, sizeof *row->steps);
    const bool ok = spans && row->steps;
    if (ok) {
        size_t count = list_calls(self, location, spans);
        for (size_t i = 0; i < end_count; i++)
            spans[count++] = link_span(self, ends[i]);
        merge(spans, count, row);
    }
    free(spans);
    return ok;
}

/* Location l has the link ends at ends[starts[l] .. starts[l + 1]). */
static void group_link_ends(const medea_links *links, size_t location_count, size_t *starts,
                            size_t *ends)
{
    for (size_t i = 0; i < links->count; i++) {
        starts[links->items[i].location + 2]++;
        starts[links->items[i].cause + 2]++;
    }
    for (size_t i = 0; i < location_count; i++)
        starts[i + 2] += starts[i + 1];
    for (size_t i = 0; i < links->count; i++) {
        ends[starts[links->items[i].location + 1]++] = 2 * i;
        ends[starts[links->items[i].cause + 1]++] = 2 * i + 1;
    }
}

static bool find_all_steps(medea_graph_builder *self)
{
    const size_t count = self->graph->row_count, link_count = self->links->count;
    size_t *starts = medea_pool_take(&self->pool, count + 2, sizeof *starts);
    size_t *ends = medea_pool_take(&self->pool, 2 * link_count, sizeof *ends);
    self->link_steps = medea_pool_take(&self->pool, link_count, sizeof *self->link_steps);
    self->source_steps = medea_pool_take(&self->pool, link_count, sizeof *self->source_steps);
    self->call_steps = medea_pool_take(&self->pool, count, sizeof *self->call_steps);
    for (size_t i = 0; self->call_steps && i < count; i++)
        self->call_steps[i] =
            medea_pool_take(&self->pool, self->blocks->locations[i].call_count, sizeof(uint32_t));
    if (self->pool.failed || !self->call_steps)
        return false;
    group_link_ends(self->links, count, starts, ends);
    bool ok = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok) if (medea_is_worth_threads(self->blocks->run))
    for (uint32_t i = 0; i < count; i++)
        ok = ok && find_steps(self, i, ends + starts[i], starts[i + 1] - starts[i]);
    return ok;
}

bool medea_graph_build(const medea_blocks *blocks, const medea_places *places,
                       const medea_pieces *pieces, const medea_links *links, medea_graph *out)
{
    medea_graph_builder self = {.blocks = blocks, .links = links, .graph = out};
    *out = (medea_graph){places, pieces, .rows = calloc(pieces->lane_count, sizeof *out->rows)};
    out->row_count = out->rows ? pieces->lane_count : 0;
    const bool ok = out->rows && find_all_steps(&self) && medea_graph_add_needs(&self);
    out->pool = self.pool;
    if (blocks->run->keepers)
        out->call_steps = self.call_steps;
    else
        medea_pool_release(&out->pool);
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
    medea_pool_release(&graph->pool);
    *graph = (medea_graph){0};
}
