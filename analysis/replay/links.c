#include "analysis/replay/links.h"
#include <string.h>

typedef struct {
    const medea_blocks *blocks;
    const medea_places *places;
    const medea_pieces *pieces;
    medea_links *links;
} finder;

static void add(const finder *self, medea_link link)
{
    medea_links *links = self->links;
    if (link.cause == MEDEA_NONE || link.cause == link.location || link.cause_ns == MEDEA_NEVER ||
        link.cause_ns > link.to_ns || link.from_ns > link.to_ns ||
        self->pieces->lanes[link.cause].count == 0)
        return;
    if (medea_reserve(links->items, links->capacity, links->count + 1))
        links->items[links->count++] = link;
    else
        links->failed = true;
}

static void link_locks(const finder *self, uint32_t location)
{
    const medea_location_blocks *at = &self->blocks->locations[location];
    for (size_t i = 0; i < at->handoff_count; i++) {
        const medea_handoff *handoff = &at->handoffs[i];
        if (handoff->previous.index == MEDEA_NONE)
            continue;
        /* A release is often stamped a moment after the lock is already free. */
        const int64_t released_ns =
            medea_blocks_at(self->blocks, handoffs, handoff->previous)->released_ns;
        add(self, (medea_link){at->calls[handoff->call].enter_ns, handoff->acquired_ns,
                               MEDEA_MIN(released_ns, handoff->acquired_ns), location,
                               handoff->previous.location, MEDEA_LINK_LOCK});
    }
}

static void link_team_end(const finder *self, uint32_t location, const medea_parallel *parallel)
{
    const medea_meetings *teams = &self->blocks->parallels;
    const medea_meeting *team = &teams->items[parallel->meeting];
    for (size_t i = 0; parallel->leave_ns != MEDEA_NEVER && i < team->member_count; i++) {
        const medea_ref member = teams->members[team->first_member + i];
        add(self, (medea_link){parallel->leave_ns, parallel->join_ns,
                               medea_blocks_at(self->blocks, parallels, member)->leave_ns, location,
                               member.location, MEDEA_LINK_TEAM_END});
    }
}

static void link_teams(const finder *self, uint32_t location)
{
    const medea_location_blocks *at = &self->blocks->locations[location];
    int64_t free_ns = 0;
    for (size_t i = 0; i < at->parallel_count; i++) {
        const medea_parallel *parallel = &at->parallels[i];
        if (parallel->master == location) {
            link_team_end(self, location, parallel);
        } else if (parallel->master != MEDEA_NONE) {
            add(self, (medea_link){free_ns, parallel->enter_ns, parallel->fork_ns, location,
                                   parallel->master, MEDEA_LINK_START});
            free_ns = MEDEA_MAX(parallel->leave_ns, parallel->enter_ns);
        }
    }
}

/* The piece of `location` that lasts until `time_ns` or beyond. */
static size_t piece_until(const finder *self, uint32_t location, int64_t time_ns)
{
    return medea_lane_find(&self->pieces->lanes[location], time_ns - 1);
}

static bool is_teamless_thread(const finder *self, uint32_t location)
{
    return self->blocks->run->locations[location].thread > 0 &&
           self->pieces->lanes[location].count > 0 &&
           self->blocks->locations[location].parallel_count == 0;
}

static void link_thread_ends(const finder *self, uint32_t master, uint32_t process)
{
    const medea_blocks *blocks = self->blocks;
    const medea_lane *lane = &self->pieces->lanes[master];
    for (uint32_t i = blocks->process_start[process]; i < blocks->process_start[process + 1]; i++) {
        const uint32_t thread = blocks->by_process[i];
        if (!is_teamless_thread(self, thread))
            continue;
        const int64_t end_ns = blocks->run->locations[thread].last_ns;
        const size_t piece = piece_until(self, master, end_ns);
        if (self->places->items[lane->pieces[piece].place].use == MEDEA_USE_THREADING)
            add(self, (medea_link){medea_lane_start(lane, piece), medea_lane_start(lane, piece + 1),
                                   end_ns, master, thread, MEDEA_LINK_THREAD_END});
    }
}

static bool may_receive(const finder *self, uint32_t place)
{
    const medea_place *where = &self->places->items[place];
    if (where->use != MEDEA_USE_MPI ||
        (where->activity != MEDEA_RECEIVE && where->activity != MEDEA_EXCHANGE))
        return false;
    const medea_role *role =
        &self->blocks->roles[self->places->run->callpaths[where->callpath].region];
    return !role->polls && !strcasestr(medea_place_region(self->places, place), "_irecv");
}

/* A monitor that records no completions still shows a send that starts while its receiver waits. */
static void link_unreceived(const finder *self, uint32_t location)
{
    const medea_location_blocks *at = &self->blocks->locations[location];
    const medea_lane *lane = &self->pieces->lanes[location];
    for (size_t i = 0; i < at->unreceived_count; i++) {
        const medea_ref ref = at->unreceived[i];
        const uint32_t call = medea_blocks_at(self->blocks, sends, ref)->start_call;
        const int64_t sent_ns = medea_blocks_call(self->blocks, ref.location, call)->enter_ns;
        const size_t piece = piece_until(self, location, sent_ns);
        if (may_receive(self, lane->pieces[piece].place))
            add(self, (medea_link){medea_lane_start(lane, piece), medea_lane_start(lane, piece + 1),
                                   sent_ns, location, ref.location, MEDEA_LINK_MESSAGE});
    }
}

/* When `location` last posted a receive by `time_ns`, if it is one of those never seen to end. */
static int64_t last_open_post_ns(const finder *self, uint32_t location, int64_t time_ns)
{
    const medea_location_blocks *at = &self->blocks->locations[location];
    size_t low = 0, high = at->receive_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const medea_block_call *post =
            medea_blocks_call(self->blocks, location, at->receives[middle].start_call);
        if (post && post->enter_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && at->receives[low - 1].end_call == MEDEA_NONE
               ? at->calls[at->receives[low - 1].start_call].enter_ns
               : MEDEA_NEVER;
}

/* Likewise a receive that is posted while its sender is blocked. */
static void link_unmatched_sends(const finder *self, uint32_t location)
{
    const medea_location_blocks *at = &self->blocks->locations[location];
    for (size_t i = 0; i < at->send_count; i++) {
        const medea_message_end *send = &at->sends[i];
        const uint32_t receiver = medea_blocks_master(self->blocks, send->peer);
        if (send->partner.index != MEDEA_NONE || send->end_call != send->start_call ||
            receiver == MEDEA_NONE)
            continue;
        const medea_block_call *call = &at->calls[send->start_call];
        const int64_t post_ns = last_open_post_ns(self, receiver, call->leave_ns);
        if (post_ns > call->enter_ns)
            add(self, (medea_link){call->enter_ns, call->leave_ns, post_ns, location, receiver,
                                   MEDEA_LINK_MESSAGE});
    }
}

bool medea_links_find(const medea_blocks *blocks, const medea_places *places,
                      const medea_pieces *pieces, medea_links *out)
{
    const finder self = {blocks, places, pieces, out};
    *out = (medea_links){0};
    for (uint32_t location = 0; location < pieces->lane_count; location++) {
        const medea_location *where = &blocks->run->locations[location];
        const uint32_t master = medea_blocks_master(blocks, where->process);
        if (pieces->lanes[location].count == 0)
            continue;
        link_locks(&self, location);
        link_teams(&self, location);
        link_unreceived(&self, location);
        if (blocks->unfinished_receives > 0)
            link_unmatched_sends(&self, location);
        if (location == master)
            link_thread_ends(&self, master, where->process);
        else if (is_teamless_thread(&self, location))
            add(&self, (medea_link){0, where->first_ns, where->first_ns, location, master,
                                    MEDEA_LINK_START});
    }
    return !out->failed;
}
