#include "trace/causes/path.h"
#include "trace/match/matcher.h"
#include <stdlib.h>

/* A thread was held up by a partner if it spent one part in so many waiting, from some time until
 * that partner came. */
enum { PARTS_OF_A_HOLDUP = 5 };

static medea_stall_kind kind_of(const medea_pattern *pattern)
{
    if (pattern->needs == MEDEA_EVIDENCE_DEVICE_WAITS)
        return MEDEA_STALL_DEVICE;
    return pattern->needs == MEDEA_SHAPE_BARRIER || pattern->needs == MEDEA_SHAPE_ALL_TO_ALL ||
                   (pattern->needs >= MEDEA_SHAPE_CREATION && pattern->needs <= MEDEA_SHAPE_FILE) ||
                   pattern->needs == MEDEA_EVIDENCE_BARRIERS
               ? MEDEA_STALL_MEETING
               : MEDEA_STALL_PAIR;
}

/* Of those that start together, a proven wait comes first, and then the longest. */
static int by_start(const void *left, const void *right)
{
    const medea_stall *a = left, *b = right;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->end_ns != b->end_ns)
        return a->end_ns > b->end_ns ? -1 : 1;
    return (a->cause > b->cause) - (a->cause < b->cause);
}

/* Of a wait that begins within another, the rest is kept. */
static void drop_overlaps(medea_location_stalls *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        medea_stall stall = list->items[i];
        const int64_t free_ns = kept > 0 ? list->items[kept - 1].end_ns : stall.start_ns;
        if (stall.start_ns < free_ns && stall.kind >= MEDEA_STALL_PRESUMED)
            continue;
        stall.start_ns = MEDEA_MAX(stall.start_ns, free_ns);
        if (stall.start_ns < stall.end_ns)
            list->items[kept++] = stall;
    }
    list->count = kept;
}

static void add(const medea_pieces *pieces, uint32_t location, medea_stall stall,
                medea_location_stalls *list)
{
    if (stall.cause < pieces->lane_count && stall.cause != location &&
        pieces->lanes[stall.cause].count > 0 && stall.end_ns > stall.start_ns)
        list->items[list->count++] = stall;
}

/* Whether the wait at `index` ended long before its partner came, and so did those that follow it
 * for the same partner. `*later_ns` sums them, on a walk from the last wait to the first. */
static bool is_aside(const medea_location_waits *found, size_t index, int64_t *later_ns)
{
    const medea_wait *wait = &found->waits[index];
    const bool goes_on = index + 1 < found->wait_count && wait[1].cause_ns == wait->cause_ns;
    *later_ns = (goes_on ? *later_ns : 0) + wait->end_ns - wait->start_ns;
    return wait->cause_ns > wait->end_ns &&
           (wait->cause_ns - wait->start_ns - MEDEA_LEAST_SEEN_WAIT_NS) / PARTS_OF_A_HOLDUP >
               *later_ns;
}

/* The patterns have found the stalls that are waiting, and the edges tell the others. */
static bool collect(const medea_blocks *blocks, const medea_catalogue *catalogue,
                    const medea_location_waits *found, const medea_pieces *pieces,
                    uint32_t location, medea_location_stalls *list)
{
    const medea_location_blocks *at = &blocks->locations[location];
    size_t others = 0;
    for (size_t i = 0; i < at->edges.count; i++)
        others += medea_edge_kinds[at->edges.items[i].kind].hold != MEDEA_HOLD_WAITING;
    list->items = calloc(found->wait_count + others + 1, sizeof *list->items);
    if (!list->items)
        return false;
    int64_t later_ns = 0;
    for (size_t i = found->wait_count; i-- > 0;) {
        const medea_wait *wait = &found->waits[i];
        const medea_pattern *pattern = &catalogue->patterns[wait->pattern];
        const medea_stall_kind kind =
            is_aside(found, i, &later_ns) ? MEDEA_STALL_ASIDE : kind_of(pattern);
        if (pattern->loss == MEDEA_LOSS_WAITING)
            add(pieces, location,
                (medea_stall){wait->start_ns, wait->end_ns, wait->cause_location, kind}, list);
    }
    for (size_t i = 0; i < list->count / 2; i++) {
        const medea_stall stall = list->items[i];
        list->items[i] = list->items[list->count - 1 - i];
        list->items[list->count - 1 - i] = stall;
    }
    for (size_t i = 0; others > 0 && i < at->edges.count; i++) {
        const medea_edge *edge = &at->edges.items[i];
        const medea_hold hold = medea_edge_kinds[edge->kind].hold;
        const medea_block_call *call = &at->calls[edge->call];
        if (hold != MEDEA_HOLD_WAITING)
            add(pieces, location,
                (medea_stall){call->enter_ns,
                              MEDEA_MIN(medea_blocks_at(blocks, calls, edge->cause)->enter_ns,
                                        call->leave_ns),
                              edge->cause.location,
                              hold == MEDEA_HOLD_IDLE ? MEDEA_STALL_IDLE : MEDEA_STALL_PRESUMED},
                list);
    }
    if (others > 0)
        qsort(list->items, list->count, sizeof *list->items, by_start);
    drop_overlaps(list);
    return true;
}

bool medea_stalls_collect(const medea_blocks *blocks, const medea_catalogue *catalogue,
                          const medea_found_waits *found, const medea_pieces *pieces,
                          medea_stalls *out)
{
    *out = (medea_stalls){.locations = calloc(pieces->lane_count + 1, sizeof *out->locations)};
    out->location_count = out->locations ? pieces->lane_count : 0;
    bool ok = out->locations != NULL;
    int64_t presumed_ns = 0, device_ns = 0;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok) reduction(+ : presumed_ns, device_ns) if (medea_is_worth_threads(blocks->run))
    for (uint32_t i = 0; i < out->location_count; i++) {
        medea_location_stalls *list = &out->locations[i];
        ok = ok && collect(blocks, catalogue, &found->locations[i], pieces, i, list);
        medea_trim(list->items, list->count);
        for (size_t j = 0; j < list->count; j++) {
            const medea_stall *stall = &list->items[j];
            const int64_t time_ns =
                medea_span_overlap(medea_pieces_span_at(pieces, i), stall->start_ns, stall->end_ns);
            presumed_ns += stall->kind == MEDEA_STALL_PRESUMED ? time_ns : 0;
            device_ns += stall->kind == MEDEA_STALL_DEVICE ? time_ns : 0;
        }
    }
    out->presumed_ns = presumed_ns;
    out->device_ns = device_ns;
    return ok;
}

void medea_stalls_release(medea_stalls *stalls)
{
    for (size_t i = 0; i < stalls->location_count; i++)
        free(stalls->locations[i].items);
    free(stalls->locations);
    stalls->locations = NULL;
    stalls->location_count = 0;
}
