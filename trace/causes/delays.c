/* Delay costs, as Scalasca defines them. Since the waiter and the late thread last synchronized,
 * d(c) is how much longer the late one worked in place c, D their sum, and W its own waiting.
 * Of a wait w, place c is charged d(c) min(w / (D + W), 1) directly, and d(c) K / (D + W) of the
 * cost K that later waits handed back. The waits in W are handed the rest, so the last wait is
 * settled first. */
#include "base/progress.h"
#include "base/sort.h"
#include "trace/causes/chains.h"
#include <math.h>
#include <omp.h>
#include <stdlib.h>

enum { MOST_MEETINGS_SEARCHED = 32 }; /* for one with both threads; then one of all ranks will do */

/* Threads weigh the delays of a batch of waits, which are then settled in order. Each thread may
 * take memory for every lane. */
enum { BATCH_TURNS = 16384, MOST_SCALES = 4 };
enum { MOST_EXCESSES_AHEAD = 1 << 20 }; /* 16 MB a thread; later waits are weighed when settled */

static const double rounding_ns = 1e-3; /* a cost this small is left over from sums that cancel */

typedef struct {
    int64_t end_ns;
    medea_ref stall;
} turn;

typedef struct {
    int64_t since_ns;  /* when the two last synchronized */
    int64_t waited_ns; /* by this location, in its stalls before this one */
    double rate_step;  /* added to the location's rate when this one is settled */
    uint32_t late_end; /* how many of the cause's stalls end by the end of this one */
    uint32_t weight;   /* in its batch */
    uint32_t pending;  /* waits that end at the same instant and hand back to this one */
    bool has_twin, is_due;
} account;

/* d(c), where it is above 0. */
typedef struct {
    uint32_t location, place;
    int64_t ns;
} excess;

/* What one thread weighs with. */
typedef struct {
    medea_balance balance;
    excess *excesses;
    size_t count, capacity;
} scale;

/* The delay behind one wait. */
typedef struct {
    const scale *on; /* NULL until it is weighed */
    size_t first_excess, end_excess;
    size_t first_stall, end_stall; /* the late thread's own */
    double whole_ns;               /* D + W */
} weight;

typedef struct {
    const medea_blocks *blocks;
    const medea_stalls *stalls;
    account **accounts; /* by location and stall, and one more */
    double *rates; /* by location: the cost handed back for each nanosecond of its next stall */
    turn *turns;
    size_t turn_count;
    int64_t *world_ns; /* when all ranks met, in order */
    size_t world_count;
    scale *scales[MOST_SCALES];
    weight *weights;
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
           at->collectives[past->collectives].start_ns <= stall->start_ns)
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

static void open_accounts(const ledger *self, uint32_t location, turn *turns)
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
        const uint32_t last = (uint32_t)stalls_until(self, stall->cause, stall->end_ns) - 1;
        accounts[i].late_end = last + 1;
        accounts[i].has_twin =
            last != MEDEA_NONE &&
            stall_at(self, (medea_ref){stall->cause, last})->end_ns == stall->end_ns;
        turns[i] = (turn){stall->end_ns, {location, i}};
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
static medea_ref twin_of(const ledger *self, medea_ref ref)
{
    const account *own = account_at(self, ref);
    return own->has_twin ? (medea_ref){stall_at(self, ref)->cause, own->late_end - 1}
                         : MEDEA_NO_REF;
}

/* Two threads also synchronize whenever one waits for the other. */
static void note_pairs(ledger *self)
{
    medea_map last_ns = {0};
    for (size_t i = 0; i < self->turn_count; i++) {
        const medea_ref ref = self->turns[i].stall,
                        later =
                            self->turns[MEDEA_MIN(i + MEDEA_LOOKAHEAD, self->turn_count - 1)].stall;
        __builtin_prefetch(account_at(self, later));
        __builtin_prefetch(stall_at(self, later));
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
        const medea_ref twin = twin_of(self, ref);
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

static bool follows_chain(const ledger *self, const medea_stall *stall)
{
    return medea_is_stream(&self->blocks->run->locations[stall->cause]);
}

/* A wait that is presumed, for a device or outside the window only passes on what it is handed. */
static double own_cost_ns(const ledger *self, medea_ref ref)
{
    const medea_stall *stall = stall_at(self, ref);
    const medea_span window = medea_window_at(self->blocks->window, ref.location);
    return stall->kind >= MEDEA_STALL_DEVICE
               ? 0
               : (double)medea_span_overlap(window, stall->start_ns, stall->end_ns);
}

/* Threads may call it at once, but not for a chain. */
static weight weigh(ledger *self, medea_ref ref, scale *on)
{
    const medea_stall *stall = stall_at(self, ref);
    const int64_t since_ns = account_at(self, ref)->since_ns;
    const bool by_chain = follows_chain(self, stall);
    weight out = {on,
                  on->count,
                  on->count,
                  stalls_until(self, stall->cause, since_ns),
                  account_at(self, ref)->late_end,
                  0};
    medea_balance *balance = &on->balance;
    medea_balance_clear(balance);
    if (by_chain) {
        medea_chains_weigh(&self->chains, ref, balance);
    } else {
        medea_balance_add(balance, stall->cause, since_ns, stall->end_ns, 1);
        medea_balance_add(balance, ref.location, since_ns, stall->start_ns, -1);
    }
    const account *late = self->accounts[stall->cause];
    int64_t whole_ns = by_chain ? self->chains.waiting_ns
                                : late[out.end_stall].waited_ns - late[out.first_stall].waited_ns;
    balance->pool.failed |=
        !medea_reserve(on->excesses, on->capacity, on->count + balance->used_count);
    for (size_t i = 0; i < balance->used_count && !balance->pool.failed; i++) {
        const uint32_t place = balance->used[i];
        const int64_t ns = balance->times_ns[place];
        if (ns > 0) {
            on->excesses[on->count++] =
                (excess){by_chain ? self->chains.owners[place] : stall->cause, place, ns};
            whole_ns += ns;
        }
    }
    out.end_excess = on->count;
    out.whole_ns = (double)whole_ns;
    return out;
}

/* Leaves out those that may turn out to cost nothing. */
static void weigh_batch(ledger *self, const turn *turns, size_t count)
{
    for (size_t i = 0; i < MOST_SCALES; i++)
        self->scales[i]->count = 0;
#pragma omp parallel for num_threads(                                                              \
    MEDEA_MIN(omp_get_max_threads(), MOST_SCALES)) if (count >= BATCH_TURNS)
    for (size_t i = 0; i < count; i++) {
        const medea_ref ref = turns[i].stall;
        account_at(self, ref)->weight = (uint32_t)i;
        scale *on = self->scales[omp_get_thread_num()];
        const bool is_ahead = on->count < MOST_EXCESSES_AHEAD && own_cost_ns(self, ref) > 0 &&
                              !follows_chain(self, stall_at(self, ref));
        self->weights[i] = is_ahead ? weigh(self, ref, on) : (weight){0};
    }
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
    const double own_ns = own_cost_ns(self, ref), handed_ns = self->rates[ref.location] * wait_ns;
    if (own_ns == 0 && handed_ns <= rounding_ns)
        return;
    weight delay = self->weights[account_at(self, ref)->weight];
    if (!delay.on) {
        delay = weigh(self, ref, self->scales[0]);
        self->scales[0]->count = delay.first_excess; /* the next one overwrites these */
    }
    if (delay.whole_ns == 0)
        return;
    const double direct = fmin(wait_ns / delay.whole_ns, 1) * (own_ns / wait_ns);
    const double indirect = handed_ns > rounding_ns ? handed_ns / delay.whole_ns : 0;
    for (size_t i = delay.first_excess; i < delay.end_excess; i++) {
        const excess *at = &delay.on->excesses[i];
        charge(self, at->location, at->place, (double)at->ns * direct, (double)at->ns * indirect);
    }
    const medea_chains *chain = follows_chain(self, stall) ? &self->chains : NULL;
    for (size_t i = 0; chain && i < chain->wait_count; i++)
        hand_back(self, chain->waits[i].location, chain->waits[i].index, chain->waits[i].index + 1,
                  direct + indirect);
    if (!chain)
        hand_back(self, stall->cause, delay.first_stall, delay.end_stall, direct + indirect);
}

/* Of waits that end at one instant, each is settled after those that hand back to it. */
static void settle_chain(ledger *self, medea_ref ref)
{
    account_at(self, ref)->is_due = true;
    while (ref.index != MEDEA_NONE && account_at(self, ref)->is_due &&
           account_at(self, ref)->pending == 0) {
        settle(self, ref);
        ref = twin_of(self, ref);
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

static bool prepare(ledger *self, const medea_pieces *pieces)
{
    const size_t locations = self->stalls->location_count;
    size_t *first_turns = medea_pool_take(&self->pool, locations, sizeof *first_turns);
    self->rates = medea_pool_take(&self->pool, locations, sizeof *self->rates);
    self->accounts = medea_pool_take(&self->pool, locations, sizeof(account *));
    for (size_t i = 0; first_turns && self->accounts && i < locations; i++) {
        self->accounts[i] =
            medea_pool_take(&self->pool, self->stalls->locations[i].count + 1, sizeof(account));
        first_turns[i] = self->turn_count;
        self->turn_count += self->stalls->locations[i].count;
    }
    self->turns = medea_pool_take(&self->pool, self->turn_count, sizeof *self->turns);
    self->weights = medea_pool_take(
        &self->pool, MEDEA_MIN(BATCH_TURNS + locations, self->turn_count), sizeof *self->weights);
    bool ok = true;
    for (size_t i = 0; i < MOST_SCALES; i++) {
        self->scales[i] = medea_pool_take(&self->pool, 1, sizeof(scale));
        if (self->scales[i])
            medea_balance_init(&self->scales[i]->balance, pieces, pieces->places->count);
        ok = ok && self->scales[i] && !self->scales[i]->balance.pool.failed;
    }
    list_world_meetings(self);
    if (!ok || !first_turns || !self->accounts || self->pool.failed)
        return false;
#pragma omp parallel for schedule(dynamic) if (medea_is_worth_threads(self->blocks->run))
    for (uint32_t i = 0; i < locations; i++)
        open_accounts(self, i, self->turns + first_turns[i]);
    medea_sort_stretches(self->turns, self->turn_count, sizeof *self->turns, by_end);
    note_pairs(self);
    return !self->pool.failed;
}

/* A batch has all waits that end at one instant, which are at most one of each location. */
static medea_status settle_all(ledger *self, medea_error *err)
{
    medea_status status = MEDEA_OK;
    for (size_t end = self->turn_count; status == MEDEA_OK && end > 0;) {
        size_t first = end - MEDEA_MIN(end, BATCH_TURNS);
        while (first > 0 && self->turns[first - 1].end_ns == self->turns[first].end_ns)
            first--;
        weigh_batch(self, self->turns + first, end - first);
        while (end > first) {
            if (end > MEDEA_LOOKAHEAD)
                __builtin_prefetch(account_at(self, self->turns[end - MEDEA_LOOKAHEAD].stall));
            settle_chain(self, self->turns[--end].stall);
        }
        status = medea_progress("tracing waits to their causes",
                                1 - (double)end / (double)self->turn_count, err);
    }
    return status;
}

medea_status medea_delay_costs_find(const medea_blocks *blocks, const medea_pieces *pieces,
                                    const medea_stalls *stalls, medea_delay_costs *out,
                                    medea_error *err)
{
    ledger self = {blocks, stalls, .costs = out};
    *out = (medea_delay_costs){0};
    medea_chains_init(&self.chains, blocks, stalls, pieces->places->count);
    medea_status status = !self.chains.pool.failed && prepare(&self, pieces)
                              ? settle_all(&self, err)
                              : medea_fail_memory(err);
    for (size_t i = 0; i < MOST_SCALES; i++) {
        if (!self.scales[i])
            continue;
        self.pool.failed |= self.scales[i]->balance.pool.failed;
        medea_pool_release(&self.scales[i]->balance.pool);
        free(self.scales[i]->excesses);
    }
    if (status == MEDEA_OK && (self.pool.failed || self.chains.pool.failed))
        status = medea_fail_memory(err);
    medea_chains_release(&self.chains);
    medea_pool_release(&self.pool);
    medea_map_release(&self.cells);
    return status;
}
