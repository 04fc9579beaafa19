/* What paired messages mean: who needs whom, which came out of order, and which lack a partner. */
#include "base/ranks.h"
#include "trace/match/matcher.h"
#include "trace/match/steps.h"
#include <stdlib.h>
#include <string.h>

/* A trace does not say which sends had to wait for their receiver. Those above the libraries' usual
 * limit are taken to, as are synchronous ones and those that were seen to wait. */
enum { EAGER_LIMIT_BYTES = 65536 };

/* What a location's calls receive. `first` and `following` chain the receives of each call. */
typedef struct {
    uint32_t *first, *following;
    int64_t
        *sent_ns; /* by receive; in the end, the first of each call has that of its last message */
} receipts;

/* What the walk backwards through a location's calls knows of later ones: when the earliest of
 * their messages was sent, in all and by sender. */
typedef struct {
    int64_t sent_ns;
    medea_map by_sender;
} later_messages;

static bool mark_call(const medea_location_blocks *at, const receipts *all, uint32_t first,
                      later_messages *later)
{
    uint32_t last = first;
    for (uint32_t i = all->following[first]; i != MEDEA_NONE; i = all->following[i])
        last = all->sent_ns[i] > all->sent_ns[last] ? i : last;
    medea_message_end *awaited = &at->receives[last];
    const int64_t awaited_ns = all->sent_ns[last];
    if (later->sent_ns < awaited_ns) {
        const uint64_t *same =
            medea_map_find(&later->by_sender, at->envelopes[awaited->envelope].peer);
        awaited->overtook = same && (int64_t)*same < awaited_ns ? MEDEA_OVERTOOK_SAME_SOURCE
                                                                : MEDEA_OVERTOOK_OTHER_SOURCE;
    }
    for (uint32_t i = first; i != MEDEA_NONE; i = all->following[i]) {
        uint64_t *same = medea_map_insert(&later->by_sender,
                                          at->envelopes[at->receives[i].envelope].peer, INT64_MAX);
        if (!same)
            return false;
        *same = (uint64_t)MEDEA_MIN((int64_t)*same, all->sent_ns[i]);
        later->sent_ns = MEDEA_MIN(later->sent_ns, all->sent_ns[i]);
    }
    all->sent_ns[first] = awaited_ns;
    return true;
}

static bool mark_overtaking(medea_blocks *blocks, uint32_t location, const receipts *all)
{
    const medea_location_blocks *at = &blocks->locations[location];
    memset(all->first, 0xff, at->call_count * sizeof *all->first);
    for (uint32_t i = 0; i < at->receive_count; i++) {
        const medea_message_end *receive = &at->receives[i];
        medea_partners_prefetch(blocks, at->receives, at->receive_count, i, false, false);
        if (receive->partner.index != MEDEA_NONE && receive->end_location == location) {
            all->sent_ns[i] = medea_blocks_at(blocks, sends, receive->partner)->time_ns;
            all->following[i] = all->first[receive->end_call];
            all->first[receive->end_call] = i;
        }
    }
    later_messages later = {.sent_ns = INT64_MAX};
    bool ok = true;
    for (size_t call = at->call_count; ok && call-- > 0;)
        ok = all->first[call] == MEDEA_NONE || mark_call(at, all, all->first[call], &later);
    medea_map_release(&later.by_sender);
    return ok;
}

/* When the last of a call's messages was sent; 0 if it receives none. */
static int64_t latest_ns(const receipts *all, uint32_t call)
{
    return all->first[call] == MEDEA_NONE ? 0 : all->sent_ns[all->first[call]];
}

/* The receive's own marks are written by another thread, so the send keeps all of these. */
static void mark_handshake(const medea_blocks *blocks, uint32_t location, const receipts *all,
                           medea_message_end *send)
{
    const medea_message_end *receive = medea_blocks_at(blocks, receives, send->partner);
    const medea_block_call *post =
        medea_blocks_call(blocks, send->partner.location, receive->start_call);
    const medea_block_call *end = medea_blocks_call(blocks, send->end_location, send->end_call);
    send->is_early = receive->time_ns < send->time_ns;
    if (!post || !end || post->enter_ns > end->leave_ns)
        return;
    const bool was_seen_waiting = post->enter_ns - end->enter_ns >= MEDEA_LEAST_SEEN_WAIT_NS &&
                                  send->end_location == location &&
                                  post->enter_ns > latest_ns(all, send->end_call);
    const medea_block_call *start = medea_blocks_call(blocks, location, send->start_call);
    send->posted_late = post->enter_ns > end->enter_ns && post->enter_ns < end->leave_ns;
    send->rendezvous =
        was_seen_waiting ||
        medea_edge_bytes(medea_envelope_of(blocks, location, send)->bytes) > EAGER_LIMIT_BYTES ||
        medea_call_role(blocks, start)->synchronous;
}

static bool mark_location(medea_blocks *blocks, uint32_t location, bool with_sends)
{
    const medea_location_blocks *at = &blocks->locations[location];
    if (at->send_count + at->receive_count == 0 || !medea_is_kept(blocks->run, location))
        return true;
    receipts all = {malloc((at->call_count + at->receive_count) * sizeof *all.first), NULL,
                    malloc((at->receive_count + 1) * sizeof *all.sent_ns)};
    all.following = all.first ? all.first + at->call_count : NULL;
    const bool ok = all.first && all.sent_ns && mark_overtaking(blocks, location, &all);
    for (size_t i = 0; ok && with_sends && i < at->send_count; i++) {
        medea_partners_prefetch(blocks, at->sends, at->send_count, i, true, true);
        if (at->sends[i].partner.index != MEDEA_NONE)
            mark_handshake(blocks, location, &all, &at->sends[i]);
    }
    free(all.first);
    free(all.sent_ns);
    return ok;
}

bool medea_messages_mark_order(medea_blocks *blocks)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < blocks->run->location_count; i++)
        ok = mark_location(blocks, i, false);
    return ok;
}

static bool starts_in_window(const medea_blocks *blocks, uint32_t location,
                             const medea_message_end *end)
{
    if (!blocks->window)
        return true;
    const medea_block_call *call = medea_blocks_call(blocks, location, end->start_call);
    return medea_span_holds(blocks->window->spans[location], call ? call->enter_ns : end->time_ns);
}

static void count_sends(medea_blocks *blocks, uint32_t location, medea_stock *stock)
{
    const medea_location_blocks *at = &blocks->locations[location];
    for (const medea_message_end *send = at->sends; send != at->sends + at->send_count; send++) {
        const bool is_unmatched = send->partner.index == MEDEA_NONE;
        if (send->cancelled)
            continue;
        if (is_unmatched)
            medea_call_blind(blocks, send->end_location, send->end_call);
        if (!starts_in_window(blocks, location, send))
            continue;
        const uint64_t bytes = at->envelopes[send->envelope].bytes;
        stock->message_count++;
        stock->early_messages += send->is_early;
        stock->message_bytes += bytes == MEDEA_UNKNOWN_BYTES ? 0 : bytes;
        stock->unsized_messages += bytes == MEDEA_UNKNOWN_BYTES;
        stock->unmatched_sends += is_unmatched;
        stock->coverage[MEDEA_EVIDENCE_MESSAGES].known += !is_unmatched;
        stock->coverage[MEDEA_EVIDENCE_SEND_COMPLETIONS].unknown += send->end_call == MEDEA_NONE;
    }
}

static void count_receives(medea_blocks *blocks, uint32_t location, medea_stock *stock)
{
    const medea_location_blocks *at = &blocks->locations[location];
    for (const medea_message_end *receive = at->receives;
         receive != at->receives + at->receive_count; receive++) {
        if (receive->partner.index != MEDEA_NONE || receive->cancelled)
            continue;
        medea_call_blind(blocks, receive->end_location, receive->end_call);
        if (starts_in_window(blocks, location, receive))
            ++*(receive->end_call == MEDEA_NONE ? &stock->unfinished_receives
                                                : &stock->unmatched_receives);
    }
}

/* A thread takes a whole process, whose locations may end each other's messages. */
static bool match_process(medea_blocks *blocks, size_t process)
{
    medea_stock stock = {0};
    bool ok = true;
    for (uint32_t i = blocks->process_start[process]; ok && i < blocks->process_start[process + 1];
         i++) {
        const uint32_t location = blocks->by_process[i];
        ok = mark_location(blocks, location, true);
        if (medea_is_kept(blocks->run, location)) {
            count_sends(blocks, location, &stock);
            count_receives(blocks, location, &stock);
        }
    }
#pragma omp critical(medea_stock)
    medea_merge_sums(&blocks->stock, &stock, sizeof stock);
    return ok;
}

static bool match(medea_blocks *blocks, const medea_clues *clues)
{
    (void)clues;
    bool ok = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok) if (medea_is_worth_threads(blocks->run))
    for (size_t process = 0; process < blocks->run->process_count; process++)
        ok = ok && match_process(blocks, process);
    return ok;
}

const medea_matcher medea_message_matcher = {.match = match};

typedef struct {
    const medea_blocks *blocks;
    uint32_t location;
    uint64_t kinds;
    medea_edges *out;
    bool failed;
} lister;

static bool wants(const lister *self, medea_edge_kind kind)
{
    return self->kinds >> kind & 1;
}

static inline void add(lister *self, medea_edge_kind kind, uint32_t call, medea_ref cause,
                       uint64_t bytes, bool is_loose)
{
    if (!wants(self, kind))
        return;
    medea_edge *edge = medea_edges_add(self->out);
    self->failed |= !edge;
    if (!edge)
        return;
    edge->call = call;
    edge->cause = cause;
    edge->gathering = edge->giver_count = 0;
    edge->bytes = medea_edge_bytes(bytes);
    edge->kind = (uint8_t)kind;
    edge->is_loose = is_loose;
}

static void list_receive(lister *self, uint32_t starter, const medea_message_end *receive)
{
    if (receive->partner.index == MEDEA_NONE || receive->end_location != self->location)
        return;
    const medea_message_end *send = medea_blocks_at(self->blocks, sends, receive->partner);
    const uint64_t bytes = medea_envelope_of(self->blocks, receive->partner.location, send)->bytes;
    add(self, MEDEA_EDGE_MESSAGE, receive->end_call,
        (medea_ref){receive->partner.location, send->start_call}, bytes, false);
    if (send->rendezvous)
        add(self, MEDEA_EDGE_POSTED, receive->end_call, (medea_ref){starter, receive->start_call},
            bytes, false);
}

static void list_send(lister *self, uint32_t starter, const medea_message_end *send)
{
    const uint64_t bytes = medea_envelope_of(self->blocks, starter, send)->bytes;
    if (!send->rendezvous && starter == self->location)
        add(self, MEDEA_EDGE_BUFFER, send->start_call, MEDEA_NO_REF, bytes, false);
    if (!(send->rendezvous || send->posted_late) || send->end_location != self->location)
        return;
    const medea_ref post = {send->partner.location,
                            medea_blocks_at(self->blocks, receives, send->partner)->start_call};
    add(self, MEDEA_EDGE_HANDSHAKE, send->end_call, post, bytes, !send->rendezvous);
    if (send->rendezvous)
        add(self, MEDEA_EDGE_DELIVERY, send->end_call, (medea_ref){starter, send->start_call},
            bytes, false);
}

bool medea_message_edges(const medea_blocks *blocks, uint32_t location, uint64_t kinds,
                         medea_edges *out)
{
    lister self = {blocks, location, kinds, .out = out};
    const bool of_receives = wants(&self, MEDEA_EDGE_MESSAGE) || wants(&self, MEDEA_EDGE_POSTED);
    const bool of_sends = wants(&self, MEDEA_EDGE_HANDSHAKE) || wants(&self, MEDEA_EDGE_BUFFER) ||
                          wants(&self, MEDEA_EDGE_DELIVERY);
    size_t count = 0;
    const uint32_t *starters = medea_blocks_starters(blocks, &location, &count);
    for (const uint32_t *starter = starters; starter < starters + count; starter++) {
        const medea_location_blocks *at = &blocks->locations[*starter];
        for (size_t i = 0; of_receives && i < at->receive_count; i++) {
            medea_partners_prefetch(blocks, at->receives, at->receive_count, i, false, false);
            list_receive(&self, *starter, &at->receives[i]);
        }
        for (size_t i = 0; of_sends && i < at->send_count; i++) {
            medea_partners_prefetch(blocks, at->sends, at->send_count, i, true, false);
            list_send(&self, *starter, &at->sends[i]);
        }
    }
    return !self.failed;
}
