/* Finds what each step needs. The needs are listed twice: to count them, then to store them. */
#include "analysis/replay/builder.h"
#include <stdlib.h>
#include <string.h>

/* A trace does not say which sends had to wait for their receiver. Large and synchronous ones are
 * taken to, and those that were seen to wait for longer than chance would explain. */
enum { EAGER_LIMIT_BYTES = 65536, LEAST_SEEN_WAIT_NS = 10000 };

typedef struct {
    medea_graph_builder *builder;
    const medea_blocks *blocks;
    medea_graph *graph;
    bool *synchronous;  /* by place: MPI_Ssend and its like */
    int64_t *latest_ns; /* by step of the location at hand: the last send that it receives */
    bool stores;
} lister;

static medea_ref step_of(const lister *self, uint32_t location, uint32_t call)
{
    return (medea_ref){location,
                       call == MEDEA_NONE ? MEDEA_NONE : self->builder->call_steps[location][call]};
}

static medea_step *step_at(const lister *self, medea_ref step)
{
    return &self->graph->rows[step.location].steps[step.index];
}

static float known_bytes(uint64_t bytes)
{
    return bytes == MEDEA_UNKNOWN_BYTES ? 0 : (float)bytes;
}

/* False if the step was over before the need was met, and so cannot have had it. */
static bool add(const lister *self, medea_ref at, medea_need need)
{
    const bool names_step = need.kind != MEDEA_NEED_BUFFER && !medea_need_gathers(&need);
    if (at.index == MEDEA_NONE || (names_step && need.source.index == MEDEA_NONE))
        return false;
    medea_step *step = step_at(self, at);
    if (medea_need_met_ns(self->graph, &need) > step->to_ns)
        return false;
    if (self->stores)
        self->graph->rows[at.location].needs[--step->first_need] = need;
    else
        step->first_need++;
    return true;
}

static void list_receives(const lister *self, uint32_t location)
{
    const medea_location_blocks *at = &self->blocks->locations[location];
    memset(self->latest_ns, 0, self->graph->rows[location].count * sizeof *self->latest_ns);
    for (const medea_message_end *receive = at->receives;
         receive != at->receives + at->receive_count; receive++) {
        if (receive->partner.index == MEDEA_NONE)
            continue;
        const medea_message_end *send = medea_blocks_at(self->blocks, sends, receive->partner);
        const medea_ref end = step_of(self, receive->end_location, receive->end_call);
        const medea_need need = {.source =
                                     step_of(self, receive->partner.location, send->start_call),
                                 known_bytes(send->bytes),
                                 MEDEA_NEED_MESSAGE};
        if (add(self, end, need) && end.location == location)
            self->latest_ns[end.index] =
                MEDEA_MAX(self->latest_ns[end.index], step_at(self, need.source)->from_ns);
    }
}

static bool is_rendezvous(const lister *self, medea_ref start, medea_ref end, medea_ref post,
                          float bytes)
{
    if (start.index == MEDEA_NONE || end.index == MEDEA_NONE || post.index == MEDEA_NONE)
        return false;
    const int64_t post_ns = step_at(self, post)->from_ns;
    if (post_ns > step_at(self, end)->to_ns)
        return false;
    return bytes > EAGER_LIMIT_BYTES || self->synchronous[step_at(self, start)->place] ||
           (post_ns - step_at(self, end)->from_ns >= LEAST_SEEN_WAIT_NS &&
            end.location == start.location && post_ns > self->latest_ns[end.index]);
}

static void list_send(const lister *self, uint32_t location, const medea_message_end *send)
{
    const medea_message_end *receive = send->partner.index == MEDEA_NONE
                                           ? NULL
                                           : medea_blocks_at(self->blocks, receives, send->partner);
    const medea_ref start = step_of(self, location, send->start_call);
    const medea_ref end = step_of(self, send->end_location, send->end_call);
    const medea_ref post =
        receive ? step_of(self, send->partner.location, receive->start_call) : MEDEA_NO_REF;
    const float bytes = known_bytes(send->bytes);
    if (!receive || !is_rendezvous(self, start, end, post, bytes)) {
        add(self, start, (medea_need){.bytes = bytes, MEDEA_NEED_BUFFER});
        return;
    }
    const medea_need handshake = {.source = post, bytes, MEDEA_NEED_HANDSHAKE};
    add(self, end, (medea_need){.source = start, bytes, MEDEA_NEED_DELIVERY});
    add(self, end, handshake);
    add(self, step_of(self, receive->end_location, receive->end_call), handshake);
}

static medea_ref collective_start(const lister *self, medea_ref member)
{
    return step_of(self, member.location,
                   medea_blocks_at(self->blocks, collectives, member)->start_call);
}

/* What a member needs by the rules of its operation; false if that is nothing, or was not so. */
static bool add_rule(const lister *self, medea_ref end, const medea_collective *member,
                     medea_need need)
{
    if (!member->needs || member->awaited.index == MEDEA_NONE || need.giver_count == 0)
        return false;
    const medea_ref awaited = collective_start(self, member->awaited);
    if (awaited.index != MEDEA_NONE &&
        medea_need_met_ns(self->graph, &need) != step_at(self, awaited)->from_ns)
        need = (medea_need){.source = awaited, need.bytes, MEDEA_NEED_DELIVERY};
    return add(self, end, need);
}

static medea_ref last_to_start(const lister *self, const medea_ref *members, size_t count)
{
    medea_ref last = members[0];
    for (size_t i = 1; i < count; i++)
        if (medea_collective_start_ns(self->blocks, members[i]) >
            medea_collective_start_ns(self->blocks, last))
            last = members[i];
    return last;
}

/* A member that needs no one, like a broadcast's root, may yet have been seen to wait. */
static void list_collective(const lister *self, uint32_t index)
{
    const medea_meeting *meeting = &self->blocks->collectives.items[index];
    const medea_ref *members = &self->blocks->collectives.members[meeting->first_member];
    if (meeting->member_count < 2)
        return;
    const medea_ref last = last_to_start(self, members, meeting->member_count);
    const int64_t last_ns = medea_collective_start_ns(self->blocks, last);
    uint32_t givers_so_far = 0;
    for (size_t i = 0; i < meeting->member_count; i++) {
        const medea_collective *member = medea_blocks_at(self->blocks, collectives, members[i]);
        const medea_ref end = step_of(self, member->end_location, member->end_call);
        givers_so_far += member->gives && collective_start(self, members[i]).index != MEDEA_NONE;
        const medea_need need = {.gathering = index,
                                 .giver_count = member->shape == MEDEA_SHAPE_SCAN
                                                    ? givers_so_far
                                                    : self->graph->gatherings[index].giver_count,
                                 .bytes = known_bytes(member->bytes_received),
                                 .lacks_size = member->bytes_received == MEDEA_UNKNOWN_BYTES,
                                 .kind = member->shape == MEDEA_SHAPE_BARRIER
                                             ? MEDEA_NEED_MPI_BARRIER
                                             : MEDEA_NEED_COLLECTIVE};
        if (end.index == MEDEA_NONE || add_rule(self, end, member, need) ||
            step_at(self, end)->place == self->graph->places->outside)
            continue;
        if (last_ns - step_at(self, end)->from_ns >= LEAST_SEEN_WAIT_NS)
            add(self, end,
                (medea_need){.source = collective_start(self, last), 0, MEDEA_NEED_OTHER});
        if (member->gives && member->shape != MEDEA_SHAPE_FINALIZE)
            add(self, end,
                (medea_need){.bytes = known_bytes(member->bytes_sent), MEDEA_NEED_BUFFER});
    }
}

static void list_location(const lister *self, uint32_t location)
{
    const medea_location_blocks *at = &self->blocks->locations[location];
    list_receives(self, location);
    for (size_t i = 0; i < at->send_count; i++)
        list_send(self, location, &at->sends[i]);
    for (size_t i = 0; i < at->barrier_count; i++) {
        const uint32_t index = (uint32_t)self->blocks->collectives.count + at->barriers[i].meeting;
        const uint32_t count = self->graph->gatherings[index].giver_count;
        if (count > 1)
            add(self, step_of(self, location, at->barriers[i].call),
                (medea_need){.gathering = index, .giver_count = count, .kind = MEDEA_NEED_TEAM});
    }
}

static void list_needs(const lister *self)
{
    const medea_graph_builder *builder = self->builder;
    for (uint32_t i = 0; i < self->graph->row_count; i++)
        list_location(self, i);
    for (uint32_t i = 0; i < self->blocks->collectives.count; i++)
        list_collective(self, i);
    for (size_t i = 0; i < builder->links->count; i++) {
        const medea_link *link = &builder->links->items[i];
        const medea_need_kind kind = link->kind == MEDEA_LINK_LOCK      ? MEDEA_NEED_LOCK
                                     : link->kind == MEDEA_LINK_MESSAGE ? MEDEA_NEED_DELIVERY
                                                                        : MEDEA_NEED_OTHER;
        add(self, (medea_ref){link->location, builder->link_steps[i]},
            (medea_need){.source = {link->cause, builder->source_steps[i]}, 0, kind});
    }
}

static void gather(const lister *self, const medea_meetings *meetings, const medea_meeting *meeting)
{
    medea_graph *graph = self->graph;
    medea_gathering *gathering = &graph->gatherings[graph->gathering_count++];
    *gathering = (medea_gathering){graph->giver_count, .member_count = meeting->member_count};
    int64_t latest_ns = MEDEA_NEVER;
    for (size_t i = 0; i < meeting->member_count; i++) {
        const medea_ref member = meetings->members[meeting->first_member + i];
        medea_ref step = MEDEA_NO_REF;
        if (meetings == &self->blocks->barriers) {
            step = step_of(self, member.location,
                           medea_blocks_at(self->blocks, barriers, member)->call);
        } else if (medea_blocks_at(self->blocks, collectives, member)->gives) {
            step = collective_start(self, member);
            gathering->operation = medea_blocks_at(self->blocks, collectives, member)->operation;
        }
        if (step.index == MEDEA_NONE)
            continue;
        latest_ns = MEDEA_MAX(latest_ns, step_at(self, step)->from_ns);
        graph->givers[graph->giver_count++] = (medea_giver){step, latest_ns};
        gathering->giver_count++;
    }
}

static bool gather_all(const lister *self)
{
    const medea_blocks *blocks = self->blocks;
    medea_graph *graph = self->graph;
    size_t members = 0;
    for (size_t i = 0; i < graph->row_count; i++)
        members += blocks->locations[i].collective_count + blocks->locations[i].barrier_count;
    graph->gatherings =
        calloc(blocks->collectives.count + blocks->barriers.count + 1, sizeof *graph->gatherings);
    graph->givers = calloc(members + 1, sizeof *graph->givers);
    if (!graph->gatherings || !graph->givers)
        return false;
    for (size_t i = 0; i < blocks->collectives.count; i++)
        gather(self, &blocks->collectives, &blocks->collectives.items[i]);
    for (size_t i = 0; i < blocks->barriers.count; i++)
        gather(self, &blocks->barriers, &blocks->barriers.items[i]);
    return true;
}

/* Turns each step's count into the end of its needs. Storing moves that back to their beginning. */
static bool make_room(medea_graph *graph)
{
    for (medea_row *row = graph->rows; row < graph->rows + graph->row_count; row++) {
        for (size_t i = 1; i <= row->count; i++)
            row->steps[i].first_need += row->steps[i - 1].first_need;
        row->needs = calloc((size_t)row->steps[row->count].first_need + 1, sizeof *row->needs);
        if (!row->needs)
            return false;
    }
    return true;
}

bool medea_graph_add_needs(medea_graph_builder *builder)
{
    medea_graph *graph = builder->graph;
    size_t most_steps = 0;
    for (size_t i = 0; i < graph->row_count; i++)
        most_steps = MEDEA_MAX(most_steps, graph->rows[i].count);
    lister self = {builder, builder->blocks, graph,
                   .synchronous =
                       medea_pool_take(&builder->pool, graph->places->count, sizeof(bool)),
                   .latest_ns = medea_pool_take(&builder->pool, most_steps, sizeof(int64_t))};
    if (builder->pool.failed || !gather_all(&self))
        return false;
    for (uint32_t i = 0; i < graph->places->count; i++)
        self.synchronous[i] = strcasestr(medea_place_region(graph->places, i), "ssend");
    list_needs(&self);
    if (!make_room(graph))
        return false;
    self.stores = true;
    list_needs(&self);
    return true;
}
