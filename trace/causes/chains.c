#include "trace/causes/chains.h"
#include "base/sort.h"
#include "trace/match/devices/work.h"
#include <stdlib.h>

/* Where no chain passes a collective, as when nothing waits for their stream, one reaches back
 * over no more of them than this. */
enum { MOST_MEETINGS_PASSED = 64 };

/** When all members had come, for each collective of a stream. */
typedef struct medea_stream_meetings {
    int64_t *met_ns;
    size_t count;
} stream_meetings;

static void list_meetings(medea_chains *self, bool counts_only)
{
    const medea_device_work *work = self->blocks->devices;
    for (const medea_device_process *process = work->processes;
         process < work->processes + work->process_count; process++) {
        for (size_t i = 0; i < process->activity_count; i++) {
            const medea_device_activity *at = &process->activities[i];
            if (at->meeting == MEDEA_NONE || work->meetings[at->meeting].member_count < 2)
                continue;
            stream_meetings *list = &self->meetings[at->location];
            const int64_t last_ns =
                medea_device_activity_at(work, work->meetings[at->meeting].last)->start_ns;
            if (!counts_only)
                list->met_ns[list->count] = MEDEA_MIN(last_ns, at->end_ns);
            list->count++;
        }
    }
}

void medea_chains_init(medea_chains *chains, const medea_blocks *blocks, const medea_stalls *stalls,
                       size_t place_count)
{
    *chains = (medea_chains){blocks, stalls, .wait_count = 0};
    if (!blocks->devices)
        return;
    medea_pool *pool = &chains->pool;
    chains->owners = medea_pool_take(pool, place_count, sizeof *chains->owners);
    chains->meetings = medea_pool_take(pool, stalls->location_count, sizeof *chains->meetings);
    if (pool->failed)
        return;
    list_meetings(chains, true);
    for (size_t i = 0; i < stalls->location_count; i++)
        chains->meetings[i] =
            (stream_meetings){medea_pool_take(pool, chains->meetings[i].count, sizeof(int64_t)), 0};
    if (!pool->failed)
        list_meetings(chains, false);
}

void medea_chains_release(medea_chains *chains)
{
    free(chains->waits);
    medea_pool_release(&chains->pool);
}

/* When the collective met that lies `back` before `time_ns` on a location, counting from 1; or 0.
 */
static int64_t met_before(const medea_chains *self, uint32_t location, int64_t time_ns, size_t back)
{
    const stream_meetings *list = &self->meetings[location];
    const size_t count = medea_count_until(list->met_ns, list->count, sizeof(int64_t), time_ns - 1);
    return count >= back ? list->met_ns[count - back] : 0;
}

static void add_leg(medea_chains *self, medea_balance *balance, uint32_t location, medea_span leg)
{
    const size_t known = balance->used_count;
    medea_balance_add(balance, location, leg.start_ns, leg.end_ns, 1);
    for (size_t i = known; i < balance->used_count; i++)
        self->owners[balance->used[i]] = location;
}

static void add_wait(medea_chains *self, medea_ref ref, const medea_stall *stall)
{
    self->pool.failed |= !medea_reserve(self->waits, self->wait_capacity, self->wait_count + 1);
    if (self->pool.failed)
        return;
    self->waits[self->wait_count++] = ref;
    self->waiting_ns += stall->end_ns - stall->start_ns;
}

/* Each step goes back in time or to an earlier stall, and no more of them may stand at one instant
 * than there are locations. Returns where the chain starts. */
static int64_t follow(medea_chains *self, medea_balance *balance, uint32_t location,
                      medea_span span, bool stops_at_meeting)
{
    for (size_t standing = 0;
         span.end_ns > span.start_ns && standing <= self->stalls->location_count;) {
        const medea_location_stalls *list = &self->stalls->locations[location];
        const size_t count = medea_count_until(&list->items->start_ns, list->count,
                                               sizeof *list->items, span.end_ns - 1);
        const medea_stall *stall = count > 0 ? &list->items[count - 1] : NULL;
        const int64_t free_ns = stall ? MEDEA_MIN(stall->end_ns, span.end_ns) : 0;
        const int64_t met_ns = stops_at_meeting ? met_before(self, location, span.end_ns, 1) : 0;
        if (met_ns >= free_ns)
            span.start_ns = MEDEA_MAX(span.start_ns, met_ns);
        add_leg(self, balance, location,
                (medea_span){MEDEA_MAX(span.start_ns, free_ns), span.end_ns});
        if (!stall || free_ns <= span.start_ns)
            break;
        standing = free_ns == span.end_ns ? standing + 1 : 0;
        span.end_ns = free_ns;
        if (stall->kind == MEDEA_STALL_IDLE || stall->kind == MEDEA_STALL_DEVICE) {
            location = stall->cause;
        } else {
            add_wait(self, (medea_ref){location, (uint32_t)count - 1}, stall);
            span.end_ns = stall->start_ns;
        }
    }
    return span.start_ns;
}

void medea_chains_weigh(medea_chains *chains, medea_ref stall, medea_balance *balance)
{
    const medea_stall *wait = &chains->stalls->locations[stall.location].items[stall.index];
    const medea_blocks *blocks = chains->blocks;
    const medea_location *locations = blocks->run->locations, *waiter = &locations[stall.location];
    const bool is_stream = medea_is_stream(waiter);
    chains->wait_count = 0;
    chains->waiting_ns = 0;
    const int64_t earliest_ns =
        is_stream ? met_before(chains, stall.location, wait->start_ns, MOST_MEETINGS_PASSED)
                  : wait->start_ns;
    const int64_t since_ns =
        follow(chains, balance, wait->cause, (medea_span){earliest_ns, wait->end_ns}, is_stream);
    const uint32_t *start = &blocks->process_start[waiter->process];
    for (uint32_t i = start[0]; is_stream && i < start[1]; i++) {
        const uint32_t part = blocks->by_process[i];
        const uint32_t device = locations[part].stream.device_id;
        if (balance->pieces->lanes[part].count > 0 &&
            (device == 0 || device == waiter->stream.device_id))
            medea_balance_add(balance, part, since_ns, wait->start_ns, -1);
    }
}
