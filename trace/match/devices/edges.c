/* The edges of accelerators. The gap before an activity needs its launch and what its stream waits
 * for; a host's wait needs the activities that it covers; a collective's kernels need each other.
 *
 * A replay runs through a kernel as through any computation, so only collective kernels stay calls.
 * The call of any other activity becomes the gap before it, and that of a launch an instant. */
#include "trace/match/devices/work.h"
#include <stdlib.h>

typedef struct {
    medea_blocks *blocks;
    const medea_device_process *process;
    uint32_t *gaps, *ends; /* by activity: calls of its location, the latter made when needed */
} linking;

static medea_ref add_instant(medea_blocks *blocks, uint32_t location, int64_t time_ns,
                             uint32_t callpath, medea_turn turn)
{
    const medea_block_call instant = {time_ns, time_ns, callpath, .turn = (uint8_t)turn};
    return (medea_ref){location, medea_call_add(blocks, location, instant)};
}

/* The end of an activity, or the moment in it at which its waiter went on all the same. */
static medea_ref end_of(const linking *self, uint32_t index, int64_t latest_ns)
{
    const medea_device_activity *at = &self->process->activities[index];
    if (at->end_ns > latest_ns)
        return add_instant(self->blocks, at->location, latest_ns, at->callpath, MEDEA_TURN_RELEASE);
    if (self->ends[index] == MEDEA_NONE)
        self->ends[index] =
            add_instant(self->blocks, at->location, at->end_ns, at->callpath, MEDEA_TURN_RELEASE)
                .index;
    return (medea_ref){at->location, self->ends[index]};
}

/* A call that overlaps another of its thread is on a location without an account. */
static bool can_link(const medea_blocks *blocks, uint32_t location)
{
    return medea_is_stream(&blocks->run->locations[location]) ||
           blocks->run->locations[location].kind == MEDEA_LOCATION_THREAD;
}

static void add_edge(const linking *self, medea_edge_kind kind, medea_ref call, medea_ref cause)
{
    if (call.location != cause.location && can_link(self->blocks, call.location) &&
        can_link(self->blocks, cause.location))
        medea_edge_add(self->blocks, call.location,
                       (medea_edge){call.index, cause, .kind = (uint8_t)kind});
}

static void add_gaps(const linking *self, int64_t *free_ns)
{
    for (size_t i = 0; i < self->process->activity_count && !self->blocks->failed; i++) {
        const medea_device_activity *at = &self->process->activities[i];
        const medea_block_call gap = {free_ns[at->location], at->start_ns, at->callpath,
                                      .turn = MEDEA_TURN_TEAM_ENTER};
        free_ns[at->location] = at->end_ns;
        self->ends[i] = MEDEA_NONE;
        self->gaps[i] = at->use == MEDEA_DEVICE_COMMUNICATION
                            ? medea_call_add(self->blocks, at->location, gap)
                            : at->call;
        if (!self->blocks->failed)
            self->blocks->locations[at->location].calls[self->gaps[i]] = gap;
    }
}

static medea_ref gap_of(const linking *self, uint32_t index)
{
    return (medea_ref){self->process->activities[index].location, self->gaps[index]};
}

static void link_hosts(const linking *self)
{
    const medea_device_process *process = self->process;
    for (const medea_device_call *call = process->calls;
         call < process->calls + process->call_count; call++) {
        medea_block_call *own = &self->blocks->locations[call->location].calls[call->call];
        self->blocks->devices->takes_part[call->location] |=
            call->activity != MEDEA_NONE || call->role >= MEDEA_DEVICE_SYNC;
        own->is_blind = process->activity_count == 0 && call->role >= MEDEA_DEVICE_SYNC;
        if (call->role < MEDEA_DEVICE_SYNC)
            own->enter_ns = own->leave_ns;
    }
    for (size_t i = 0; i < process->of_hosts.count && !self->blocks->failed; i++) {
        const medea_device_need *need = &process->of_hosts.items[i];
        const medea_device_call *call = &process->calls[need->waiter];
        const medea_device_activity *awaited = &process->activities[need->activity];
        self->blocks->locations[call->location].calls[call->call].enter_ns =
            need->activity == call->activity && awaited->is_held_by_call ? awaited->start_ns
                                                                         : call->enter_ns;
        add_edge(self, MEDEA_EDGE_DEVICE_SYNC, (medea_ref){call->location, call->call},
                 end_of(self, need->activity, call->leave_ns));
    }
}

/* PyTorch's main thread hands the backward pass to another and waits for it, which no event shows.
 * But the launches of one stream have an order: a thread goes on from its last call only once the
 * other has made the launch before its own. */
static void link_turn(const linking *self, const medea_device_call *earlier,
                      const medea_device_call *later)
{
    const medea_block_call *calls = self->blocks->locations[later->location].calls;
    const int64_t free_ns = later->call > 0
                                ? calls[later->call - 1].leave_ns
                                : self->blocks->run->locations[later->location].first_ns;
    const medea_block_call held = {free_ns, later->enter_ns, MEDEA_NONE, .is_blind = false};
    if (earlier->location != later->location && can_link(self->blocks, earlier->location) &&
        can_link(self->blocks, later->location))
        medea_edge_between(self->blocks, MEDEA_EDGE_LAUNCH_TURN, later->location, held,
                           earlier->location, earlier->leave_ns);
}

static void link_streams(const linking *self)
{
    const medea_device_process *process = self->process;
    for (uint32_t i = 0; i < process->activity_count && !self->blocks->failed; i++) {
        const medea_device_activity *at = &process->activities[i];
        if (!at->is_first && at[-1].location != at->location)
            add_edge(self, MEDEA_EDGE_STREAM_WAIT, gap_of(self, i),
                     end_of(self, i - 1, at->start_ns));
        if (at->launch == MEDEA_NONE)
            continue;
        const medea_device_call *call = &process->calls[at->launch];
        if (!at->is_first && at[-1].launch != MEDEA_NONE)
            link_turn(self, &process->calls[at[-1].launch], call);
        const int64_t ready_ns = medea_device_ready_ns(process, at);
        medea_ref launch = {call->location, call->call};
        if (medea_blocks_at(self->blocks, calls, launch)->enter_ns != ready_ns)
            launch = add_instant(self->blocks, call->location, ready_ns, call->callpath,
                                 MEDEA_TURN_VISIT);
        add_edge(self, MEDEA_EDGE_LAUNCH, gap_of(self, i), launch);
    }
    for (size_t i = 0; i < process->of_streams.count && !self->blocks->failed; i++) {
        const medea_device_need *need = &process->of_streams.items[i];
        add_edge(self, MEDEA_EDGE_STREAM_WAIT, gap_of(self, need->waiter),
                 end_of(self, need->activity, process->activities[need->waiter].start_ns));
    }
}

static medea_ref call_of(const medea_device_work *work, medea_ref activity)
{
    const medea_device_activity *at = medea_device_activity_at(work, activity);
    return (medea_ref){at->location, at->call};
}

static void link_meeting(medea_blocks *blocks, const medea_device_meeting *meeting)
{
    const medea_device_work *work = blocks->devices;
    const medea_ref *members = &work->members[meeting->first_member];
    const uint32_t count = meeting->member_count;
    const uint32_t gathering =
        count > 1 ? medea_gathering_add(blocks, MEDEA_OPERATION_ALLREDUCE, count) : MEDEA_NONE;
    for (size_t i = 0; count > 1 && i < count; i++)
        medea_gathering_add_giver(blocks, call_of(work, members[i]));
    const int64_t last_ns = medea_device_activity_at(work, meeting->last)->start_ns;
    for (size_t i = 0; i < count && !blocks->failed; i++) {
        const medea_device_activity *at = medea_device_activity_at(work, members[i]);
        if (count > 1)
            medea_edge_add(blocks, at->location,
                           (medea_edge){at->call, call_of(work, meeting->last), gathering, count,
                                        medea_edge_bytes(at->bytes), MEDEA_EDGE_DEVICE_COLLECTIVE,
                                        .is_loose = last_ns > at->end_ns});
        blocks->locations[at->location].calls[at->call].is_blind = !meeting->is_whole;
        if (!medea_span_holds(medea_window_at(blocks->window, at->location), at->start_ns))
            continue;
        medea_coverage *coverage = &blocks->stock.coverage[MEDEA_EVIDENCE_DEVICE_COLLECTIVES];
        coverage->known += count > 1 || meeting->is_whole;
        coverage->unknown += !meeting->is_whole;
    }
}

static bool link_process(medea_blocks *blocks, const medea_device_process *process,
                         int64_t *free_ns)
{
    const linking self = {blocks, process, calloc(process->activity_count + 1, sizeof(uint32_t)),
                          calloc(process->activity_count + 1, sizeof(uint32_t))};
    const bool ok = self.gaps && self.ends;
    if (ok) {
        add_gaps(&self, free_ns);
        link_hosts(&self);
        link_streams(&self);
    }
    medea_coverage *coverage = &blocks->stock.coverage[MEDEA_EVIDENCE_DEVICE_WAITS];
    coverage->known += process->activity_count > 0 ? process->call_count : 0;
    coverage->unknown += process->activity_count > 0 && process->call_count == 0;
    for (size_t i = 0; process->activity_count == 0 && i < process->call_count; i++)
        coverage->unknown += process->calls[i].role >= MEDEA_DEVICE_SYNC;
    free(self.gaps);
    free(self.ends);
    return ok;
}

static bool find_work(medea_blocks *blocks, const medea_clues *clues)
{
    const medea_run *run = blocks->run;
    medea_device_work *work = blocks->devices = calloc(1, sizeof *work);
    if (!work || !(work->processes = calloc(run->process_count, sizeof *work->processes)))
        return false;
    work->process_count = run->process_count;
    work->takes_part = calloc(run->location_count, sizeof *work->takes_part);
    if (!work->takes_part)
        return false;
    bool ok = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok) if (medea_is_worth_threads(run))
    for (uint32_t i = 0; i < run->process_count; i++)
        ok = ok && medea_devices_collect(blocks, clues, i, &work->processes[i]) &&
             medea_devices_find_needs(&work->processes[i]);
    return ok && medea_devices_find_meetings(run, work);
}

static bool match(medea_blocks *blocks, const medea_clues *clues)
{
    if (!medea_has_streams(blocks->run))
        return true;
    int64_t *free_ns = calloc(blocks->run->location_count, sizeof *free_ns);
    bool ok = free_ns && find_work(blocks, clues);
    for (size_t i = 0; ok && i < blocks->run->process_count; i++)
        ok = link_process(blocks, &blocks->devices->processes[i], free_ns);
    for (size_t i = 0; ok && i < blocks->devices->meeting_count; i++)
        link_meeting(blocks, &blocks->devices->meetings[i]);
    free(free_ns);
    return ok;
}

static bool wants_visit(const medea_role *role)
{
    return role->device >= MEDEA_DEVICE_LAUNCH;
}

const medea_matcher medea_device_matcher = {
    .event_kinds = MEDEA_EVENT_BIT(MEDEA_EVENT_LAUNCH) | MEDEA_EVENT_BIT(MEDEA_EVENT_ACTIVITY) |
                   MEDEA_EVENT_BIT(MEDEA_EVENT_DEVICE_WAIT) |
                   MEDEA_EVENT_BIT(MEDEA_EVENT_STREAM_WAIT),
    .wants_visit = wants_visit,
    .wants_streams = true,
    .match = match,
    .crosses_ranks = true};
