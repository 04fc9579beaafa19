/* Many libraries serve a one-sided call only while its target is in MPI. No trace says whether they
 * do, so a call is taken to have waited if it was mostly spent until its target came back. */
#include "base/sort.h"
#include "trace/match/matcher.h"
#include <stdlib.h>

enum {
    /* Data that takes this long for a byte is slower than any network: something else held it. */
    SLOWEST_NS_PER_BYTE = 10,
    /* More data was held too if the target was away so many times as long as the rest took. */
    ABSENCE_PER_REST = 4
};

/* An MPI call of some thread of a process. */
typedef struct {
    int64_t enter_ns, present_until_ns; /* the latter is the latest leave so far */
    medea_ref call;
} presence;

typedef struct {
    presence *items; /* by their enter; NULL until they are needed */
    size_t count;
} presences;

typedef struct {
    medea_blocks *blocks;
    presences *by_process;
    uint32_t location;
    int64_t *served_from_ns; /* by call: when it had all else that it needs */
    medea_pool pool;
} server;

/* One call at an origin, and the last target that it has been found to wait for. */
typedef struct {
    uint32_t call;
    double bytes; /* under way */
    const presence *awaited;
} request;

static int by_enter(const void *left, const void *right)
{
    const presence *a = left, *b = right;
    if (a->enter_ns != b->enter_ns)
        return a->enter_ns < b->enter_ns ? -1 : 1;
    return a->call.location != b->call.location
               ? (a->call.location > b->call.location) - (a->call.location < b->call.location)
               : (a->call.index > b->call.index) - (a->call.index < b->call.index);
}

static const presences *presences_of(server *self, uint32_t process)
{
    const medea_blocks *blocks = self->blocks;
    const uint32_t *start = &blocks->process_start[process];
    presences *all = &self->by_process[process];
    if (all->items)
        return all;
    size_t room = 1;
    for (uint32_t i = start[0]; i < start[1]; i++)
        room += blocks->locations[blocks->by_process[i]].call_count;
    all->items = medea_pool_take(&self->pool, room, sizeof *all->items);
    if (!all->items)
        return all;
    for (uint32_t i = start[0]; i < start[1]; i++) {
        const medea_location_blocks *at = &blocks->locations[blocks->by_process[i]];
        for (medea_ref ref = {blocks->by_process[i], 0}; ref.index < at->call_count; ref.index++) {
            const medea_block_call *call = &at->calls[ref.index];
            if (medea_call_role(blocks, call)->mpi)
                all->items[all->count++] = (presence){call->enter_ns, call->leave_ns, ref};
        }
    }
    qsort(all->items, all->count, sizeof *all->items, by_enter);
    for (presence *at = all->items + 1; at < all->items + all->count; at++)
        at->present_until_ns = MEDEA_MAX(at->present_until_ns, at[-1].present_until_ns);
    return all;
}

/* A call may take several turns with its target, so the last return that counts is wanted. */
static void consider_target(server *self, request *asked, uint32_t target)
{
    const medea_block_call *call = medea_blocks_call(self->blocks, self->location, asked->call);
    if (target == self->blocks->run->locations[self->location].process)
        return;
    const presences *all = presences_of(self, target);
    if (all->count == 0)
        return;
    const int64_t from_ns = MEDEA_MAX(call->enter_ns, self->served_from_ns[asked->call]);
    int64_t absent_ns = 0;
    for (size_t i =
             medea_count_until(&all->items->enter_ns, all->count, sizeof *all->items, from_ns);
         i < all->count && all->items[i].enter_ns <= call->leave_ns; i++) {
        const presence *back = &all->items[i];
        const int64_t gap_ns =
            back->enter_ns - (i > 0 ? MEDEA_MAX(back[-1].present_until_ns, from_ns) : from_ns);
        if (gap_ns < MEDEA_LEAST_SEEN_WAIT_NS)
            continue;
        absent_ns += gap_ns;
        const bool was_held = (double)absent_ns > SLOWEST_NS_PER_BYTE * asked->bytes ||
                              gap_ns / ABSENCE_PER_REST >= call->leave_ns - back->enter_ns;
        if (was_held && absent_ns > (back->enter_ns - call->enter_ns) / 2 &&
            (!asked->awaited || back->enter_ns > asked->awaited->enter_ns))
            asked->awaited = back;
    }
}

static bool note_other_needs(server *self)
{
    medea_edges edges = {0};
    self->served_from_ns = calloc(self->blocks->locations[self->location].call_count + 1,
                                  sizeof *self->served_from_ns);
    const bool ok = self->served_from_ns &&
                    medea_edges_list(self->blocks, self->location, MEDEA_ALL_EDGES, &edges);
    for (size_t i = 0; ok && i < edges.count; i++) {
        const medea_edge *edge = &edges.items[i];
        if (edge->cause.index != MEDEA_NONE)
            self->served_from_ns[edge->call] =
                MEDEA_MAX(self->served_from_ns[edge->call],
                          medea_blocks_at(self->blocks, calls, edge->cause)->enter_ns);
    }
    free(edges.items);
    return ok;
}

/* A lock of all ranks needs them all, and so does a flush that names none. */
static void consider_clue(server *self, request *asked, const medea_event *event, bool is_alone)
{
    const medea_run *run = self->blocks->run;
    const medea_role *role =
        medea_call_role(self->blocks, medea_blocks_call(self->blocks, self->location, asked->call));
    if (event->kind == MEDEA_EVENT_WINDOW_SYNC && role->epoch_step != MEDEA_EPOCH_COMPLETE)
        return;
    if (event->peer != MEDEA_NONE) {
        consider_target(self, asked, event->peer);
    } else if (event->communicator != MEDEA_NONE && event->kind != MEDEA_EVENT_WINDOW_SYNC &&
               (event->kind != MEDEA_EVENT_WINDOW_ACCESS || is_alone)) {
        const medea_communicator *window = &run->communicators[event->communicator];
        for (size_t i = 0; window->kind != MEDEA_COMMUNICATOR_TEAM && i < window->member_count; i++)
            consider_target(self, asked, window->members[i]);
    }
}

static double bytes_of(const medea_event *event)
{
    return (event->bytes == MEDEA_UNKNOWN_BYTES ? 0 : (double)event->bytes) +
           (event->bytes_received == MEDEA_UNKNOWN_BYTES ? 0 : (double)event->bytes_received);
}

/* The bytes under way are those of the latest run of transfers. */
static void match_location(server *self, const medea_clues *clues)
{
    double bytes = 0;
    bool was_transfer = false;
    for (size_t first = 0, end = 0; first < clues->count; first = end) {
        const uint32_t index = clues->items[first].call;
        double own_bytes = 0;
        for (; end < clues->count && clues->items[end].call == index; end++)
            own_bytes += bytes_of(&clues->items[end].event);
        if (own_bytes > 0)
            bytes = (was_transfer ? bytes : 0) + own_bytes;
        was_transfer = own_bytes > 0;
        const medea_block_call *call = medea_blocks_call(self->blocks, self->location, index);
        if (!call->can_wait || call->leave_ns - call->enter_ns < MEDEA_LEAST_SEEN_WAIT_NS)
            continue;
        const bool locks = clues->items[first].event.kind == MEDEA_EVENT_WINDOW_LOCK;
        request asked = {index, locks ? 0 : bytes, NULL};
        for (size_t i = first; i < end; i++)
            consider_clue(self, &asked, &clues->items[i].event, end - first == 1);
        if (asked.awaited)
            medea_edge_add(self->blocks, self->location,
                           (medea_edge){index, asked.awaited->call, .kind = MEDEA_EDGE_PROGRESS});
    }
}

static bool match(medea_blocks *blocks, const medea_clues *by_location)
{
    server self = {.blocks = blocks};
    self.by_process =
        medea_pool_take(&self.pool, blocks->run->process_count, sizeof *self.by_process);
    bool ok = self.by_process != NULL;
    for (; ok && self.location < blocks->run->location_count; self.location++) {
        const medea_clues *clues = &by_location[self.location];
        if (clues->count == 0)
            continue;
        blocks->stock.coverage[MEDEA_EVIDENCE_WINDOW_ACCESSES].known += clues->count;
        ok = note_other_needs(&self);
        if (ok)
            match_location(&self, clues);
        free(self.served_from_ns);
    }
    ok = ok && !self.pool.failed;
    medea_pool_release(&self.pool);
    return ok;
}

const medea_matcher medea_progress_matcher = {
    .event_kinds =
        MEDEA_EVENT_BIT(MEDEA_EVENT_WINDOW_LOCK) | MEDEA_EVENT_BIT(MEDEA_EVENT_WINDOW_UNLOCK) |
        MEDEA_EVENT_BIT(MEDEA_EVENT_WINDOW_ACCESS) | MEDEA_EVENT_BIT(MEDEA_EVENT_WINDOW_SYNC),
    .match = match,
    .crosses_ranks = true};
