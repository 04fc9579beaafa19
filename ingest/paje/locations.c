/* A container with states is a process, or a thread of one; one with only variables is a sensor. */
#include "base/number.h"
#include "base/text.h"
#include "ingest/paje/trace.h"
#include "ingest/trace.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint32_t lane, owner;
    int64_t rank; /* INT64_MAX if the name gives none */
    bool is_sensor;
} ordered_lane;

typedef struct {
    const paje_trace *trace;
    bool keeps_collectives;
    uint64_t dropped_ends;
} delivery;

/* The container that stands for the process. */
static uint32_t owner_of(const paje_trace *trace, uint32_t index)
{
    const char *type = trace->containers[index].type;
    if (!strcasestr(type, "thread") && !strcasestr(type, "worker") && !strcasestr(type, "memory"))
        return index;
    for (uint32_t up = trace->containers[index].parent; up != 0; up = trace->containers[up].parent)
        if (strcasestr(trace->containers[up].type, "program") ||
            strcasestr(trace->containers[up].type, "process"))
            return up;
    return trace->containers[index].parent;
}

int64_t medea_paje_rank_in(const char *name)
{
    int64_t rank = INT64_MAX;
    if (medea_starts_with(name, "rank")) {
        name += 4 + strspn(name + 4, "-_ ");
        medea_parse_integer(name, strlen(name), &rank);
    }
    return rank;
}

static int compare_lanes(const void *left, const void *right)
{
    const ordered_lane *a = left, *b = right;
    if (a->is_sensor != b->is_sensor)
        return a->is_sensor ? 1 : -1;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->owner != b->owner)
        return a->owner < b->owner ? -1 : 1;
    return (a->lane > b->lane) - (a->lane < b->lane);
}

/* States still open last until their container, or one around it, or the trace ends. */
static void close_states(paje_trace *trace)
{
    for (size_t i = 0; i < trace->container_count; i++) {
        paje_container *container = &trace->containers[i];
        if (container->end_ns == INT64_MAX)
            container->end_ns = i ? trace->containers[container->parent].end_ns : trace->last_ns;
    }
    for (uint32_t lane = 0; lane < trace->lane_count; lane++)
        medea_paje_leave(trace, lane, 0, trace->containers[trace->lanes[lane].container].end_ns);
}

/* Sensors come last, and count as parts of the last process. */
static void add_locations(paje_trace *trace, const ordered_lane *order, size_t count)
{
    medea_run *run = trace->run;
    medea_names taken = {0};
    medea_location location = {0};
    for (size_t i = 0; i < count; i++) {
        paje_lane *lane = &trace->lanes[order[i].lane];
        const paje_container *container = &trace->containers[lane->container];
        const paje_container *parent = &trace->containers[container->parent];
        const bool is_new = i > 0 && !order[i].is_sensor && order[i].owner != order[i - 1].owner;
        location.process += is_new;
        location.thread = is_new || i == 0 ? 0 : location.thread + 1;
        location.kind = order[i].is_sensor ? MEDEA_LOCATION_SENSOR : MEDEA_LOCATION_THREAD;
        /* StarPU tells the same time twice: for a thread, and for the worker that it drives. */
        if (!order[i].is_sensor && strcasestr(parent->type, "thread") &&
            parent->lane != MEDEA_NONE && trace->lanes[parent->lane].state_type)
            location.kind = MEDEA_LOCATION_DEVICE;
        location.host = strcasestr(parent->type, "host") ? parent->name : NULL;
        location.name = container->name;
        if (medea_paje_rank_in(container->name) != INT64_MAX)
            location.name = medea_pool_format(&run->pool, "rank %lld",
                                              (long long)medea_paje_rank_in(container->name));
        if (container->lane != order[i].lane)
            location.name =
                medea_pool_format(&run->pool, "%s (%s)", location.name, lane->state_type);
        lane->process = location.process;
        medea_trace_add_location(run, &taken, location);
    }
    medea_names_release(&taken);
}

/* The trace names no communicators, so only calls that every process makes alike can be matched. */
static bool check_collectives(const paje_trace *trace, const ordered_lane *order, size_t count)
{
    uint64_t sequence = 0;
    size_t callers = 0;
    bool agree = true;
    for (size_t i = 0; i < count; i++) {
        const uint64_t own = trace->lanes[order[i].lane].collectives;
        if (own == 0)
            continue;
        agree &= callers++ == 0 || own == sequence;
        sequence = own;
    }
    agree &= callers == trace->run->process_count;
    if (callers > 0 && !agree)
        medea_run_repair(trace->run, "unknown_communicator", 1,
                         "the ranks call different collectives and a Paje trace names no "
                         "communicator, so waiting in collectives cannot be known");
    return agree;
}

static bool complete_event(void *context, medea_event *event)
{
    delivery *state = context;
    const paje_trace *trace = state->trace;
    if (event->kind == MEDEA_EVENT_COLLECTIVE)
        return state->keeps_collectives;
    if (event->kind != MEDEA_EVENT_SEND && event->kind != MEDEA_EVENT_RECEIVE)
        return true;
    const paje_link *link = &trace->links[event->peer];
    const size_t side = event->kind == MEDEA_EVENT_RECEIVE;
    const uint32_t own = link->lanes[side], other = link->lanes[1 - side];
    state->dropped_ends += other == MEDEA_NONE;
    /* Links between hosts and routers draw the network; they are no messages. */
    if (other == MEDEA_NONE || !trace->lanes[own].state_type || !trace->lanes[other].state_type)
        return false;
    event->peer = trace->lanes[other].process;
    event->tag = link->tag;
    event->bytes = link->bytes;
    return true;
}

/* Leaves out the lanes that hold nothing but ends of links. */
static size_t order_lanes(const paje_trace *trace, ordered_lane *order)
{
    for (size_t i = 0; i < trace->levels.capacity; i++)
        if (trace->levels.slots[i].used)
            order[trace->levels.slots[i].key >> 32].is_sensor = true;
    size_t count = 0;
    for (uint32_t i = 0; i < trace->lane_count; i++) {
        const paje_lane *lane = &trace->lanes[i];
        const uint32_t owner = owner_of(trace, lane->container);
        if (lane->state_type || order[i].is_sensor)
            order[count++] = (ordered_lane){
                i, owner, medea_paje_rank_in(trace->containers[owner].name), !lane->state_type};
    }
    qsort(order, count, sizeof *order, compare_lanes);
    return count;
}

medea_status medea_paje_deliver(paje_trace *trace, medea_sink *sink, medea_error *err)
{
    medea_run *run = trace->run;
    ordered_lane *order = medea_pool_take(&run->pool, trace->lane_count, sizeof *order);
    if (!order)
        return medea_fail_memory(err);
    close_states(trace);
    const size_t count = order_lanes(trace, order);
    if (count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "%s: the trace has no states and no variables",
                          trace->input->name);
    add_locations(trace, order, count);
    medea_trace_add_world(run, run->process_count);
    medea_trace_set_size(run);
    delivery state = {trace, check_collectives(trace, order, count), 0};
    medea_status status = run->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
    for (uint32_t i = 0; i < count && status == MEDEA_OK; i++)
        status = medea_timeline_deliver(&trace->timeline, order[i].lane, complete_event, &state,
                                        sink, i, err);
    if (state.dropped_ends)
        medea_run_repair(run, "half_link", state.dropped_ends,
                         "dropped links that have only a start or only an end");
    return status;
}
