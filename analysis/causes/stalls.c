#include "analysis/causes/path.h"
#include <stdlib.h>

static medea_stall_kind kind_of(const medea_pattern *pattern)
{
    return pattern->needs == MEDEA_SHAPE_BARRIER || pattern->needs == MEDEA_SHAPE_ALL_TO_ALL ||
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

static void drop_overlaps(medea_location_stalls *list)
{
    qsort(list->items, list->count, sizeof *list->items, by_start);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (kept == 0 || list->items[i].start_ns >= list->items[kept - 1].end_ns)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static void add_waits(const medea_catalogue *catalogue, const medea_location_waits *found,
                      const medea_pieces *pieces, medea_location_stalls *list)
{
    for (size_t i = 0; i < found->wait_count; i++) {
        const medea_wait *wait = &found->waits[i];
        const medea_pattern *pattern = &catalogue->patterns[wait->pattern];
        if (pattern->loss == MEDEA_LOSS_WAITING && wait->cause_location < pieces->lane_count &&
            wait->cause_location != wait->location &&
            pieces->lanes[wait->cause_location].count > 0 && wait->end_ns > wait->start_ns)
            list->items[list->count++] =
                (medea_stall){wait->start_ns, wait->end_ns, wait->cause_location, kind_of(pattern)};
    }
}

/* The patterns have found the waits for locks. */
static void add_links(const medea_link *links, size_t count, medea_location_stalls *list)
{
    const size_t proven = list->count;
    for (const medea_link *link = links; link < links + count; link++) {
        const bool is_idle = link->kind == MEDEA_LINK_START || link->kind == MEDEA_LINK_TEAM_END;
        if (link->kind != MEDEA_LINK_LOCK && link->cause_ns > link->from_ns)
            list->items[list->count++] =
                (medea_stall){link->from_ns, link->cause_ns, link->cause,
                              is_idle ? MEDEA_STALL_IDLE : MEDEA_STALL_PRESUMED};
    }
    if (list->count > proven)
        drop_overlaps(list);
}

/* Copies `lane` into `marked`, cut where a wait starts or ends. */
static void mark_waits(const medea_lane *lane, const medea_location_stalls *list,
                       medea_lane *marked)
{
    const medea_stall *stall = list->items, *end = list->items + list->count;
    for (size_t i = 0; i < lane->count; i++) {
        for (int64_t at_ns = medea_lane_start(lane, i); at_ns < medea_lane_start(lane, i + 1);) {
            while (stall < end && (stall->end_ns <= at_ns || stall->kind == MEDEA_STALL_IDLE))
                stall++;
            const bool waits = stall < end && stall->start_ns <= at_ns;
            medea_lane_add(marked, at_ns, lane->pieces[i].place, waits);
            at_ns = stall == end ? INT64_MAX : waits ? stall->end_ns : stall->start_ns;
        }
    }
}

static bool mark_lane(medea_lane *lane, const medea_location_stalls *list)
{
    medea_lane marked = {.initialised_ns = lane->initialised_ns,
                         .finalising_ns = lane->finalising_ns};
    mark_waits(lane, list, &marked);
    const bool ok = medea_lane_close(&marked, medea_lane_start(lane, lane->count));
    medea_lane_release(ok ? lane : &marked);
    if (ok)
        *lane = marked;
    return ok;
}

static void add_up(const medea_location_stalls *list, medea_stalls *all)
{
    for (const medea_stall *stall = list->items; stall < list->items + list->count; stall++) {
        all->waiting_ns += stall->kind != MEDEA_STALL_IDLE ? stall->end_ns - stall->start_ns : 0;
        all->presumed_ns +=
            stall->kind == MEDEA_STALL_PRESUMED ? stall->end_ns - stall->start_ns : 0;
    }
}

bool medea_stalls_collect(const medea_catalogue *catalogue, medea_found_waits *found,
                          const medea_links *links, medea_pieces *pieces, medea_stalls *out)
{
    *out = (medea_stalls){.locations = calloc(pieces->lane_count, sizeof *out->locations)};
    out->location_count = out->locations ? pieces->lane_count : 0;
    size_t link_end = 0;
    for (uint32_t i = 0; i < out->location_count; i++) {
        medea_location_waits *waits = &found->locations[i];
        medea_location_stalls *list = &out->locations[i];
        const size_t first_link = link_end;
        while (link_end < links->count && links->items[link_end].location == i)
            link_end++;
        list->items = calloc(waits->wait_count + link_end - first_link + 1, sizeof *list->items);
        if (!list->items)
            return false;
        add_waits(catalogue, waits, pieces, list);
        free(waits->waits);
        waits->waits = NULL;
        waits->wait_count = 0;
        if (link_end > first_link)
            add_links(links->items + first_link, link_end - first_link, list);
        add_up(list, out);
        if (list->count > 0 && !mark_lane(&pieces->lanes[i], list))
            return false;
    }
    return out->locations != NULL;
}

void medea_stalls_release(medea_stalls *stalls)
{
    for (size_t i = 0; i < stalls->location_count; i++)
        free(stalls->locations[i].items);
    free(stalls->locations);
    *stalls = (medea_stalls){0};
}
