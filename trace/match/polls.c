/* Loops of polls. A poll that fails waits for whatever the call that ends its loop needed last.
 * That call is the one that completes the request which the poll names, or else the next poll of
 * its call path that succeeds, or else the end of the loop that it is in. Work between the polls is
 * no waiting. */
#include "trace/match/matcher.h"
#include <stdlib.h>

/* What is known of one of the location's calls. */
typedef struct {
    medea_edge last; /* what it needed last; of the kind NO_KIND if nothing */
    bool has_ended;  /* a request, or found something */
    bool cancels;    /* that request came to nothing */
    uint32_t ending; /* of a failed poll: the call that ends its loop, or MEDEA_NONE */
    /* Of a call that ends a loop. */
    uint32_t holding;        /* the first of the loop's calls that was not over when `last` began */
    int64_t late_polling_ns; /* in failed polls since then */
    uint32_t first_poll;
    uint32_t next_other; /* of a failed poll: the next call that is none */
} call_facts;

enum { NO_KIND = MEDEA_EDGE_KIND_COUNT };

typedef struct {
    medea_blocks *blocks;
    uint32_t location;
    const medea_location_blocks *at;
    const medea_clues *polls;
    call_facts *facts;
} poller;

static int64_t cause_ns(const poller *self, const medea_edge *edge)
{
    return medea_blocks_at(self->blocks, calls, edge->cause)->enter_ns;
}

static void consider(const poller *self, medea_edge edge)
{
    medea_edge *last = &self->facts[edge.call].last;
    if (last->kind == NO_KIND || cause_ns(self, &edge) > cause_ns(self, last))
        *last = edge;
}

static void note_end(const poller *self, uint32_t location, uint32_t call)
{
    if (location == self->location && call != MEDEA_NONE)
        self->facts[call].has_ended = true;
}

static void note_message_ends(const poller *self, const medea_message_end *ends, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        note_end(self, ends[i].end_location, ends[i].end_call);
        if (ends[i].cancelled && ends[i].end_location == self->location)
            self->facts[ends[i].end_call].cancels = true;
    }
}

static bool find_outcomes(const poller *self)
{
    size_t count = 0;
    const uint32_t *starters = medea_blocks_starters(self->blocks, &self->location, &count);
    for (const uint32_t *starter = starters; starter < starters + count; starter++) {
        const medea_location_blocks *at = &self->blocks->locations[*starter];
        note_message_ends(self, at->sends, at->send_count);
        note_message_ends(self, at->receives, at->receive_count);
        for (size_t i = 0; i < at->collective_count; i++)
            note_end(self, at->collectives[i].end_location, at->collectives[i].end_call);
    }
    medea_edges edges = {0};
    const uint64_t no_waiting =
        UINT64_C(1) << MEDEA_EDGE_DELIVERY | UINT64_C(1) << MEDEA_EDGE_POSTED |
        UINT64_C(1) << MEDEA_EDGE_BUFFER | UINT64_C(1) << MEDEA_EDGE_LATECOMER |
        UINT64_C(1) << MEDEA_EDGE_HANDSHAKE;
    const bool ok = medea_edges_list(self->blocks, self->location, ~no_waiting, &edges);
    for (size_t i = 0; ok && i < edges.count; i++) {
        note_end(self, self->location, edges.items[i].call);
        consider(self, edges.items[i]);
    }
    free(edges.items);
    return ok;
}

/* The call that completes the request which a poll names, if this location does that. */
static uint32_t completing_call(const poller *self, const medea_test *test)
{
    if (test->block.index == MEDEA_NONE)
        return MEDEA_NONE;
    const medea_location_blocks *at = &self->blocks->locations[test->block.location];
    if (test->opener == MEDEA_EVENT_COLLECTIVE_POST) {
        const medea_collective *member = &at->collectives[test->block.index];
        return member->end_location == self->location ? member->end_call : MEDEA_NONE;
    }
    const medea_message_end *end =
        &(test->opener == MEDEA_EVENT_SEND ? at->sends : at->receives)[test->block.index];
    return end->end_location == self->location ? end->end_call : MEDEA_NONE;
}

static bool find_endings(const poller *self)
{
    const medea_location_blocks *at = self->at;
    for (const medea_test *test = at->tests; test != at->tests + at->test_count; test++)
        self->facts[test->call].ending = completing_call(self, test);
    medea_map next_success = {0}; /* by call path */
    bool ok = true;
    for (size_t i = self->polls->count; ok && i-- > 0;) {
        const uint32_t call = self->polls->items[i].call;
        call_facts *poll = &self->facts[call];
        uint64_t *success = medea_map_insert(&next_success, at->calls[call].callpath, MEDEA_NONE);
        ok = success != NULL;
        if (ok && poll->has_ended) {
            *success = call;
            poll->ending = MEDEA_NONE;
        } else if (ok && poll->ending == MEDEA_NONE) {
            poll->ending = (uint32_t)*success;
        }
        if (!poll->has_ended) {
            const bool goes_on = call + 1 < at->call_count && poll[1].next_other != 0;
            poll->next_other = goes_on ? poll[1].next_other : call + 1;
        }
        if (poll->ending != MEDEA_NONE)
            self->facts[poll->ending].first_poll = call;
    }
    medea_map_release(&next_success);
    return ok;
}

/* A loop may also poll for something that never comes, such as an order to stop. And one that tests
 * several requests may go over to waiting for them. */
static void adopt_stray_polls(const poller *self)
{
    const medea_location_blocks *at = self->at;
    for (size_t i = 0; i < self->polls->count; i++) {
        const uint32_t call = self->polls->items[i].call;
        call_facts *poll = &self->facts[call];
        const bool is_cancelled = poll->ending != MEDEA_NONE && self->facts[poll->ending].cancels;
        if (poll->has_ended || poll->next_other >= at->call_count ||
            (poll->ending != MEDEA_NONE && !is_cancelled))
            continue;
        const call_facts *next = &self->facts[poll->next_other];
        const bool turns_to_waiting =
            !is_cancelled && !medea_call_role(self->blocks, &at->calls[call])->probes &&
            medea_call_role(self->blocks, &at->calls[poll->next_other])->completes;
        if (next->last.kind != NO_KIND && (next->first_poll < call || turns_to_waiting))
            poll->ending = poll->next_other;
    }
}

/* A send that polls found unfinished until its receive was posted had to wait for that. */
static void consider_sends(const poller *self)
{
    const medea_location_blocks *at = self->at;
    for (const medea_message_end *send = at->sends; send != at->sends + at->send_count; send++) {
        if (send->partner.index == MEDEA_NONE || send->end_call == MEDEA_NONE ||
            send->end_location != self->location)
            continue;
        const uint32_t first_poll = self->facts[send->end_call].first_poll;
        const medea_ref post = {send->partner.location,
                                medea_blocks_at(self->blocks, receives, send->partner)->start_call};
        if (first_poll != MEDEA_NONE && send->start_call < first_poll && post.index != MEDEA_NONE &&
            medea_blocks_at(self->blocks, calls, post)->enter_ns <=
                at->calls[send->end_call].leave_ns)
            consider(self,
                     (medea_edge){send->end_call, post,
                                  .bytes = medea_edge_bytes(at->envelopes[send->envelope].bytes),
                                  .kind = MEDEA_EDGE_HANDSHAKE});
    }
}

/* The facts of the call that ends a failed poll's loop, if that needed anything; else NULL. */
static call_facts *loop_of(const poller *self, uint32_t poll)
{
    const uint32_t ending = self->facts[poll].ending;
    return ending != MEDEA_NONE && self->facts[ending].last.kind != NO_KIND ? &self->facts[ending]
                                                                            : NULL;
}

static void measure_loops(const poller *self)
{
    for (size_t i = self->polls->count; i-- > 0;) {
        const uint32_t call = self->polls->items[i].call;
        const medea_block_call *poll = &self->at->calls[call];
        call_facts *loop = loop_of(self, call);
        if (loop && poll->leave_ns >= cause_ns(self, &loop->last)) {
            loop->holding = call;
            loop->late_polling_ns +=
                poll->leave_ns - MEDEA_MAX(poll->enter_ns, cause_ns(self, &loop->last));
        }
    }
}

/* Whether the thread did little but poll from the moment that its partner came. Then the loop held
 * it as a blocking call would. Otherwise it was busy, and a partner that came sooner would not have
 * helped. */
static bool is_held(const poller *self, const call_facts *loop)
{
    const int64_t came_ns = cause_ns(self, &loop->last);
    const int64_t late_work_ns =
        self->at->calls[loop->last.call].enter_ns - came_ns - loop->late_polling_ns;
    return !loop->last.is_loose &&
           self->at->calls[loop->holding].enter_ns - came_ns <= MEDEA_LEAST_SEEN_WAIT_NS &&
           late_work_ns <= loop->late_polling_ns + MEDEA_LEAST_SEEN_WAIT_NS;
}

static void link_poll(const poller *self, uint32_t call)
{
    medea_block_call *poll = &self->at->calls[call];
    const uint32_t ending = self->facts[call].ending;
    const call_facts *loop = loop_of(self, call);
    const bool gives_up = ending == self->facts[call].next_other && self->facts[ending].cancels;
    poll->is_blind =
        ending == MEDEA_NONE || (!loop && (self->at->calls[ending].is_blind || gives_up));
    if (!loop || cause_ns(self, &loop->last) <= poll->enter_ns)
        return;
    /* A poll that other communication follows keeps its length, or that would move in a replay. */
    const bool holds = self->facts[call].next_other == ending && is_held(self, loop);
    medea_edge edge = loop->last;
    if (holds && loop->holding == ending && call + 1 == ending) {
        self->at->calls[ending].can_wait = true; /* the partner came during the very last poll */
        if (edge.kind == MEDEA_EDGE_HANDSHAKE)
            medea_edge_add(self->blocks, self->location, edge);
    }
    edge.call = call;
    edge.is_loose = !holds || call != loop->holding;
    poll->can_wait = true;
    poll->only_spins = holds && call != loop->holding;
    medea_edge_add(self->blocks, self->location, edge);
}

static bool match_location(medea_blocks *blocks, uint32_t location, const medea_clues *polls)
{
    const medea_location_blocks *at = &blocks->locations[location];
    const poller self = {blocks, location, at, polls, malloc(at->call_count * sizeof *self.facts)};
    for (uint32_t i = 0; self.facts && i < at->call_count; i++)
        self.facts[i] = (call_facts){
            .last.kind = NO_KIND, .ending = MEDEA_NONE, .holding = i, .first_poll = MEDEA_NONE};
    const bool ok = self.facts && find_outcomes(&self) && find_endings(&self);
    if (ok) {
        consider_sends(&self);
        adopt_stray_polls(&self);
        measure_loops(&self);
    }
    for (size_t i = 0; ok && i < polls->count; i++)
        if (!self.facts[polls->items[i].call].has_ended)
            link_poll(&self, polls->items[i].call);
    free(self.facts);
    return ok;
}

static bool match(medea_blocks *blocks, const medea_clues *by_location)
{
    bool ok = true;
    for (uint32_t location = 0; ok && location < blocks->run->location_count; location++)
        ok = by_location[location].count == 0 ||
             match_location(blocks, location, &by_location[location]);
    return ok;
}

static bool is_poll(const medea_role *role)
{
    return role->tests;
}

const medea_matcher medea_poll_matcher = {.wants_visit = is_poll, .match = match};
