/* A rank is sent its own members of a meeting, and of the others only the notable ones, which the
 * meeting or its members name. For a replay it also gets a proxy for each other rank's givers. In a
 * scan or across two groups the members need different partners, so there all are notable. */
#include "trace/spread/meetings.h"
#include <stdlib.h>
#include <string.h>

typedef enum { OWN, GHOST, PROXY } member_kind;

typedef struct {
    uint32_t position; /* among the meeting's members */
    bool is_proxy;
} notable;

typedef struct {
    const medea_blocks *hosted;
    uint32_t *const *indices;
    bool for_replay;
    const medea_meeting *meeting;
    const medea_ref *members;
    notable *notables; /* by position */
    size_t notable_count, notable_capacity;
    bool *is_served; /* by rank, where all are notable */
} answer;

static uint32_t keeper_at(const answer *self, size_t position)
{
    return medea_keeper(self->hosted->run, self->members[position].location);
}

static const medea_collective *member_at(const answer *self, size_t position)
{
    return medea_blocks_at(self->hosted, collectives, self->members[position]);
}

static int64_t start_at(const answer *self, size_t position)
{
    return medea_collective_start_ns(self->hosted, self->members[position]);
}

static bool is_same(medea_ref a, medea_ref b)
{
    return a.location == b.location && a.index == b.index;
}

/* Members are in order of process, so a rank's follow each other. */
static size_t end_of_rank(const answer *self, size_t from)
{
    size_t end = from;
    while (end < self->meeting->member_count && keeper_at(self, end) == keeper_at(self, from))
        end++;
    return end;
}

static size_t last_to_start(const answer *self, size_t from, size_t end, bool gives)
{
    size_t last = SIZE_MAX;
    for (size_t i = from; i < end; i++)
        if ((!gives || member_at(self, i)->gives) &&
            (last == SIZE_MAX || start_at(self, i) > start_at(self, last)))
            last = i;
    return last;
}

static void find_notables(answer *self)
{
    const medea_meeting *meeting = self->meeting;
    const size_t last = last_to_start(self, 0, meeting->member_count, false);
    medea_ref awaited = MEDEA_NO_REF;
    for (size_t i = 0; i < meeting->member_count && awaited.index == MEDEA_NONE; i++)
        awaited = member_at(self, i)->awaited;
    self->notable_count = 0;
    for (size_t from = 0, end; from < meeting->member_count; from = end) {
        end = end_of_rank(self, from);
        const size_t proxy = self->for_replay ? last_to_start(self, from, end, true) : SIZE_MAX;
        for (size_t i = from; i < end; i++) {
            const medea_ref ref = self->members[i];
            if (i == last || is_same(ref, awaited) || is_same(ref, meeting->last) ||
                is_same(ref, meeting->root) || is_same(ref, meeting->first_sender))
                self->notables[self->notable_count++] = (notable){(uint32_t)i, false};
            if (i == proxy)
                self->notables[self->notable_count++] = (notable){(uint32_t)i, true};
        }
    }
}

static void put_member(const answer *self, size_t position, member_kind kind, medea_parcel *parcel)
{
    const medea_ref ref = self->members[position];
    const medea_collective *member = member_at(self, position);
    MEDEA_PUT(parcel, kind);
    MEDEA_PUT(parcel, ref);
    MEDEA_PUT(parcel, self->indices[ref.location][ref.index]);
    MEDEA_PUT(parcel, *member);
    medea_block_span span = MEDEA_SPAN(ref.location, member);
    span.end_call = MEDEA_NONE; /* only its start matters to others */
    if (kind != OWN)
        medea_span_put(self->hosted, span, parcel);
}

/* To the rank that keeps the members from `from` to `end`. */
static void put_selection(const answer *self, size_t from, size_t end)
{
    medea_parcel *parcel = medea_ranks_to(keeper_at(self, from));
    const notable *next = self->notables, *stop = next + self->notable_count;
    size_t count = end - from;
    for (const notable *at = next; at < stop; at++)
        count += at->position < from || at->position >= end;
    MEDEA_PUT(parcel, *self->meeting);
    medea_parcel_put_number(parcel, count);
    for (; next < stop && next->position < from; next++)
        put_member(self, next->position, next->is_proxy ? PROXY : GHOST, parcel);
    for (size_t i = from; i < end; i++)
        put_member(self, i, OWN, parcel);
    for (; next < stop; next++)
        if (next->position >= end)
            put_member(self, next->position, next->is_proxy ? PROXY : GHOST, parcel);
}

static void put_whole(const answer *self)
{
    const size_t count = self->meeting->member_count;
    memset(self->is_served, 0, medea_rank_count() * sizeof *self->is_served);
    for (size_t first = 0; first < count; first++) {
        const uint32_t rank = keeper_at(self, first);
        if (self->is_served[rank])
            continue;
        self->is_served[rank] = true;
        MEDEA_PUT(medea_ranks_to(rank), *self->meeting);
        medea_parcel_put_number(medea_ranks_to(rank), count);
        for (size_t i = 0; i < count; i++)
            put_member(self, i, keeper_at(self, i) == rank ? OWN : GHOST, medea_ranks_to(rank));
    }
}

static bool needs_differ(const answer *self)
{
    const medea_run *run = self->hosted->run;
    const medea_collective *first = member_at(self, 0);
    return first->shape == MEDEA_SHAPE_SCAN ||
           (first->communicator < run->communicator_count &&
            run->communicators[first->communicator].first_group_size > 0);
}

bool medea_meetings_put(const medea_blocks *hosted, uint32_t *const *indices, bool for_replay)
{
    answer self = {hosted, indices, for_replay,
                   .is_served = calloc(medea_rank_count(), sizeof(bool))};
    const bool ok = self.is_served && medea_reserve(self.notables, self.notable_capacity,
                                                    (size_t)medea_rank_count() + 5);
    for (size_t i = 0; ok && i < hosted->collectives.count; i++) {
        self.meeting = &hosted->collectives.items[i];
        self.members = &hosted->collectives.members[self.meeting->first_member];
        if (self.meeting->member_count == 0)
            continue;
        if (needs_differ(&self)) {
            put_whole(&self);
            continue;
        }
        find_notables(&self);
        for (size_t from = 0, end; from < self.meeting->member_count; from = end)
            put_selection(&self, from, end = end_of_rank(&self, from));
    }
    free(self.notables);
    free(self.is_served);
    return ok;
}

/* A proxy's call has no length, and so is never taken for the call itself. */
static bool take_ghost(medea_blocks *blocks, medea_parcel *parcel, medea_collective member,
                       uint32_t proxy_for, medea_ref *out)
{
    medea_block_span span;
    if (!medea_span_take(blocks, parcel, &span))
        return false;
    medea_location_blocks *at = &blocks->locations[span.location];
    if (!medea_ghosts_reserve(at->collectives, at->collective_count))
        return false;
    member.start_call = span.start_call;
    member.end_call = MEDEA_NONE;
    member.awaited = MEDEA_NO_REF;
    if (proxy_for != MEDEA_NONE) {
        at->calls[span.start_call].leave_ns = at->calls[span.start_call].enter_ns;
        at->origins[span.start_call] = proxy_for | MEDEA_PROXY;
    }
    *out = (medea_ref){span.location, (uint32_t)at->collective_count++};
    at->collectives[out->index] = member;
    return true;
}

/* Sets `*meeting` if the member is this rank's own. */
static bool take_member(medea_meeting_receipt *self, medea_parcel *parcel, uint32_t *meeting)
{
    member_kind kind = OWN;
    medea_ref ref;
    medea_collective member;
    MEDEA_TAKE(parcel, kind);
    MEDEA_TAKE(parcel, ref);
    MEDEA_TAKE(parcel, ref.index);
    MEDEA_TAKE(parcel, member);
    if (kind == OWN) {
        medea_collective *own = medea_blocks_at(self->blocks, collectives, ref);
        own->gives = member.gives;
        own->needs = member.needs;
        own->awaited = member.awaited;
        *meeting = own->meeting;
    } else if (!take_ghost(self->blocks, parcel, member, kind == PROXY ? ref.index : MEDEA_NONE,
                           &ref)) {
        return false;
    }
    uint64_t *index = kind == PROXY ? NULL : medea_map_insert(&self->refs, ref.location, 0);
    if ((kind != PROXY && !index) ||
        !medea_reserve(self->members, self->member_capacity, self->member_count + 1))
        return false;
    if (index)
        *index = ref.index;
    self->members[self->member_count++] = ref;
    return true;
}

static void translate(const medea_meeting_receipt *self, medea_ref *ref)
{
    const uint64_t *index =
        ref->index == MEDEA_NONE ? NULL : medea_map_find(&self->refs, ref->location);
    *ref = index ? (medea_ref){ref->location, (uint32_t)*index} : MEDEA_NO_REF;
}

static bool take_meeting(medea_meeting_receipt *self, medea_parcel *parcel)
{
    medea_meeting got;
    MEDEA_TAKE(parcel, got);
    got.whole_count = got.member_count;
    got.member_count = (uint32_t)medea_parcel_take_number(parcel);
    got.first_member = (uint32_t)self->member_count;
    uint32_t index = 0;
    for (size_t i = 0; i < got.member_count; i++)
        if (!take_member(self, parcel, &index))
            return false;
    for (size_t i = got.first_member; i < self->member_count; i++) {
        medea_collective *member = medea_blocks_at(self->blocks, collectives, self->members[i]);
        member->meeting = index;
        translate(self, &member->awaited);
    }
    translate(self, &got.last);
    translate(self, &got.root);
    translate(self, &got.first_sender);
    got.number = self->blocks->collectives.items[index].number;
    self->blocks->collectives.items[index] = got;
    return true;
}

/* The meetings of which no host has told were dissolved. */
static void dissolve_untold(const medea_blocks *blocks)
{
    for (size_t i = 0; i < blocks->collectives.count; i++) {
        medea_meeting *meeting = &blocks->collectives.items[i];
        if (meeting->whole_count > 0)
            continue;
        for (size_t j = 0; j < meeting->member_count; j++)
            medea_blocks_at(blocks, collectives,
                            blocks->collectives.members[meeting->first_member + j])
                ->meeting = MEDEA_NONE;
        meeting->first_member = meeting->member_count = 0;
    }
}

bool medea_meetings_take(medea_meeting_receipt *self)
{
    for (uint32_t rank = 0; rank < medea_rank_count(); rank++)
        while (medea_parcel_has_more(medea_ranks_from(rank)))
            if (!take_meeting(self, medea_ranks_from(rank)))
                return false;
    return true;
}

void medea_meetings_settle(medea_meeting_receipt *self)
{
    dissolve_untold(self->blocks);
    free(self->blocks->collectives.members);
    self->blocks->collectives.members = self->members;
    medea_map_release(&self->refs);
}
