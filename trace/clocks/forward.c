/* The controlled logical clock:
 *
 *     C(e) = max(t(e), C(previous) + 0.99999 (t(e) - t(previous)), C(cause))
 *
 * A process's clock jumps forward at an effect that comes too early, then runs a little slow until
 * it is back on its line. The least latency is not known, and is taken as zero. The processes are
 * replayed, each until it needs a cause yet to come. The ranks of a divided run then tell each
 * other the times of the causes that they have passed, and go on. */
#include "trace/clocks/correction.h"
#include "trace/clocks/order_ranks.h"
#include <stdlib.h>
#include <string.h>

enum { NS_PER_RECOVERED_NS = 100000 };

typedef struct {
    uint32_t position;    /* in by_process */
    uint32_t next_asleep; /* on the same link */
    int64_t jump_raw_ns,
        lead_ns; /* the last jump, and how far ahead of its line it put the clock */
} process_state;

typedef struct {
    int64_t latest_ns;
    uint32_t pending, first_asleep;
    uint32_t
        own_pending; /* the causes on this rank; `pending` adds one for each other that has any */
} link_state;

typedef struct {
    medea_order *order;
    const medea_clock_line *lines;
    medea_clock_knots *maps;
    medea_clock_jumps *jumps;
    process_state *processes;
    link_state *links;
    uint32_t *awake;
    size_t awake_count;
    medea_crossings crossings;
    bool has_told;
    bool failed;
} replay;

static int64_t time_at(const replay *self, uint32_t process, int64_t raw_ns)
{
    const process_state *state = &self->processes[process];
    const int64_t lead_ns = state->lead_ns - (raw_ns - state->jump_raw_ns) / NS_PER_RECOVERED_NS;
    return medea_clock_line_apply(&self->lines[process], raw_ns) + MEDEA_MAX(lead_ns, 0);
}

/* Replaces a knot of the same time, and ignores an earlier one. */
static void add_knot(replay *self, uint32_t process, int64_t raw_ns)
{
    medea_clock_knots *map = &self->maps[process];
    if (map->count > 0 && raw_ns < map->knots[map->count - 1].raw_ns)
        return;
    map->count -= map->count > 0 && raw_ns == map->knots[map->count - 1].raw_ns;
    self->failed |= !medea_reserve(map->knots, map->capacity, map->count + 1);
    if (self->failed)
        return;
    int64_t time_ns = time_at(self, process, raw_ns);
    if (map->count > 0) /* two roundings can meet */
        time_ns = MEDEA_MAX(time_ns, map->knots[map->count - 1].raw_ns +
                                         map->knots[map->count - 1].shift_ns);
    map->knots[map->count++] = (medea_clock_knot){raw_ns, time_ns - raw_ns};
}

/* Draws the map up to `raw_ns`, with the bend where the last jump is made up for. */
static void draw_to(replay *self, uint32_t process, int64_t raw_ns)
{
    process_state *state = &self->processes[process];
    if (state->lead_ns > 0 &&
        state->lead_ns <= (raw_ns - state->jump_raw_ns) / NS_PER_RECOVERED_NS) {
        add_knot(self, process, state->jump_raw_ns + state->lead_ns * NS_PER_RECOVERED_NS);
        state->lead_ns = 0;
    }
    add_knot(self, process, raw_ns);
}

static void take_effect(replay *self, const medea_clock_moment *effect)
{
    const int64_t latest_ns = self->links[effect->link].latest_ns;
    const int64_t early_ns = latest_ns - time_at(self, effect->process, effect->time_ns);
    if (early_ns <= 0)
        return;
    process_state *state = &self->processes[effect->process];
    medea_clock_knots *map = &self->maps[effect->process];
    map->count -= map->knots[map->count - 1].raw_ns == effect->time_ns;
    if (state->lead_ns == 0 || state->jump_raw_ns < effect->time_ns)
        draw_to(self, effect->process, effect->time_ns - 1);
    state->jump_raw_ns = effect->time_ns;
    state->lead_ns = latest_ns - medea_moment_time(effect, self->lines);
    add_knot(self, effect->process, effect->time_ns);
    self->jumps->count++;
    self->jumps->largest_ns = MEDEA_MAX(self->jumps->largest_ns, early_ns);
}

static void wake(replay *self, link_state *link)
{
    for (uint32_t process = link->first_asleep; process != MEDEA_NONE;
         process = self->processes[process].next_asleep)
        self->awake[self->awake_count++] = process;
    link->first_asleep = MEDEA_NONE;
}

typedef struct {
    uint64_t link_id;
    int64_t latest_ns;
} tidings;

static void pass_cause(replay *self, link_state *link, int64_t time_ns)
{
    link->latest_ns = MEDEA_MAX(link->latest_ns, time_ns);
    if (link->pending > 0 && --link->pending == 0)
        wake(self, link);
}

static void tell_listeners(replay *self, uint32_t link)
{
    const medea_link_crossing *crossing = &self->crossings.links[link];
    const tidings told = {crossing->id, self->links[link].latest_ns};
    for (uint32_t i = crossing->first_listener; i < crossing[1].first_listener; i++) {
        MEDEA_PUT(medea_ranks_to(self->crossings.listeners[i]), told);
        self->has_told = true;
    }
}

/* Returns whether any rank had something to tell. Each parcel ends with whether its sender had. */
static bool exchange_tidings(replay *self)
{
    for (uint32_t rank = 0; rank < medea_rank_count(); rank++)
        MEDEA_PUT(medea_ranks_to(rank), self->has_told);
    self->has_told = false;
    self->failed |= medea_ranks_exchange(MEDEA_OK, NULL) != MEDEA_OK;
    bool has_news = false;
    for (uint32_t rank = 0; !self->failed && rank < medea_rank_count(); rank++) {
        medea_parcel *parcel = medea_ranks_from(rank);
        has_news |= parcel->data[--parcel->size];
        for (tidings got; medea_parcel_has_more(parcel);) {
            MEDEA_TAKE(parcel, got);
            pass_cause(self, &self->links[*medea_map_find(&self->crossings.by_id, got.link_id)],
                       got.latest_ns);
        }
    }
    return has_news;
}

static void advance(replay *self, uint32_t process)
{
    const medea_order *order = self->order;
    process_state *state = &self->processes[process];
    const bool drifts =
        self->lines[process].ends[0].shift_ns != self->lines[process].ends[1].shift_ns;
    for (; state->position < order->process_start[process + 1]; state->position++) {
        const medea_clock_moment *moment = &order->moments[order->by_process[state->position]];
        link_state *link = &self->links[moment->link];
        if (drifts || state->lead_ns > 0) /* between knots, rounding could undo the order */
            draw_to(self, process, moment->time_ns);
        if (medea_moment_is_cause(order, order->by_process[state->position])) {
            pass_cause(self, link, time_at(self, process, moment->time_ns));
            if (--link->own_pending == 0 && order->keepers)
                tell_listeners(self, moment->link);
        } else if (link->pending == 0) {
            take_effect(self, moment);
        } else {
            state->next_asleep = link->first_asleep;
            link->first_asleep = process;
            return;
        }
    }
}

/* Lets a sleeper go first to a cause that has the very time of the effect it sleeps at. */
static bool swap_tie(const replay *self, uint32_t process)
{
    const medea_order *order = self->order;
    uint32_t *next = &order->by_process[self->processes[process].position];
    for (uint32_t *other = next + 1;
         other < &order->by_process[order->process_start[process + 1]] &&
         order->moments[*other].time_ns == order->moments[*next].time_ns;
         other++) {
        if (medea_moment_is_cause(order, *other)) {
            const uint32_t cause = *other;
            *other = *next;
            *next = cause;
            return true;
        }
    }
    return false;
}

typedef struct {
    int64_t earliest_ns; /* of the effects at which processes sleep; INT64_MAX if all are done */
    uint64_t link_id;
    bool has_woken;
} deadlock;

static void merge_deadlocks(void *into, const void *from, size_t size)
{
    deadlock *all = into, other;
    memcpy(&other, from, size);
    other.has_woken = all->has_woken |= other.has_woken;
    if (other.earliest_ns < all->earliest_ns)
        *all = other;
}

/* All that are not done sleep. Either times tie, or the trace has a cycle that no clock can mend,
 * and its earliest link is given up. False if all are done. */
static bool break_deadlock(replay *self)
{
    const medea_order *order = self->order;
    deadlock found = {.earliest_ns = INT64_MAX};
    uint32_t earliest = MEDEA_NONE;
    for (uint32_t process = 0; process < order->process_count; process++) {
        if (self->processes[process].position == order->process_start[process + 1])
            continue;
        const medea_clock_moment *next =
            &order->moments[order->by_process[self->processes[process].position]];
        if (medea_moment_is_cause(order, (uint32_t)(next - order->moments)))
            continue;
        if (swap_tie(self, process))
            wake(self, &self->links[next->link]);
        if (medea_moment_time(next, self->lines) < found.earliest_ns) {
            found.earliest_ns = medea_moment_time(next, self->lines);
            earliest = next->link;
        }
    }
    found.has_woken = self->awake_count > 0;
    const uint64_t own_id = found.link_id =
        order->keepers && earliest != MEDEA_NONE ? self->crossings.links[earliest].id : 0;
    self->failed |= !medea_order_combine(order, &found, sizeof found, merge_deadlocks);
    if (!found.has_woken && earliest != MEDEA_NONE && found.link_id == own_id) {
        self->links[earliest].pending = 0;
        wake(self, &self->links[earliest]);
    }
    return found.has_woken || found.earliest_ns != INT64_MAX;
}

static void replay_all(replay *self)
{
    const medea_order *order = self->order;
    for (size_t i = 0; i < order->link_count; i++) {
        const uint32_t causes = order->links[i].effects - order->links[i].first;
        const uint32_t others = order->keepers ? self->crossings.links[i].causing_ranks : 0;
        self->links[i] = (link_state){INT64_MIN / 2, causes + others, MEDEA_NONE, causes};
    }
    for (uint32_t process = 0; process < order->process_count; process++) {
        self->processes[process] =
            (process_state){.position = order->process_start[process],
                            .jump_raw_ns = self->lines[process].ends[0].raw_ns};
        self->awake[self->awake_count++] = process;
        add_knot(self, process, self->lines[process].ends[0].raw_ns);
    }
    do {
        while (!self->failed && self->awake_count > 0)
            advance(self, self->awake[--self->awake_count]);
    } while (!self->failed && ((order->keepers && exchange_tidings(self)) || break_deadlock(self)));
    for (uint32_t process = 0; process < order->process_count; process++)
        draw_to(self, process, self->lines[process].ends[1].raw_ns);
}

bool medea_clocks_move_forward(medea_order *order, const medea_clock_line *lines,
                               medea_clock_knots *maps, medea_clock_jumps *jumps)
{
    medea_pool pool = {0};
    medea_crossings crossings = {0};
    const bool is_ready =
        (!order->keepers || medea_order_scatter(order, &crossings)) && medea_order_index(order);
    replay self = {.order = order,
                   .lines = lines,
                   .maps = maps,
                   .jumps = jumps,
                   .crossings = crossings,
                   .processes =
                       medea_pool_take(&pool, order->process_count, sizeof *self.processes),
                   .links = medea_pool_take(&pool, order->link_count, sizeof *self.links),
                   .awake = medea_pool_take(&pool, order->process_count, sizeof *self.awake)};
    self.failed = pool.failed || !is_ready;
    if (!self.failed)
        replay_all(&self);
    medea_crossings_release(&crossings);
    medea_pool_release(&pool);
    return !self.failed;
}
