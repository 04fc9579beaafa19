/* A constant offset o for each process. A cause at time c on p and its effect at e on q demand
 * o(p) - o(q) <= e - c: a system of difference constraints. Shortest paths give its largest and its
 * smallest solution, and their mean is a solution too. */
#include "trace/clocks/correction.h"
#include "trace/clocks/order_ranks.h"
#include <stdlib.h>

#define UNBOUNDED INT64_MAX

/* Bellman-Ford needs a round for each turn that a shortest path takes against the sweep. Past
 * these many, the constraints are taken to contradict each other. */
enum { MOST_PAIR_ROUNDS = 1000, MOST_MEETING_ROUNDS = 32 };

/* The tightest of all messages from one process to another. */
typedef struct {
    uint32_t processes[2]; /* of the cause, and of the effect */
    int64_t slack_ns;
} pair;

typedef struct {
    const medea_order *order;
    const medea_clock_line *lines;
    pair *pairs;
    size_t pair_count, pair_capacity;
    medea_map pair_indices;
    bool failed;
    int64_t *bounds[2]; /* by process: the largest offset, and minus the smallest */
} system_of_offsets;

enum { UPPER, LOWER };

static bool is_pair(const medea_link *link)
{
    return link->end - link->first == 2;
}

static bool add_pair(system_of_offsets *self, pair added)
{
    const uint64_t *index =
        medea_map_insert(&self->pair_indices,
                         medea_pair_key(added.processes[0], added.processes[1]), self->pair_count);
    if (!index || !medea_reserve(self->pairs, self->pair_capacity, self->pair_count + 1))
        return false;
    if (*index == self->pair_count)
        self->pairs[self->pair_count++] = added;
    self->pairs[*index].slack_ns = MEDEA_MIN(self->pairs[*index].slack_ns, added.slack_ns);
    return true;
}

/* The pairs are few, so every rank gets them all, in one order. */
static bool share_pairs(system_of_offsets *self)
{
    medea_parcel_put(medea_ranks_to_all(), self->pairs, self->pair_count * sizeof *self->pairs);
    self->pair_count = 0;
    medea_map_release(&self->pair_indices);
    bool ok = medea_ranks_exchange(MEDEA_OK, NULL) == MEDEA_OK;
    for (uint32_t rank = 0; ok && rank < medea_rank_count(); rank++) {
        for (pair got; ok && medea_parcel_has_more(medea_ranks_from(rank));) {
            MEDEA_TAKE(medea_ranks_from(rank), got);
            ok = add_pair(self, got);
        }
    }
    return ok;
}

static bool gather_pairs(system_of_offsets *self)
{
    const medea_order *order = self->order;
    bool ok = true;
    for (size_t i = 0; ok && i < order->link_count; i++) {
        const medea_clock_moment *cause = &order->moments[order->links[i].first],
                                 *effect = cause + 1;
        if (is_pair(&order->links[i]))
            ok = add_pair(self, (pair){{cause->process, effect->process},
                                       medea_moment_time(effect, self->lines) -
                                           medea_moment_time(cause, self->lines)});
    }
    return ok && (!order->keepers || share_pairs(self));
}

/* A contradiction lowers bounds for ever; the floor keeps them from overflowing meanwhile. */
static bool tighten(int64_t *bound, int64_t from, int64_t slack_ns)
{
    if (from == UNBOUNDED || from + slack_ns >= *bound)
        return false;
    *bound = MEDEA_MAX(from + slack_ns, -(INT64_C(1) << 61));
    return true;
}

static bool settle_pairs(const system_of_offsets *self, int side)
{
    int64_t *bounds = self->bounds[side];
    const size_t rounds = MEDEA_MIN(self->order->process_count + 1, MOST_PAIR_ROUNDS);
    for (size_t round = 0; round < rounds; round++) {
        bool changed = false;
        for (size_t i = 0; i < self->pair_count; i++) {
            const pair *edge = &self->pairs[round % 2 ? self->pair_count - 1 - i : i];
            changed |= tighten(&bounds[edge->processes[side]], bounds[edge->processes[!side]],
                               edge->slack_ns);
        }
        if (!changed)
            return true;
    }
    return false;
}

/* One moment between a meeting's causes and its effects stands for all their pairs. */
static bool tighten_meeting(const system_of_offsets *self, const medea_link *link, int side)
{
    const uint32_t edges[] = {link->first, link->effects, link->end};
    const medea_clock_moment *moments = self->order->moments;
    const int64_t sign = side == UPPER ? 1 : -1;
    int64_t *bounds = self->bounds[side], between = UNBOUNDED;
    for (uint32_t i = edges[!side]; i < edges[!side + 1]; i++)
        tighten(&between, bounds[moments[i].process],
                sign * medea_moment_time(&moments[i], self->lines));
    bool changed = false;
    for (uint32_t i = edges[side]; i < edges[side + 1]; i++)
        changed |= tighten(&bounds[moments[i].process], between,
                           -sign * medea_moment_time(&moments[i], self->lines));
    return changed;
}

static bool settle(system_of_offsets *self, int side)
{
    for (int round = 0; round < MOST_MEETING_ROUNDS && settle_pairs(self, side); round++) {
        bool changed = false;
        for (size_t i = 0; i < self->order->link_count; i++)
            if (!is_pair(&self->order->links[i]))
                changed |= tighten_meeting(self, &self->order->links[i], side);
        self->failed =
            !medea_order_combine(self->order, &changed, sizeof changed, medea_merge_flags) ||
            (changed &&
             !medea_order_combine(self->order, self->bounds[side],
                                  self->order->process_count * sizeof(int64_t), medea_merge_least));
        if (!changed || self->failed)
            return !self->failed;
    }
    return false;
}

static void pin(const system_of_offsets *self, size_t process, int64_t offset_ns)
{
    self->bounds[UPPER][process] = offset_ns;
    self->bounds[LOWER][process] = offset_ns == UNBOUNDED ? UNBOUNDED : -offset_ns;
}

/* Of a range that is open at one end, the point nearest to 0. Rounding down keeps a solution one.
 */
static int64_t middle(const system_of_offsets *self, size_t process)
{
    const int64_t upper = self->bounds[UPPER][process], lower = -self->bounds[LOWER][process];
    if (upper == UNBOUNDED || lower == -UNBOUNDED)
        return MEDEA_MIN(MEDEA_MAX(0, lower), upper);
    return (upper + lower - ((upper + lower) & 1)) / 2;
}

/* First, which clocks can agree with the reference: they stay as they are, since the middle of a
 * wide range may be far from the truth. Then the ranges that those leave for the others. Last, the
 * solution nearest to their middles, which differs only where a range is open. */
static bool solve(system_of_offsets *self, uint32_t reference)
{
    const size_t count = self->order->process_count;
    for (size_t process = 0; process < count; process++)
        pin(self, process, process == reference ? 0 : UNBOUNDED);
    if (!settle(self, UPPER) || !settle(self, LOWER))
        return false;
    for (size_t process = 0; process < count; process++)
        pin(self, process,
            self->bounds[UPPER][process] >= 0 && self->bounds[LOWER][process] >= 0 ? 0 : UNBOUNDED);
    if (!settle(self, UPPER) || !settle(self, LOWER))
        return false;
    for (size_t process = 0; process < count; process++)
        pin(self, process, middle(self, process));
    return settle(self, UPPER) && settle(self, LOWER);
}

bool medea_clocks_find_offsets(const medea_order *order, uint32_t reference,
                               medea_clock_line *lines, bool *solved)
{
    int64_t *bounds = calloc(2 * order->process_count, sizeof *bounds);
    system_of_offsets self = {.order = order, .lines = lines};
    const bool ok = bounds && gather_pairs(&self);
    if (ok) {
        self.bounds[UPPER] = bounds;
        self.bounds[LOWER] = bounds + order->process_count;
    }
    *solved = ok && solve(&self, reference);
    for (size_t process = 0; *solved && process < order->process_count; process++) {
        lines[process].ends[0].shift_ns += middle(&self, process);
        lines[process].ends[1].shift_ns += middle(&self, process);
    }
    free(self.pairs);
    medea_map_release(&self.pair_indices);
    free(bounds);
    return ok && !self.failed;
}
