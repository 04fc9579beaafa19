#include "trace/clocks/order.h"
#include <stdlib.h>
#include <string.h>

enum { STRETCHES = 256 }; /* in each, a drift is small against the spread of latencies */

typedef struct {
    const medea_blocks *blocks;
    medea_order *order;
    bool failed;
} builder;

static int64_t end_of(const medea_blocks *blocks, const medea_collective *member)
{
    return medea_blocks_call(blocks, member->end_location, member->end_call)->leave_ns;
}

static void add_moment(builder *self, uint32_t location, int64_t time_ns)
{
    medea_order *order = self->order;
    self->failed |= order->moment_count == MEDEA_NONE ||
                    !medea_reserve(order->moments, order->moment_capacity, order->moment_count + 1);
    if (!self->failed)
        order->moments[order->moment_count++] = (medea_clock_moment){
            time_ns, self->blocks->run->locations[location].process, (uint32_t)order->link_count};
}

/* Joins the moments from `first` on, or takes them back if they bind nothing. */
static void add_link(builder *self, size_t first, size_t effects)
{
    medea_order *order = self->order;
    self->failed |= !medea_reserve(order->links, order->link_capacity, order->link_count + 1);
    if (self->failed || first == effects || effects == order->moment_count) {
        order->moment_count = first;
        return;
    }
    const medea_clock_moment *cause = &order->moments[first], *effect = &order->moments[effects];
    const uint64_t key = medea_mix(medea_mix((uint64_t)cause->time_ns + cause->process) +
                                   (uint64_t)effect->time_ns + effect->process);
    order->links[order->link_count++] = (medea_link){(uint32_t)first, (uint32_t)effects,
                                                     (uint32_t)order->moment_count, (uint32_t)key};
}

static void add_pair(builder *self, uint32_t from, int64_t cause_ns, uint32_t to, int64_t effect_ns)
{
    const medea_location *locations = self->blocks->run->locations;
    if (locations[from].process == locations[to].process)
        return;
    const size_t first = self->order->moment_count;
    add_moment(self, from, cause_ns);
    add_moment(self, to, effect_ns);
    add_link(self, first, first + 1);
}

/* Those of causes[0..cause_count) that give come before those of the effects that need. */
static void add_members(builder *self, const medea_ref *causes, size_t cause_count,
                        const medea_ref *effects, size_t effect_count)
{
    const medea_blocks *blocks = self->blocks;
    const size_t first = self->order->moment_count;
    for (size_t i = 0; i < cause_count; i++)
        if (medea_blocks_at(blocks, collectives, causes[i])->gives)
            add_moment(self, causes[i].location, medea_collective_start_ns(blocks, causes[i]));
    const size_t middle = self->order->moment_count;
    for (size_t i = 0; i < effect_count; i++) {
        const medea_collective *member = medea_blocks_at(blocks, collectives, effects[i]);
        if (member->needs)
            add_moment(self, effects[i].location, end_of(blocks, member));
    }
    add_link(self, first, middle);
}

/* In a scan, the lower half of the ranks comes before the upper, and so on within each half. */
static void add_meeting(builder *self, const medea_ref *members, size_t count)
{
    if (medea_blocks_at(self->blocks, collectives, members[0])->shape != MEDEA_SHAPE_SCAN) {
        add_members(self, members, count, members, count);
        return;
    }
    for (size_t half = 1; half < count; half *= 2)
        for (size_t upper = half; upper < count; upper += 2 * half)
            add_members(self, members + upper - half, half, members + upper,
                        MEDEA_MIN(half, count - upper));
}

static void add_location(builder *self, uint32_t location)
{
    const medea_blocks *blocks = self->blocks;
    const medea_location_blocks *at = &blocks->locations[location];
    for (size_t i = 0; i < at->receive_count; i++) {
        const medea_message_end *receive = &at->receives[i];
        if (receive->partner.index != MEDEA_NONE)
            add_pair(self, receive->partner.location,
                     medea_blocks_at(blocks, sends, receive->partner)->time_ns, location,
                     receive->time_ns);
    }
}

bool medea_order_add_messages(medea_order *order, const medea_blocks *blocks)
{
    builder self = {.blocks = blocks, .order = order};
    for (uint32_t location = 0; location < blocks->run->location_count; location++)
        if (medea_is_kept(blocks->run, location))
            add_location(&self, location);
    return !self.failed;
}

bool medea_order_add_meetings(medea_order *order, const medea_blocks *blocks)
{
    builder self = {.blocks = blocks, .order = order};
    for (size_t i = 0; i < blocks->collectives.count; i++) {
        const medea_meeting *meeting = &blocks->collectives.items[i];
        if (meeting->binding && meeting->member_count > 1)
            add_meeting(&self, &blocks->collectives.members[meeting->first_member],
                        meeting->member_count);
    }
    return !self.failed;
}

bool medea_order_add_link(medea_order *order, medea_link link, const void *moments)
{
    const size_t first = order->moment_count, count = link.end - link.first;
    if (first + count >= MEDEA_NONE ||
        !medea_reserve(order->moments, order->moment_capacity, first + count) ||
        !medea_reserve(order->links, order->link_capacity, order->link_count + 1))
        return false;
    memcpy(order->moments + first, moments, count * sizeof *order->moments);
    for (; order->moment_count < first + count; order->moment_count++)
        order->moments[order->moment_count].link = (uint32_t)order->link_count;
    order->links[order->link_count++] =
        (medea_link){(uint32_t)first, (uint32_t)first + link.effects - link.first,
                     (uint32_t)(first + count), link.key};
    return true;
}

static bool is_tighter(const medea_order *order, const medea_link *a, const medea_link *b)
{
    const medea_clock_moment *first = &order->moments[a->first],
                             *second = &order->moments[b->first];
    const int64_t more_ns =
        (first[1].time_ns - first->time_ns) - (second[1].time_ns - second->time_ns);
    return more_ns != 0 ? more_ns < 0 : first->time_ns < second->time_ns;
}

bool medea_order_thin(const medea_order *order, int64_t length_ns, uint64_t stride,
                      medea_order *out)
{
    medea_map tightest = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < order->link_count; i++) {
        const medea_link *link = &order->links[i];
        const medea_clock_moment *cause = &order->moments[link->first];
        if (link->end - link->first > 2) {
            ok = link->key % stride != 0 || medea_order_add_link(out, *link, cause);
            continue;
        }
        const uint64_t stretch = (uint64_t)(cause->time_ns / (length_ns / STRETCHES + 1));
        uint64_t *kept = medea_map_insert(
            &tightest, medea_mix(medea_pair_key(cause->process, cause[1].process)) + stretch, i);
        ok = kept != NULL;
        if (ok && is_tighter(order, link, &order->links[*kept]))
            *kept = i;
    }
    for (size_t i = 0; ok && i < tightest.capacity; i++) {
        const medea_link *link =
            tightest.slots[i].used ? &order->links[tightest.slots[i].value] : NULL;
        ok = !link || medea_order_add_link(out, *link, &order->moments[link->first]);
    }
    medea_map_release(&tightest);
    return ok;
}

static int by_time(const void *left, const void *right, void *context)
{
    const medea_order *order = context;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (order->moments[a].time_ns != order->moments[b].time_ns)
        return order->moments[a].time_ns < order->moments[b].time_ns ? -1 : 1;
    const int kinds = medea_moment_is_cause(order, a) - medea_moment_is_cause(order, b);
    const uint64_t first = medea_pair_key(order->links[order->moments[a].link].key, a),
                   second = medea_pair_key(order->links[order->moments[b].link].key, b);
    return kinds != 0 ? kinds : (first > second) - (first < second);
}

bool medea_order_index(medea_order *order)
{
    uint32_t *start = order->process_start = calloc(order->process_count + 2, sizeof *start);
    order->by_process = calloc(order->moment_count + 1, sizeof *order->by_process);
    if (!start || !order->by_process)
        return false;
    for (size_t i = 0; i < order->moment_count; i++)
        start[order->moments[i].process + 2]++;
    for (size_t process = 0; process < order->process_count; process++)
        start[process + 2] += start[process + 1];
    for (uint32_t i = 0; i < order->moment_count; i++)
        order->by_process[start[order->moments[i].process + 1]++] = i;
#pragma omp parallel for schedule(dynamic)
    for (size_t process = 0; process < order->process_count; process++)
        qsort_r(order->by_process + start[process], start[process + 1] - start[process],
                sizeof *order->by_process, by_time, order);
    return true;
}

void medea_order_release(medea_order *order)
{
    free(order->moments);
    free(order->links);
    free(order->by_process);
    free(order->process_start);
    *order = (medea_order){0};
}

medea_violations medea_order_violations(const medea_order *order)
{
    medea_violations found = {0};
    for (const medea_link *link = order->links; link != order->links + order->link_count; link++) {
        int64_t latest_ns = INT64_MIN;
        for (uint32_t i = link->first; i < link->effects; i++)
            latest_ns = MEDEA_MAX(latest_ns, order->moments[i].time_ns);
        for (uint32_t i = link->effects; i < link->end; i++) {
            found.count += latest_ns > order->moments[i].time_ns;
            found.largest_ns = MEDEA_MAX(found.largest_ns, latest_ns - order->moments[i].time_ns);
        }
    }
    return found;
}
