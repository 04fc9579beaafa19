/* Edges that a trace suggests but does not prove: a partner did something fitting while a call with
 * unknown partners was blocked. They lead the critical path, and the call's time stays unknown. */
#include "trace/match/matcher.h"
#include <stdlib.h>

/* A location's blind calls, which are in order of time since no such call lies within another. */
typedef struct {
    medea_blocks *blocks;
    uint32_t location;
    uint32_t *calls;
    size_t count, capacity;
} blind_calls;

static const medea_block_call *blind_call(const blind_calls *self, size_t position)
{
    return medea_blocks_call(self->blocks, self->location, self->calls[position]);
}

/* The one that was blocked at `time_ns`, or MEDEA_NONE. */
static uint32_t blocked_at(const blind_calls *self, int64_t time_ns)
{
    size_t low = 0;
    for (size_t span = self->count; span > 1; span -= span / 2)
        low += blind_call(self, low + span / 2)->enter_ns < time_ns ? span / 2 : 0;
    const medea_block_call *call = blind_call(self, low);
    return call->enter_ns < time_ns && time_ns <= call->leave_ns ? self->calls[low] : MEDEA_NONE;
}

static const medea_role *role_of(const blind_calls *self, uint32_t call)
{
    return medea_call_role(self->blocks, medea_blocks_call(self->blocks, self->location, call));
}

/* A monitor that records no completions still shows a send that starts while its receiver waits. */
static void link_unreceived(const blind_calls *self)
{
    const medea_location_blocks *at = &self->blocks->locations[self->location];
    for (size_t i = 0; i < at->unreceived_count; i++) {
        const medea_ref send = {
            at->unreceived[i].location,
            medea_blocks_at(self->blocks, sends, at->unreceived[i])->start_call};
        const uint32_t call =
            blocked_at(self, medea_blocks_at(self->blocks, calls, send)->enter_ns);
        if (call != MEDEA_NONE && send.location != self->location &&
            (role_of(self, call)->activity == MEDEA_RECEIVE ||
             role_of(self, call)->activity == MEDEA_EXCHANGE))
            medea_edge_add(self->blocks, self->location,
                           (medea_edge){call, send, .kind = MEDEA_EDGE_PRESUMED_MESSAGE});
    }
}

/* The call in which `location` last posted a receive by `time_ns`, if that is never seen to end. */
static uint32_t last_open_post(const medea_blocks *blocks, uint32_t location, int64_t time_ns)
{
    const medea_location_blocks *at = &blocks->locations[location];
    size_t low = 0, high = at->receive_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const medea_block_call *post =
            medea_blocks_call(blocks, location, at->receives[middle].start_call);
        if (post && post->enter_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && at->receives[low - 1].end_call == MEDEA_NONE
               ? at->receives[low - 1].start_call
               : MEDEA_NONE;
}

/* Likewise a receive that is posted while its sender is blocked. */
static void link_unmatched_sends(medea_blocks *blocks, uint32_t location)
{
    const medea_location_blocks *at = &blocks->locations[location];
    for (size_t i = 0; i < at->send_count; i++) {
        const medea_message_end *send = &at->sends[i];
        const uint32_t receiver = medea_blocks_master(blocks, at->envelopes[send->envelope].peer);
        if (send->partner.index != MEDEA_NONE || send->end_call != send->start_call ||
            receiver == MEDEA_NONE || receiver == location)
            continue;
        const medea_block_call *call = &at->calls[send->start_call];
        const medea_ref post = {receiver, last_open_post(blocks, receiver, call->leave_ns)};
        if (post.index != MEDEA_NONE &&
            medea_blocks_at(blocks, calls, post)->enter_ns > call->enter_ns)
            medea_edge_add(
                blocks, location,
                (medea_edge){send->start_call, post, .kind = MEDEA_EDGE_PRESUMED_MESSAGE});
    }
}

/* A thread that ends while its master is blocked was being joined. */
static void link_thread_ends(const blind_calls *self)
{
    medea_blocks *blocks = self->blocks;
    const uint32_t *start = &blocks->process_start[blocks->run->locations[self->location].process];
    for (uint32_t i = start[0]; i < start[1] && blocks->by_process[start[0]] == self->location;
         i++) {
        const uint32_t thread = blocks->by_process[i];
        const int64_t end_ns = blocks->run->locations[thread].last_ns;
        const uint32_t call =
            medea_is_teamless_thread(blocks, thread) ? blocked_at(self, end_ns) : MEDEA_NONE;
        if (call == MEDEA_NONE || role_of(self, call)->mpi)
            continue;
        const medea_block_call end = {end_ns, end_ns, MEDEA_NONE, .turn = MEDEA_TURN_TEAM_LEAVE};
        medea_edge_add(blocks, self->location,
                       (medea_edge){call,
                                    {thread, medea_call_add(blocks, thread, end)},
                                    .kind = MEDEA_EDGE_PRESUMED_JOIN});
    }
}

static bool match(medea_blocks *blocks, const medea_clues *clues)
{
    (void)clues;
    blind_calls self = {.blocks = blocks};
    for (; self.location < blocks->run->location_count && !blocks->failed; self.location++) {
        const medea_location_blocks *at = &blocks->locations[self.location];
        self.count = 0;
        for (uint32_t i = 0; medea_is_kept(blocks->run, self.location) && i < at->call_count; i++) {
            if (!at->calls[i].is_blind)
                continue;
            blocks->failed |= !medea_reserve(self.calls, self.capacity, self.count + 1);
            if (!blocks->failed)
                self.calls[self.count++] = i;
        }
        if (self.count == 0)
            continue;
        link_unreceived(&self);
        link_unmatched_sends(blocks, self.location);
        link_thread_ends(&self);
    }
    free(self.calls);
    return true;
}

const medea_matcher medea_presumed_matcher = {.match = match};
