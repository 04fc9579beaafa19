#include "trace/clocks/order_ranks.h"
#include <stdlib.h>

bool medea_order_combine(const medea_order *order, void *bytes, size_t size, medea_merge *merge)
{
    return !order->keepers || medea_ranks_combine(MEDEA_OK, bytes, size, merge, NULL) == MEDEA_OK;
}

bool medea_order_announce(const medea_order *order, void *bytes, size_t size)
{
    if (!order->keepers)
        return true;
    if (medea_rank() == 0)
        medea_parcel_put(medea_ranks_to_all(), bytes, size);
    if (medea_ranks_exchange(MEDEA_OK, NULL) != MEDEA_OK)
        return false;
    medea_parcel_take(medea_ranks_from(0), bytes, size);
    return true;
}

/* Sends those of a link's moments that `picks` lists, the causes first. */
static void put_link(const medea_order *order, const medea_link *link, const uint32_t *picks,
                     size_t count, medea_parcel *parcel)
{
    medea_link shape = {.end = (uint32_t)count, .key = link->key};
    for (size_t i = 0; i < count; i++)
        shape.effects += (picks ? picks[i] : link->first + i) < link->effects;
    MEDEA_PUT(parcel, shape);
    for (size_t i = 0; i < count; i++)
        MEDEA_PUT(parcel, order->moments[picks ? picks[i] : link->first + i]);
}

static bool take_link(medea_order *order, medea_parcel *parcel)
{
    medea_link shape;
    MEDEA_TAKE(parcel, shape);
    return medea_order_add_link(order, shape,
                                medea_parcel_skip(parcel, shape.end * sizeof(medea_clock_moment)));
}

static void empty(medea_order *order)
{
    const medea_order kept = {.process_count = order->process_count, .keepers = order->keepers};
    medea_order_release(order);
    *order = kept;
}

bool medea_order_gather(medea_order *order)
{
    if (!order->keepers)
        return true;
    for (const medea_link *link = order->links; link != order->links + order->link_count; link++)
        put_link(order, link, NULL, link->end - link->first, medea_ranks_to(0));
    empty(order);
    bool ok = medea_ranks_exchange(MEDEA_OK, NULL) == MEDEA_OK;
    for (uint32_t rank = 0; ok && rank < medea_rank_count(); rank++)
        while (ok && medea_parcel_has_more(medea_ranks_from(rank)))
            ok = take_link(order, medea_ranks_from(rank));
    medea_ranks_discard();
    return ok;
}

typedef struct {
    const medea_order *order;
    uint32_t *picks; /* a link's moments, by rank */
    uint32_t *listeners;
    size_t pick_capacity;
} scatterer;

static uint32_t rank_of(const medea_order *order, uint32_t moment)
{
    return order->keepers[order->moments[moment].process];
}

static int by_rank(const void *left, const void *right, void *order)
{
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const uint64_t first = medea_pair_key(rank_of(order, a), a),
                   second = medea_pair_key(rank_of(order, b), b);
    return (first > second) - (first < second);
}

static size_t end_of_rank(const scatterer *self, size_t from, size_t count)
{
    size_t end = from;
    while (end < count &&
           rank_of(self->order, self->picks[end]) == rank_of(self->order, self->picks[from]))
        end++;
    return end;
}

static bool scatter_link(scatterer *self, uint32_t index)
{
    const medea_order *order = self->order;
    const medea_link *link = &order->links[index];
    const size_t count = link->end - link->first;
    if (!medea_reserve(self->picks, self->pick_capacity, count + 1))
        return false;
    for (uint32_t i = 0; i < count; i++)
        self->picks[i] = link->first + i;
    qsort_r(self->picks, count, sizeof *self->picks, by_rank, (void *)order);
    uint32_t causing = 0, listening = 0;
    for (size_t from = 0, end; from < count; from = end) {
        end = end_of_rank(self, from, count);
        causing += self->picks[from] < link->effects;
        if (self->picks[end - 1] >= link->effects)
            self->listeners[listening++] = rank_of(order, self->picks[from]);
    }
    for (size_t from = 0, end; from < count; from = end) {
        end = end_of_rank(self, from, count);
        const bool causes = self->picks[from] < link->effects,
                   listens = self->picks[end - 1] >= link->effects;
        medea_parcel *parcel = medea_ranks_to(rank_of(order, self->picks[from]));
        const medea_link_crossing crossing = {medea_pair_key(medea_rank(), index),
                                              listens ? causing - causes : 0,
                                              causes ? listening : 0};
        MEDEA_PUT(parcel, crossing); /* with the count of its listeners in the last field */
        medea_parcel_put(parcel, self->listeners,
                         crossing.first_listener * sizeof *self->listeners);
        put_link(order, link, self->picks + from, end - from, parcel);
    }
    return true;
}

static bool take_crossing(medea_order *order, medea_crossings *out, medea_parcel *parcel)
{
    medea_link_crossing crossing;
    MEDEA_TAKE(parcel, crossing);
    const size_t count = crossing.first_listener, index = order->link_count;
    if (!medea_reserve(out->links, out->link_capacity, index + 2) ||
        !medea_reserve(out->listeners, out->listener_capacity, out->listener_count + count + 1) ||
        (crossing.causing_ranks > 0 && !medea_map_insert(&out->by_id, crossing.id, index)))
        return false;
    crossing.first_listener = (uint32_t)out->listener_count;
    for (size_t i = 0; i < count; i++) {
        MEDEA_TAKE(parcel, out->listeners[out->listener_count]);
        out->listener_count += out->listeners[out->listener_count] != medea_rank();
    }
    out->links[index] = crossing;
    out->links[index + 1].first_listener = (uint32_t)out->listener_count;
    return take_link(order, parcel);
}

bool medea_order_scatter(medea_order *order, medea_crossings *out)
{
    *out = (medea_crossings){0};
    scatterer self = {order, .listeners = calloc(medea_rank_count(), sizeof *self.listeners)};
    bool ok = self.listeners != NULL;
    for (uint32_t i = 0; ok && i < order->link_count; i++)
        ok = scatter_link(&self, i);
    free(self.picks);
    free(self.listeners);
    empty(order);
    ok = ok && medea_ranks_exchange(MEDEA_OK, NULL) == MEDEA_OK;
    for (uint32_t rank = 0; ok && rank < medea_rank_count(); rank++)
        while (ok && medea_parcel_has_more(medea_ranks_from(rank)))
            ok = take_crossing(order, out, medea_ranks_from(rank));
    medea_ranks_discard();
    return ok;
}

void medea_crossings_release(medea_crossings *crossings)
{
    free(crossings->links);
    free(crossings->listeners);
    medea_map_release(&crossings->by_id);
}
