#include "trace/match/task_gaps.h"
#include <stdlib.h>

typedef struct {
    medea_blocks *blocks;
    const medea_task_moment *releases;
    size_t release_count;
} explainer;

void medea_gap_link(medea_blocks *blocks, medea_edge_kind kind, medea_gap gap,
                    medea_task_moment cause, bool is_loose)
{
    medea_edges *edges = &blocks->locations[gap.location].edges;
    const size_t before = edges->count;
    medea_edge_between(blocks, kind, gap.location,
                       (medea_block_call){gap.start_ns, gap.end_ns, gap.callpath, .can_wait = true},
                       cause.location, cause.time_ns);
    if (edges->count > before)
        edges->items[before].is_loose = is_loose;
}

uint32_t medea_barrier_of(const medea_blocks *blocks, uint32_t location, uint32_t call,
                          int64_t time_ns)
{
    const medea_location_blocks *at = &blocks->locations[location];
    size_t low = 0, high = at->barrier_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (at->barriers[middle].call <= call)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && at->calls[at->barriers[low - 1].call].leave_ns >= time_ns ? (uint32_t)low - 1
                                                                                : MEDEA_NONE;
}

static int by_time(const void *left, const void *right)
{
    const medea_task_moment *a = left, *b = right;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return (a->location > b->location) - (a->location < b->location);
}

static medea_task_moment last_release_by(const explainer *self, int64_t time_ns)
{
    size_t low = 0, high = self->release_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (self->releases[middle].time_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? self->releases[low - 1] : (medea_task_moment){MEDEA_NEVER, MEDEA_NONE};
}

/* Books the start of `rest` as waiting for `cause`, and leaves what follows. */
static void explain_part(medea_blocks *blocks, medea_edge_kind kind, medea_gap *rest,
                         medea_task_moment cause)
{
    if (cause.time_ns <= rest->start_ns)
        return;
    medea_gap part = *rest;
    rest->start_ns = part.end_ns = cause.time_ns = MEDEA_MIN(cause.time_ns, rest->end_ns);
    if (part.end_ns > part.start_ns)
        medea_gap_link(blocks, kind, part, cause, true);
}

/* A thread waits first for its team to arrive. After that it is idle either because tasks are held
 * back by their dependences, or because the few that are left are running elsewhere. */
static void explain(const explainer *self, medea_barrier_gap found)
{
    medea_blocks *blocks = self->blocks;
    const medea_barrier barrier = blocks->locations[found.gap.location].barriers[found.barrier];
    const medea_meeting *meeting = &blocks->barriers.items[barrier.meeting];
    const medea_task_moment arrival = {meeting->last_enter_ns, meeting->last.location};
    const medea_task_moment first = found.cause.time_ns <= arrival.time_ns ? found.cause : arrival;
    if (barrier.task_count > 0)
        explain_part(blocks,
                     barrier.implicit ? MEDEA_EDGE_IMPLICIT_BARRIER_GAP : MEDEA_EDGE_BARRIER_GAP,
                     &found.gap, first);
    else /* the table `barriers` has that part */
        found.gap.start_ns = MEDEA_MAX(found.gap.start_ns, arrival.time_ns);
    explain_part(blocks, MEDEA_EDGE_TASK_DEPENDENCE, &found.gap,
                 last_release_by(self, found.cause.time_ns));
    explain_part(blocks, MEDEA_EDGE_RUNNING_TASK, &found.gap, found.cause);
}

static medea_barrier_gap last_gap(const medea_blocks *blocks, medea_ref member)
{
    const medea_barrier *barrier = medea_blocks_at(blocks, barriers, member);
    const medea_block_call *call = medea_blocks_call(blocks, member.location, barrier->call);
    return (medea_barrier_gap){{barrier->task_ns > 0 ? barrier->arrival_ns : call->enter_ns,
                                call->leave_ns, member.location, call->callpath},
                               .barrier = member.index};
}

/* The barrier is over when the last thread has done its last task, and the last event of a
 * detached task is fulfilled. */
static void explain_ends(const explainer *self, const medea_meeting *meeting)
{
    const medea_ref *members = &self->blocks->barriers.members[meeting->first_member];
    medea_task_moment last = {MEDEA_NEVER, MEDEA_NONE};
    bool has_tasks = false;
    for (size_t i = 0; i < meeting->member_count; i++) {
        const medea_gap gap = last_gap(self->blocks, members[i]).gap;
        has_tasks |= medea_blocks_at(self->blocks, barriers, members[i])->task_count > 0;
        if (gap.start_ns > last.time_ns)
            last = (medea_task_moment){gap.start_ns, gap.location};
    }
    const medea_task_moment release = last_release_by(self, meeting->first_leave_ns);
    const bool is_held = release.time_ns > last.time_ns;
    for (size_t i = 0; has_tasks && i < meeting->member_count; i++) {
        medea_barrier_gap found = last_gap(self->blocks, members[i]);
        found.cause = is_held ? release : last;
        if (is_held)
            medea_gap_link(self->blocks, MEDEA_EDGE_TASK_START, found.gap, release, false);
        explain(self, found);
    }
}

void medea_barrier_gaps_explain(medea_blocks *blocks, uint32_t process,
                                const medea_barrier_gap *gaps, size_t gap_count,
                                medea_task_moment *releases, size_t release_count)
{
    if (release_count > 1)
        qsort(releases, release_count, sizeof *releases, by_time);
    const explainer self = {blocks, releases, release_count};
    for (size_t i = 0; i < gap_count; i++)
        explain(&self, gaps[i]);
    for (uint32_t i = blocks->process_start[process]; i < blocks->process_start[process + 1]; i++) {
        const medea_location_blocks *at = &blocks->locations[blocks->by_process[i]];
        for (size_t j = 0; j < at->barrier_count; j++) {
            const medea_meeting *meeting = &blocks->barriers.items[at->barriers[j].meeting];
            if (meeting->last.location == blocks->by_process[i])
                explain_ends(&self, meeting);
        }
    }
}
