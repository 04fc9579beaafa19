/* With n visits, m nested ones, a cost o for each and the measured time t, a region's pure time is
 * t - n o / 2 - m o. */
#include "record/budget/overhead.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A loop that can report its trips tests for that in each. This cannot be timed apart from the
 * loop; it is a cycle or two. */
static const double trip_ns = 0.5;

/* Where the probes seem to be all of the time, the rest is too small to be told. */
static const double least_pure_share = 0.02;

typedef struct {
    double cost_ns;                /* of its own probes */
    double inner_cost_ns, time_ns; /* of all in it, and the time measured */
    bool is_kept;
} weighed_node;

typedef struct {
    medea_collector *collector;
    medea_overhead *result;
    medea_map places; /* from a name to its region, from 1 */
} scales;

static weighed_node *weigh_nodes(const medea_cursor *cursor)
{
    const medea_tally *tally = cursor->tally;
    weighed_node *nodes = medea_zeroed(tally->node_count, sizeof *nodes);
    for (size_t id = tally->node_count; id-- > 0;) {
        const medea_tallied_node *node = &tally->nodes[id];
        weighed_node *own = &nodes[id], *parent = &nodes[node->parent];
        own->cost_ns = (double)node->visits * medea_visit_cost(&cursor->costs, node) +
                       (medea_tallied_is_loop(node) ? (double)node->trips * trip_ns : 0);
        own->inner_cost_ns += (double)node->skipped * cursor->costs.skip;
        if (!medea_tallied_is_mpi_setup(node))
            own->time_ns += (double)node->ticks * cursor->costs.per_tick;
        own->is_kept |= node->kind == MEDEA_RAW_ENTER_MPI || node->is_marked || id == cursor->phase;
        if (id > 0) {
            parent->inner_cost_ns += own->inner_cost_ns + own->cost_ns;
            parent->time_ns += own->time_ns;
            parent->is_kept |= own->is_kept;
        }
    }
    return nodes;
}

static double pure_ns(const weighed_node *node)
{
    return fmax(node->time_ns - node->inner_cost_ns - node->cost_ns / 2,
                least_pure_share * node->time_ns);
}

static size_t region_index(scales *self, const medea_cursor *cursor, const medea_tallied_node *node)
{
    const medea_described_region described = medea_regions_describe(
        &self->collector->recording, cursor->process, node->kind, node->what, node->site);
    medea_map_entry *place = medea_entry(&self->places, medea_hash_text(described.name));
    if (!place->number) {
        const bool has_probe = described.paradigm == OTF2_PARADIGM_COMPILER;
        *MEDEA_APPEND(self->result->regions, self->result->count) = (medea_weighed_region){
            .name = described.name,
            .symbol = described.place.symbol,
            .function = has_probe ? described.place.function : NULL,
            .is_function = has_probe && described.role == OTF2_REGION_ROLE_FUNCTION};
        place->number = self->result->count;
    }
    return place->number - 1;
}

/* A branch has no time of its own, and is measured against that of the region round it. */
static void add_regions(scales *self, const medea_cursor *cursor, const weighed_node *nodes,
                        double process_ns)
{
    const medea_tally *tally = cursor->tally;
    double *costs_ns = medea_zeroed(self->result->count + tally->node_count, sizeof *costs_ns);
    for (size_t id = 1; id < tally->node_count; id++) {
        const medea_tallied_node *node = &tally->nodes[id];
        if (node->kind == MEDEA_RAW_COUNTER)
            continue;
        const size_t index = region_index(self, cursor, node);
        medea_weighed_region *region = &self->result->regions[index];
        region->is_kept |= nodes[id].is_kept;
        region->visits += node->visits;
        region->trips += medea_tallied_is_loop(node) ? node->trips : 0;
        region->cost_ns += nodes[id].cost_ns;
        region->pure_ns += pure_ns(&nodes[medea_tallied_is_branch(node) ? node->parent : id]);
        costs_ns[index] += nodes[id].cost_ns;
        region->overhead = fmax(region->overhead, costs_ns[index] / process_ns);
    }
    free(costs_ns);
}

static int compare_regions(const void *left, const void *right)
{
    const medea_weighed_region *a = left, *b = right;
    return a->overhead != b->overhead ? (a->overhead < b->overhead ? 1 : -1)
                                      : strcmp(a->name, b->name);
}

medea_overhead medea_overhead_weigh(medea_collector *collector)
{
    medea_overhead result = {0};
    scales self = {.collector = collector, .result = &result};
    double process_ns = 1;
    for (size_t i = 0; i < collector->cursor_count; i++) {
        const medea_cursor *cursor = &collector->cursors[i];
        const double per_tick = cursor->costs.per_tick;
        const double process_seconds = (double)cursor->process->last_ticks * per_tick / 1e9;
        weighed_node *nodes = weigh_nodes(cursor);
        if (cursor->main == cursor)
            process_ns = fmax(cursor->thread->path ? pure_ns(&nodes[0]) : process_seconds * 1e9, 1);
        const double slices_ns = (double)cursor->tally->slice_ticks * per_tick;
        result.overhead = fmax(result.overhead, (nodes[0].inner_cost_ns + slices_ns) / process_ns);
        result.handing_over = fmax(result.handing_over, slices_ns / process_ns);
        result.pure_ns += pure_ns(&nodes[0]);
        result.seconds = fmax(result.seconds, process_seconds);
        add_regions(&self, cursor, nodes, process_ns);
        free(nodes);
    }
    medea_map_clear(&self.places);
    if (result.count > 0)
        qsort(result.regions, result.count, sizeof *result.regions, compare_regions);
    return result;
}
