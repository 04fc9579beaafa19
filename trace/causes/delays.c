/* Delay costs, as Scalasca defines them. Since the waiter and the late thread last synchronized,
 * d(c) is how much longer the late one worked in place c, D their sum, and W its own waiting.
 * Of a wait w, place c is charged d(c) min(w / (D + W), 1) directly, and d(c) K / (D + W) of the
 * cost K that later waits handed back. The waits in W are handed the rest, so the last wait is
 * settled first. */
#include "base/progress.h"
#include "trace/causes/chains.h"
#include <math.h>
#include <stdlib.h>

enum { MOST_MEETINGS_SEARCHED = 32 }; /* for one with both threads; then one of all ranks will do */

static const double rounding_ns = 1e-3; /* a cost this small is left over from sums that cancel */

typedef struct {
    int64_t end_ns;
    medea_ref stall;
} turn;

typedef struct {
    int64_t since_ns;  /* when the two last synchronized */
    int64_t waited_ns; /* by this location, in its stalls before this one */
    double rate_step;  /* added to the location's rate when this one is settled */
    uint32_t pending;  /* waits that end at the same instant and hand back to this one */
    bool is_due;
} account;

typedef struct {
    const medea_blocks *blocks;
    const medea_stalls *stalls;
    account **accounts; /* by location and stall, and one more */
    double *rates; /* by location: the cost handed back for each nanosecond of its next stall */
    turn *turns;
    size_t turn_count;
    int64_t *world_ns; /* when all ranks met, in order */
    size_t world_count;
    medea_balance balance;
    medea_chains chains;
    medea_map cells; /* (location, place) to its cost */
    medea_delay_costs *costs;
    medea_pool pool;
} ledger;

static const medea_stall *stall_at(const ledger *self, medea_ref ref)
{
    return &self->stalls->locations[ref.location].items[ref.index];
}

static account *account_at(const ledger *self, medea_ref ref)
{
    return &self->accounts[ref.location][ref.index];
}

static int64_t waiting_ns(const medea_stall *stall)
{
    return stall->kind == MEDEA_STALL_IDLE ? 0 : stall->end_ns - stall->start_ns;
}

static size_t stalls_until(const ledger *self, uint32_t location, int64_t time_ns)
{
    const medea_location_stalls *list = &self->stalls->locations[location];
    return medea_count_until(&list->items->end_ns, list->count, sizeof *list->items, time_ns);
}

static bool joins_all(const medea_collective *member)
{
    return member->meeting != MEDEA_NONE && member->end_call == member->start_call &&
           (member->shape == MEDEA_SHAPE_BARRIER || member->shape == MEDEA_SHAPE_ALL_TO_ALL);
}

static bool has_process(const medea_blocks *blocks, const medea_meeting *meeting, uint32_t process)
{
    const medea_ref *members = &blocks->collectives.members[meeting->first_member];
    size_t low = 0;
    for (size_t span = meeting->member_count; span > 1; span -= span / 2)
        low += blocks->run->locations[members[low + span / 2].location].process <= process
                   ? span / 2
                   : 0;
    return blocks->run->locations[members[low].location].process == process;
}

/* What a walk through a location's stalls, in order, has passed. */
typedef struct {
    uint32_t location;
    size_t collectives, barriers, parallels;
} history;

static int64_t last_collective_ns(const ledger *self, history *past, const medea_stall *stall)
{
    const medea_blocks *blocks = self->blocks;
    const medea_location_blocks *at = &blocks->locations[past->location];
    const uint32_t process = blocks->run->locations[stall->cause].process;
    while (past->collectives < at->collective_count &&
           at->calls[at->collectives[past->collectives].start_call].enter_ns <= stall->start_ns)
        past->collectives++;
    for (size_t back = 1; back <= MEDEA_MIN(past->collectives, MOST_MEETINGS_SEARCHED); back++) {
        const medea_collective *member = &at->collectives[past->collectives - back];
        const medea_meeting *meeting =
            joins_all(member) ? &blocks->collectives.items[member->meeting] : NULL;
        if (meeting && meeting->last_enter_ns <= stall->start_ns &&
            has_process(blocks, meeting, process))
            return meeting->last_enter_ns;
    }
    const size_t count = medea_count_until(self->world_ns, self->world_count,
                                           sizeof *self->world_ns, stall->start_ns);
    return count > 0 ? self->world_ns[count - 1] : 0;
}

static int64_t last_team_ns(const ledger *self, history *past, const medea_stall *stall)
{
    const medea_location_blocks *at = &self->blocks->locations[past->location];
    const medea_meeting *barriers = self->blocks->barriers.items;
    while (past->barriers < at->barrier_count &&
           barriers[at->barriers[past->barriers].meeting].last_enter_ns <= stall->start_ns)
        past->barriers++;
    while (past->parallels < at->parallel_count &&
           at->parallels[past->parallels].enter_ns <= stall->start_ns)
        past->parallels++;
    return MEDEA_MAX(
        past->barriers ? barriers[at->barriers[past->barriers - 1].meeting].last_enter_ns : 0,
        past->parallels ? at->parallels[past->parallels - 1].fork_ns : 0);
}

static void open_accounts(ledger *self, uint32_t location)
{
    const medea_location_stalls *list = &self->stalls->locations[location];
    const medea_location *locations = self->blocks->run->locations;
    account *accounts = self->accounts[location];
    history past = {.location = location};
    for (uint32_t i = 0; i < list->count; i++) {
        const medea_stall *stall = &list->items[i];
        const bool in_team = locations[stall->cause].process == locations[location].process;
        accounts[i].since_ns =
            in_team ? last_team_ns(self, &past, stall) : last_collective_ns(self, &past, stall);
        accounts[i + 1].waited_ns = accounts[i].waited_ns + waiting_ns(stall);
        self->turns[self->turn_count++] = (turn){stall->end_ns, {location, i}};
    }
}

static int by_end(const void *left, const void *right)
{
    const turn *a = left, *b = right;
    if (a->end_ns != b->end_ns)
        return a->end_ns < b->end_ns ? -1 : 1;
    return (a->stall.location > b->stall.location) - (a->stall.location < b->stall.location);
}

/* The cause's own stall that ends together with this one, or MEDEA_NO_REF. */
static medea_ref twin_of(const ledger *self, const medea_stall *stall)
{
    const medea_ref last = {stall->cause,
                            (uint32_t)stalls_until(self, stall->cause, stall->end_ns) - 1};
    return last.index != MEDEA_NONE && stall_at(self, last)->end_ns == stall->end_ns ? last
                                                                                     : MEDEA_NO_REF;
}

/* Two threads also synchronize whenever one waits for the other. */
static void note_pairs(ledger *self)
{
    medea_map last_ns = {0};
    for (size_t i = 0; i < self->turn_count; i++) {
        const medea_ref ref = self->turns[i].stall;
        const medea_stall *stall = stall_at(self, ref);
        const uint64_t key = medea_pair_key(MEDEA_MIN(ref.location, stall->cause),
                                            MEDEA_MAX(ref.location, stall->cause));
        const bool is_noted = stall->kind == MEDEA_STALL_MEETING; /* among the meetings */
        uint64_t *last =
            is_noted ? medea_map_find(&last_ns, key) : medea_map_insert(&last_ns, key, 0);
        self->pool.failed |= !last && !is_noted;
        if (last) {
            account *own = account_at(self, ref);
            own->since_ns = MEDEA_MAX(own->since_ns, MEDEA_MIN((int64_t)*last, stall->start_ns));
            *last = (uint64_t)stall->end_ns;
        }
        const medea_ref twin = twin_of(self, stall);
        if (twin.index != MEDEA_NONE)
            account_at(self, twin)->pending++;
    }
    medea_map_release(&last_ns);
}

static void charge(ledger *self, uint32_t location, uint32_t place, double direct_ns,
                   double indirect_ns)
{
    medea_delay_costs *costs = self->costs;
    const uint64_t *index =
        medea_map_insert(&self->cells, medea_pair_key(location, place), costs->count);
    if (!index || !medea_reserve(costs->items, costs->capacity, costs->count + 1)) {
        self->pool.failed = true;
        return;
    }
    if (*index == costs->count)
        costs->items[costs->count++] = (medea_delay_cost){.location = location, .place = place};
    costs->items[*index].direct_ns += direct_ns;
    costs->items[*index].indirect_ns += indirect_ns;
}

/* Leaves d(c) in the balance, and returns D. */
static int64_t weigh_delay(ledger *self, medea_ref ref, bool by_chain)
{
    const medea_stall *stall = stall_at(self, ref);
    medea_balance *balance = &self->balance;
    medea_balance_clear(balance);
    if (by_chain) {
        medea_chains_weigh(&self->chains, ref, balance);
    } else {
        medea_balance_add(balance, stall->cause, account_at(self, ref)->since_ns, stall->end_ns, 1);
        medea_balance_add(balance, ref.location, account_at(self, ref)->since_ns, stall->start_ns,
                          -1);
    }
    int64_t delay_ns = 0;
    for (size_t i = 0; i < balance->used_count; i++)
        delay_ns += MEDEA_MAX(balance->times_ns[balance->used[i]], 0);
    return delay_ns;
}

/* Hands `rate` for each nanosecond back to a location's stalls from `first` up to `end`. */
static void hand_back(ledger *self, uint32_t location, size_t first, size_t end, double rate)
{
    if (end <= first)
        return;
    self->accounts[location][end - 1].rate_step += rate;
    if (first > 0)
        self->accounts[location][first - 1].rate_step -= rate;
}

static void settle(ledger *self, medea_ref ref)
{
    const medea_stall *stall = stall_at(self, ref);
    const double wait_ns = (double)waiting_ns(stall);
    self->rates[ref.location] += account_at(self, ref)->rate_step;
    /* A wait that is presumed, for a device or outside the window only passes on what it is handed.
     */
    const medea_span window = medea_window_at(self->blocks->window, ref.location);
    const double own_ns = stall->kind >= MEDEA_STALL_DEVICE
                              ? 0
                              : (double)medea_span_overlap(window, stall->start_ns, stall->end_ns);
    const double handed_ns = self->rates[ref.location] * wait_ns;
    if (own_ns == 0 && handed_ns <= rounding_ns)
        return;
    account *late = self->accounts[stall->cause];
    const size_t first = stalls_until(self, stall->cause, account_at(self, ref)->since_ns);
    const size_t end = stalls_until(self, stall->cause, stall->end_ns);
    const medea_chains *chain =
        medea_is_stream(&self->blocks->run->locations[stall->cause]) ? &self->chains : NULL;
    const int64_t delay_ns = weigh_delay(self, ref, chain != NULL);
    const double whole_ns =
        (double)(delay_ns +
                 (chain ? chain->waiting_ns : late[end].waited_ns - late[first].waited_ns));
    if (whole_ns == 0)
        return;
    const double direct = fmin(wait_ns / whole_ns, 1) * (own_ns / wait_ns);
    const double indirect = handed_ns > rounding_ns ? handed_ns / whole_ns : 0;
    for (size_t i = 0; i < self->balance.used_count; i++) {
        const uint32_t place = self->balance.used[i];
        const double extra_ns = (double)self->balance.times_ns[place];
        if (extra_ns > 0)
            charge(self, chain ? chain->owners[place] : stall->cause, place, extra_ns * direct,
                   extra_ns * indirect);
    }
    for (size_t i = 0; chain && i < chain->wait_count; i++)
        hand_back(self, chain->waits[i].location, chain->waits[i].index, chain->waits[i].index + 1,
                  direct + indirect);
    if (!chain)
        hand_back(self, stall->cause, first, end, direct + indirect);
}

/* Of waits that end at one instant, each is settled after those that hand back to it. */
static void settle_chain(ledger *self, medea_ref ref)
{
    account_at(self, ref)->is_due = true;
    while (ref.index != MEDEA_NONE && account_at(self, ref)->is_due &&
           account_at(self, ref)->pending == 0) {
        settle(self, ref);
        ref = twin_of(self, stall_at(self, ref));
        if (ref.index != MEDEA_NONE)
            account_at(self, ref)->pending--;
    }
}

static void list_world_meetings(ledger *self)
{
    const medea_blocks *blocks = self->blocks;
    const uint32_t first = medea_blocks_master(blocks, 0);
    const medea_location_blocks *at = &blocks->locations[first == MEDEA_NONE ? 0 : first];
    self->world_ns = medea_pool_take(&self->pool, at->collective_count, sizeof *self->world_ns);
    for (size_t i = 0; self->world_ns && i < at->collective_count; i++) {
        const medea_meeting *meeting = joins_all(&at->collectives[i])
                                           ? &blocks->collectives.items[at->collectives[i].meeting]
                                           : NULL;
        if (meeting && meeting->member_count == blocks->run->process_count)
            self->world_ns[self->world_count++] = meeting->last_enter_ns;
    }
}

static bool prepare(ledger *self)
{
    const size_t locations = self->stalls->location_count;
    size_t count = 0;
    self->rates = medea_pool_take(&self->pool, locations, sizeof *self->rates);
    self->accounts = medea_pool_take(&self->pool, locations, sizeof(account *));
    for (size_t i = 0; self->accounts && i < locations; i++) {
        self->accounts[i] =
            medea_pool_take(&self->pool, self->stalls->locations[i].count + 1, sizeof(account));
        count += self->stalls->locations[i].count;
    }
    self->turns = medea_pool_take(&self->pool, count, sizeof *self->turns);
    list_world_meetings(self);
    if (!self->accounts || self->pool.failed || self->balance.pool.failed)
        return false;
    for (uint32_t i = 0; i < locations; i++)
        open_accounts(self, i);
    qsort(self->turns, count, sizeof *self->turns, by_end);
    note_pairs(self);
    return !self->pool.failed;
}

medea_status medea_delay_costs_find(const medea_blocks *blocks, const medea_pieces *pieces,
                                    const medea_stalls *stalls, medea_delay_costs *out,
                                    medea_error *err)
{
    ledger self = {blocks, stalls, .costs = out};
    *out = (medea_delay_costs){0};
    medea_balance_init(&self.balance, pieces, pieces->places->count);
    medea_chains_init(&self.chains, blocks, stalls, pieces->places->count);
    medea_status status =
        !self.chains.pool.failed && prepare(&self) ? MEDEA_OK : medea_fail_memory(err);
    for (size_t i = 0; status == MEDEA_OK && i < self.turn_count; i++) {
        settle_chain(&self, self.turns[self.turn_count - 1 - i].stall);
        if (i % (1 << 16) == 0)
            status = medea_progress("tracing waits to their causes",
                                    (double)i / (double)self.turn_count, err);
    }
    if (status == MEDEA_OK &&
        (self.pool.failed || self.balance.pool.failed || self.chains.pool.failed))
        status = medea_fail_memory(err);
    medea_pool_release(&self.balance.pool);
    medea_chains_release(&self.chains);
    medea_pool_release(&self.pool);
    medea_map_release(&self.cells);
    return status;
}
