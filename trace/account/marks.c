#include "trace/account/marks.h"
#include "trace/match/devices/work.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    medea_span *items;
    size_t count, capacity;
    bool failed;
} marks;

#define BIT(kind) (1U << MEDEA_TIME_##kind)

static void add(marks *list, int64_t start_ns, int64_t end_ns)
{
    list->failed |= !medea_reserve(list->items, list->capacity, list->count + 1);
    if (!list->failed && end_ns > start_ns)
        list->items[list->count++] = (medea_span){start_ns, end_ns};
}

static int by_start(const void *left, const void *right)
{
    const medea_span *a = left, *b = right;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void copy_marked(const medea_lane *lane, const marks *list, unsigned replaced,
                        medea_time_kind kind, medea_lane *marked)
{
    const medea_span *mark = list->items, *end = list->items + list->count;
    for (medea_lane_cursor at = medea_lane_from(lane, 0, MEDEA_ALL_TIME); medea_lane_next(&at);) {
        const medea_piece piece = *at.piece;
        const int64_t end_ns = at.end_ns;
        int64_t at_ns = at.start_ns;
        if (mark == end || mark->start_ns >= end_ns) {
            medea_lane_add(marked, at_ns, piece.place, piece.kind);
            continue;
        }
        while (at_ns < end_ns) {
            while (mark < end && mark->end_ns <= at_ns)
                mark++;
            const bool may_change = mark < end && replaced >> piece.kind & 1;
            const bool changes = may_change && mark->start_ns <= at_ns;
            medea_lane_add(marked, at_ns, piece.place, changes ? kind : piece.kind);
            at_ns = !may_change ? end_ns : changes ? mark->end_ns : mark->start_ns;
        }
    }
}

/* Within the marks, time of the `replaced` kinds becomes `kind`. The list is left empty. */
static void apply(medea_lane *lane, marks *list, unsigned replaced, medea_time_kind kind)
{
    if (list->count == 0 || list->failed)
        return;
    size_t sorted = 1;
    while (sorted < list->count && by_start(&list->items[sorted - 1], &list->items[sorted]) <= 0)
        sorted++;
    if (sorted < list->count)
        qsort(list->items, list->count, sizeof *list->items, by_start);
    const size_t room = 2 * list->count; /* a mark cuts at most two pieces */
    medea_piece *pieces = reallocarray(lane->pieces, room + lane->count + 1, sizeof *pieces);
    list->failed = !pieces;
    if (!pieces)
        return;
    /* The old pieces move to the end, and the new ones never overtake them. */
    medea_lane old = *lane;
    old.pieces = memmove(pieces + room, pieces, (old.count + 1) * sizeof *pieces);
    const int64_t end_ns = medea_lane_start(&old, old.count);
    *lane = (medea_lane){pieces,
                         0,
                         old.initialised_ns,
                         old.finalising_ns,
                         old.descheduling,
                         .capacity = room + old.count + 1,
                         .is_bystander = old.is_bystander};
    copy_marked(&old, list, replaced, kind, lane);
    list->failed = !medea_lane_close(lane, end_ns);
    lane->count = list->failed ? 0 : lane->count;
    free(old.eras);
    free(old.marks);
    list->count = 0;
}

bool medea_mark_unknown(const medea_blocks *blocks, medea_pieces *pieces)
{
    bool ok = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok) if (medea_is_worth_threads(blocks->run))
    for (uint32_t i = 0; i < pieces->lane_count; i++) {
        const medea_location_blocks *at = &blocks->locations[i];
        medea_lane *lane = &pieces->lanes[i];
        lane->is_bystander = medea_is_bystander(blocks, i);
        marks list = {0};
        for (size_t j = 0; lane->count > 0 && j < at->call_count; j++)
            if (at->calls[j].is_blind)
                add(&list, at->calls[j].enter_ns, at->calls[j].leave_ns);
        apply(lane, &list, BIT(TRANSFER) | BIT(OVERHEAD), MEDEA_TIME_UNKNOWN);
        ok = ok && !list.failed;
        free(list.items);
    }
    return ok;
}

/* A thread that runs tasks in a barrier waits between them: from the wait's end backwards, in the
 * time that is neither work nor another wait. */
static void scatter(medea_lane *lane, const medea_wait *wait, marks *parts)
{
    int64_t left_ns = wait->end_ns - wait->start_ns;
    for (size_t i = medea_lane_find(lane, wait->end_ns - 1) + 1; left_ns > 0 && i-- > 0;) {
        if ((BIT(USEFUL) | BIT(WAITING)) >> lane->pieces[i].kind & 1)
            continue;
        const int64_t end_ns = MEDEA_MIN(medea_lane_start(lane, i + 1), wait->end_ns);
        const int64_t start_ns = MEDEA_MAX(medea_lane_start(lane, i), end_ns - left_ns);
        if (start_ns == medea_lane_start(lane, i) && end_ns == medea_lane_start(lane, i + 1))
            lane->pieces[i].kind = MEDEA_TIME_WAITING;
        else
            add(parts, start_ns, end_ns);
        left_ns -= end_ns - start_ns;
    }
}

static bool mark_lane(const medea_catalogue *catalogue, const medea_location_waits *found,
                      medea_lane *lane)
{
    const medea_wait *end = found->waits + found->wait_count;
    marks list = {0};
    for (const medea_wait *wait = found->waits; wait < end; wait++)
        if (catalogue->patterns[wait->pattern].loss == MEDEA_LOSS_WAITING && !wait->is_scattered)
            add(&list, wait->start_ns, wait->end_ns);
    apply(lane, &list, ~0U, MEDEA_TIME_WAITING);
    for (const medea_wait *wait = found->waits; wait < end; wait++)
        if (catalogue->patterns[wait->pattern].loss == MEDEA_LOSS_WAITING && wait->is_scattered &&
            !list.failed)
            scatter(lane, wait, &list);
    apply(lane, &list, ~0U, MEDEA_TIME_WAITING);
    for (const medea_wait *wait = found->waits; wait < end; wait++)
        if (catalogue->patterns[wait->pattern].needs == MEDEA_EVIDENCE_TEAMS)
            add(&list, wait->start_ns, wait->end_ns);
    apply(lane, &list, BIT(IDLE), MEDEA_TIME_OVERHEAD);
    free(list.items);
    return !list.failed;
}

bool medea_mark_waits(const medea_catalogue *catalogue, const medea_found_waits *found,
                      medea_pieces *pieces)
{
    bool ok = true;
    const medea_run *run = medea_whole_run(pieces->places->run);
#pragma omp parallel for schedule(dynamic) reduction(&& : ok) if (medea_is_worth_threads(run))
    for (uint32_t i = 0; i < pieces->lane_count; i++)
        if (pieces->lanes[i].count > 0 && found->locations[i].wait_count > 0)
            ok = ok && mark_lane(catalogue, &found->locations[i], &pieces->lanes[i]);
    return ok;
}
