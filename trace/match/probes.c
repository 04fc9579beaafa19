/* A probe waits for its message as a receive does, and the receive after it then does not. */
#include "trace/match/matcher.h"

/* A probe without a record found the message of one of the next few receives. */
enum { MOST_CANDIDATES = 8 };

typedef struct {
    medea_blocks *blocks;
    uint32_t location;
    const medea_location_blocks *at;
    size_t posted;               /* the receives from here on were posted after the probe at hand */
    size_t posted_later;         /* and from here on after the next probe */
    medea_map first_by_envelope; /* of the former */
} prober;

static uint64_t envelope(uint32_t communicator, uint32_t sender, uint32_t tag)
{
    return medea_mix(medea_pair_key(communicator, sender)) + tag;
}

/* The call that started the send of a receive's message, or NULL. */
static const medea_block_call *sending_call(const prober *self, size_t receive, medea_ref *out)
{
    const medea_ref send = self->at->receives[receive].partner;
    if (send.index == MEDEA_NONE)
        return NULL;
    *out = (medea_ref){send.location, medea_blocks_at(self->blocks, sends, send)->start_call};
    return medea_blocks_call(self->blocks, out->location, out->index);
}

/* The probe needs only the envelope, so no bytes travel for it. */
static void link_probe(const prober *self, uint32_t call, size_t receive)
{
    medea_ref cause;
    if (receive < self->at->receive_count && sending_call(self, receive, &cause))
        medea_edge_add(self->blocks, self->location,
                       (medea_edge){call, cause, .kind = MEDEA_EDGE_MESSAGE});
    else
        medea_call_blind(self->blocks, self->location, call);
}

static void go_back_to(prober *self, uint32_t call)
{
    self->posted_later = self->posted;
    for (; self->posted > 0; self->posted--) {
        const medea_message_end *receive = &self->at->receives[self->posted - 1];
        if (receive->start_call == MEDEA_NONE)
            continue;
        if (receive->start_call <= call)
            return;
        const medea_envelope *its = &self->at->envelopes[receive->envelope];
        uint64_t *first = medea_map_insert(&self->first_by_envelope,
                                           envelope(its->communicator, its->peer, its->tag), 0);
        if (first)
            *first = self->posted - 1;
        self->blocks->failed |= !first;
    }
}

/* Messages of one envelope keep their order, so the one found goes to the next receive of it. */
static void match_recorded(const prober *self, const medea_clue *clue)
{
    const medea_event *found = &clue->event;
    const uint64_t *receive = medea_map_find(
        &self->first_by_envelope, envelope(found->communicator, found->peer, found->tag));
    if (found->peer != MEDEA_NONE)
        link_probe(self, clue->call, receive ? *receive : SIZE_MAX);
}

/* Score-P records only a probe's enter and leave. One that blocks is taken to have ended for the
 * last message sent in time; one that polls, to have succeeded if a receive follows at once. */
static void match_unrecorded(const prober *self, const medea_clue *clue)
{
    const medea_block_call *probe = &self->at->calls[clue->call];
    const bool polls = medea_call_role(self->blocks, probe)->polls;
    if (self->posted == self->at->receive_count || clue->event.extra_visits > 0 ||
        (polls && self->at->receives[self->posted].start_call != clue->call + 1))
        return;
    const size_t count =
        polls ? 1 : MEDEA_MIN(MEDEA_MAX(self->posted_later - self->posted, 1), MOST_CANDIDATES);
    size_t found = SIZE_MAX;
    int64_t latest_ns = MEDEA_NEVER;
    for (size_t i = self->posted; i < self->posted + count; i++) {
        medea_ref cause;
        const medea_block_call *send = sending_call(self, i, &cause);
        if (send && send->enter_ns <= probe->leave_ns && send->enter_ns > latest_ns) {
            found = i;
            latest_ns = send->enter_ns;
        }
    }
    link_probe(self, clue->call, found);
}

static void match_location(medea_blocks *blocks, uint32_t location, const medea_clues *clues)
{
    const medea_location_blocks *at = &blocks->locations[location];
    prober self = {blocks, location, at, .posted = at->receive_count};
    for (size_t i = clues->count; i-- > 0;) {
        const medea_clue *clue = &clues->items[i];
        if (i > 0 && clue[-1].call == clue->call) /* the leave of a probe that has a record */
            continue;
        go_back_to(&self, clue->call);
        /* A matched probe is the call that posts its receive. */
        if (self.posted > 0 && at->receives[self.posted - 1].start_call == clue->call)
            link_probe(&self, clue->call, self.posted - 1);
        else if (clue->event.kind == MEDEA_EVENT_PROBE)
            match_recorded(&self, clue);
        else
            match_unrecorded(&self, clue);
    }
    medea_map_release(&self.first_by_envelope);
}

static bool match(medea_blocks *blocks, const medea_clues *by_location)
{
    for (uint32_t location = 0; location < blocks->run->location_count; location++)
        match_location(blocks, location, &by_location[location]);
    return true;
}

static bool is_probe(const medea_role *role)
{
    return role->probes;
}

const medea_matcher medea_probe_matcher = {
    .event_kinds = MEDEA_EVENT_BIT(MEDEA_EVENT_PROBE), .wants_visit = is_probe, .match = match};
