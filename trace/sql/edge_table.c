/* The virtual table `edges`: a row for each call and kind of edge, with the last partner that it
 * needed. */
#include "trace/sql/columns.h"
#include <stdlib.h>
#include <string.h>

#define EDGE_COLUMNS MEDEA_CALL_COLUMNS "kind:text can_wait:id cause_location:id cause_time:instant"
enum { KIND = MEDEA_CALL_COLUMN_COUNT, CAN_WAIT, CAUSE_LOCATION, CAUSE_TIME };

typedef struct {
    medea_block_row row;
    medea_edges edges;
    size_t position; /* after the row at hand */
} edge_scan;

static int64_t cause_ns(const medea_blocks *blocks, const medea_edge *edge)
{
    return medea_blocks_at(blocks, calls, edge->cause)->enter_ns;
}

static bool is_later(const medea_blocks *blocks, const medea_edge *a, const medea_edge *b)
{
    const int64_t a_ns = cause_ns(blocks, a), b_ns = cause_ns(blocks, b);
    return a_ns != b_ns ? a_ns > b_ns : a->cause.location < b->cause.location;
}

/* Adds the edges of one kind to `out`, the last of each call. */
static bool keep_last(const medea_blocks *blocks, uint32_t location, const medea_edges *all,
                      medea_edges *out)
{
    const size_t call_count = blocks->locations[location].call_count;
    uint32_t *rows = calloc(call_count + 1, sizeof *rows); /* by call: its row in `out`, plus 1 */
    bool ok = rows != NULL;
    for (const medea_edge *edge = all->items; ok && edge < all->items + all->count; edge++) {
        if (all->items + all->count - edge > MEDEA_LOOKAHEAD &&
            edge[MEDEA_LOOKAHEAD].cause.index != MEDEA_NONE)
            __builtin_prefetch(medea_blocks_at(blocks, calls, edge[MEDEA_LOOKAHEAD].cause));
        if (edge->cause.index == MEDEA_NONE)
            continue;
        if (rows[edge->call] == 0) {
            ok = medea_edges_append(out, edge);
            rows[edge->call] = (uint32_t)out->count;
        } else if (is_later(blocks, edge, &out->items[rows[edge->call] - 1])) {
            out->items[rows[edge->call] - 1] = *edge;
        }
    }
    free(rows);
    return ok;
}

static medea_status open_edges(const medea_scan *scan, void **state, medea_error *err)
{
    const medea_blocks *blocks = medea_scan_blocks(scan);
    const medea_value wanted = scan->wanted[KIND];
    edge_scan *self = *state = malloc(sizeof *self);
    if (!self)
        return medea_fail_memory(err);
    *self = (edge_scan){.row = {blocks, scan->callpath_texts, {scan->location, 0}}};
    medea_edges all = {0};
    bool ok = true;
    for (size_t kind = 0; ok && kind < MEDEA_EDGE_KIND_COUNT; kind++)
        if (wanted.type != MEDEA_TEXT || strcmp(wanted.text, medea_edge_kinds[kind].name) == 0)
            ok = medea_edges_list(blocks, scan->location, UINT64_C(1) << kind, &all) &&
                 (all.count == 0 || keep_last(blocks, scan->location, &all, &self->edges));
    free(all.items);
    return ok ? MEDEA_OK : medea_fail_memory(err);
}

static medea_status next_edge(void *state, bool *found, medea_error *err)
{
    (void)err;
    edge_scan *self = state;
    if (self->position + MEDEA_LOOKAHEAD < self->edges.count) {
        const medea_edge *later = &self->edges.items[self->position + MEDEA_LOOKAHEAD];
        __builtin_prefetch(
            medea_blocks_call(self->row.blocks, self->row.ref.location, later->call));
        __builtin_prefetch(medea_blocks_at(self->row.blocks, calls, later->cause));
    }
    *found = self->position++ < self->edges.count;
    return MEDEA_OK;
}

static medea_value edge_value(const void *state, size_t column)
{
    const edge_scan *self = state;
    const medea_blocks *blocks = self->row.blocks;
    const medea_edge *edge = &self->edges.items[self->position - 1];
    const medea_block_call *call = medea_blocks_call(blocks, self->row.ref.location, edge->call);
    switch (column) {
    case KIND:
        return medea_string(medea_edge_kinds[edge->kind].name);
    case CAN_WAIT:
        return medea_integer(call->can_wait);
    case CAUSE_LOCATION:
        return medea_integer(edge->cause.location);
    case CAUSE_TIME:
        return medea_real((double)cause_ns(blocks, edge) / 1e9);
    default:
        return medea_call_value(&self->row, call, column);
    }
}

static void close_edges(void *state)
{
    free(((edge_scan *)state)->edges.items);
    free(state);
}

const medea_location_table medea_edge_table = {.name = "edges",
                                               .columns = EDGE_COLUMNS,
                                               .filters = "kind",
                                               .open_run = medea_scan_open_blocks,
                                               .close_run = medea_scan_close_blocks,
                                               .open = open_edges,
                                               .next = next_edge,
                                               .value = edge_value,
                                               .close = close_edges};
