/* A device's idle time is charged to where the thread was that launched its next activity. While
 * that thread was outside every region, as PyTorch's is between backward passes, its master is
 * charged. */
#include "analysis/devices/usage.h"
#include "base/sort.h"
#include <stdlib.h>

/* One more, or one fewer, device is waiting for the thread from then on. */
typedef struct {
    int64_t time_ns;
    int64_t change;
} turn;

typedef struct {
    turn *items;
    size_t count, capacity;
} turns;

static bool add_turns(turns *list, medea_span span, int64_t devices)
{
    if (!medea_reserve(list->items, list->capacity, list->count + 2))
        return false;
    list->items[list->count++] = (turn){span.start_ns, devices};
    list->items[list->count++] = (turn){span.end_ns, -devices};
    return true;
}

static int by_time(const void *left, const void *right)
{
    const turn *a = left, *b = right;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

/* `master` takes the time in which the thread was idle; it is NULL for the master itself. */
static bool charge(const medea_pieces *pieces, uint32_t location, turns *own, turns *master,
                   double *own_ns)
{
    const medea_lane *lane = &pieces->lanes[location];
    medea_sort_stretches(own->items, own->count, sizeof *own->items, by_time);
    int64_t waiting = 0;
    for (const turn *at = own->items; at + 1 < own->items + own->count; at++) {
        const medea_span span = {at->time_ns, at[1].time_ns};
        if ((waiting += at->change) <= 0 || span.end_ns == span.start_ns)
            continue;
        if (lane->count == 0 && master && !add_turns(master, span, waiting))
            return false;
        for (size_t i = lane->count ? medea_lane_find(lane, span.start_ns) : 0;
             i < lane->count && medea_lane_start(lane, i) < span.end_ns; i++) {
            const medea_span part = medea_span_common(
                span, (medea_span){medea_lane_start(lane, i), medea_lane_start(lane, i + 1)});
            if (lane->pieces[i].place != pieces->places->idle || !master)
                own_ns[lane->pieces[i].place] +=
                    (double)waiting * (double)(part.end_ns - part.start_ns);
            else if (!add_turns(master, part, waiting))
                return false;
        }
    }
    return true;
}

bool medea_idle_paths_find(medea_device_usage *usage, medea_idle_paths *out)
{
    const medea_run *run = usage->run;
    const medea_places *places = usage->pieces->places;
    medea_pool *pool = &usage->pool;
    out->own_ns = medea_pool_take(pool, places->count, sizeof(double));
    turns *lists = medea_pool_take(pool, run->location_count, sizeof *lists);
    turns **masters = (turns **)medea_pool_take(pool, run->process_count, sizeof(turns *));
    if (pool->failed)
        return false;
    for (size_t i = 0; i < run->location_count; i++)
        if (medea_computes_outside(&run->locations[i]))
            masters[run->locations[i].process] = &lists[i];
    bool ok = true;
    for (size_t i = 0; ok && i < usage->starved_count; i++)
        ok = add_turns(&lists[usage->starved[i].location], usage->starved[i].span, 1);
    for (int takes_masters = 0; takes_masters <= 1; takes_masters++) {
        for (uint32_t i = 0; i < run->location_count; i++) {
            turns *master = masters[run->locations[i].process];
            if ((master == &lists[i]) != takes_masters)
                continue;
            ok = ok &&
                 charge(usage->pieces, i, &lists[i], takes_masters ? NULL : master, out->own_ns);
            free(lists[i].items);
        }
    }
    out->inclusive_ns = medea_pool_copy(pool, out->own_ns, places->count, sizeof(double));
    for (uint32_t i = (uint32_t)places->count; out->inclusive_ns && i-- > 0;)
        if (medea_place_caller(places, i) != MEDEA_NONE)
            out->inclusive_ns[medea_place_caller(places, i)] += out->inclusive_ns[i];
    return ok && !pool->failed;
}
