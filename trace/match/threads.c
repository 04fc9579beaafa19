/* Matches what the threads of a process do together: barriers, parallel regions and locks. */
#include "trace/match/matcher.h"
#include "trace/match/meetings.h"
#include <stdlib.h>

/* Marks a meeting as complete if its whole team is there, and counts it. */
static void judge(const medea_run *run, medea_meeting *meeting, uint32_t team,
                  medea_coverage *coverage)
{
    const size_t size = team < run->communicator_count ? run->communicators[team].member_count : 0;
    meeting->complete = meeting->member_count >= size;
    coverage->known += meeting->complete ? meeting->member_count : 0;
    coverage->unknown += meeting->complete ? 0 : meeting->member_count;
}

static bool group(medea_blocks *blocks)
{
    medea_grouping barriers = {.meetings = &blocks->barriers};
    medea_grouping parallels = {.meetings = &blocks->parallels};
    for (uint32_t location = 0; location < blocks->run->location_count; location++) {
        const medea_location_blocks *at = &blocks->locations[location];
        const uint32_t process = blocks->run->locations[location].process;
        for (size_t i = 0; i < at->barrier_count; i++)
            at->barriers[i].meeting = medea_grouping_join(
                &barriers, medea_pair_key(process, at->barriers[i].team), location);
        for (size_t i = 0; i < at->parallel_count; i++)
            at->parallels[i].meeting = medea_grouping_join(
                &parallels, medea_pair_key(process, at->parallels[i].team), location);
    }
    const bool ok = medea_grouping_close(&barriers);
    return medea_grouping_close(&parallels) && ok;
}

static void place(medea_blocks *blocks, uint32_t location)
{
    const medea_location_blocks *at = &blocks->locations[location];
    for (uint32_t i = 0; i < at->barrier_count; i++) {
        const medea_block_call *call = &at->calls[at->barriers[i].call];
        medea_meetings_place(&blocks->barriers, at->barriers[i].meeting, (medea_ref){location, i},
                             call->enter_ns, call->leave_ns, true);
    }
    for (uint32_t i = 0; i < at->parallel_count; i++) {
        const medea_parallel *parallel = &at->parallels[i];
        medea_meetings_place(&blocks->parallels, parallel->meeting, (medea_ref){location, i},
                             parallel->enter_ns, parallel->leave_ns, true);
        if (parallel->fork_ns != MEDEA_NEVER)
            blocks->parallels.items[parallel->meeting].root = (medea_ref){location, i};
    }
}

static void share_fork_and_join(medea_blocks *blocks, const medea_meeting *meeting)
{
    if (meeting->root.index == MEDEA_NONE) {
        blocks->stock.coverage[MEDEA_EVIDENCE_TEAMS].unknown += meeting->member_count;
        return;
    }
    const medea_parallel master = *medea_blocks_at(blocks, parallels, meeting->root);
    for (size_t i = 0; i < meeting->member_count; i++) {
        medea_parallel *member = medea_blocks_at(
            blocks, parallels, blocks->parallels.members[meeting->first_member + i]);
        member->master = meeting->root.location;
        member->fork_ns = master.fork_ns;
        member->join_ns = master.join_ns;
    }
}

typedef struct {
    const medea_handoff *handoff;
    medea_ref ref;
} acquisition;

static int by_turn(const void *left, const void *right)
{
    const acquisition *first = left, *second = right;
    const medea_handoff *a = first->handoff, *b = second->handoff;
    if (a->lock != b->lock)
        return a->lock < b->lock ? -1 : 1;
    if (a->acquired_ns != b->acquired_ns)
        return a->acquired_ns < b->acquired_ns ? -1 : 1;
    if (a->sequence != b->sequence)
        return a->sequence < b->sequence ? -1 : 1;
    if (first->ref.location != second->ref.location)
        return first->ref.location < second->ref.location ? -1 : 1;
    return (first->ref.index > second->ref.index) - (first->ref.index < second->ref.index);
}

/* Threads share a clock, so time gives the order even where a lock's id is used again. */
static bool chain_locks(const medea_blocks *blocks, size_t process)
{
    acquisition *turns = NULL;
    size_t count = 0, capacity = 0;
    for (uint32_t i = blocks->process_start[process]; i < blocks->process_start[process + 1]; i++) {
        const medea_location_blocks *at = &blocks->locations[blocks->by_process[i]];
        if (!medea_reserve(turns, capacity, count + at->handoff_count)) {
            free(turns);
            return false;
        }
        for (uint32_t j = 0; turns && j < at->handoff_count; j++)
            turns[count++] = (acquisition){&at->handoffs[j], {blocks->by_process[i], j}};
    }
    if (count > 1)
        qsort(turns, count, sizeof *turns, by_turn);
    for (size_t i = 1; i < count; i++)
        if (turns[i].handoff->lock == turns[i - 1].handoff->lock)
            medea_blocks_at(blocks, handoffs, turns[i].ref)->previous = turns[i - 1].ref;
    free(turns);
    return true;
}

static void link_locks(medea_blocks *blocks, uint32_t location)
{
    static const medea_edge_kind kinds[] = {[MEDEA_LOCK_OPENMP] = MEDEA_EDGE_LOCK,
                                            [MEDEA_LOCK_CRITICAL] = MEDEA_EDGE_CRITICAL,
                                            [MEDEA_LOCK_MUTEX] = MEDEA_EDGE_MUTEX,
                                            [MEDEA_LOCK_ORDERED] = MEDEA_EDGE_ORDERED};
    const medea_location_blocks *at = &blocks->locations[location];
    for (size_t i = 0; i < at->handoff_count; i++) {
        const medea_handoff *handoff = &at->handoffs[i];
        if (handoff->previous.index == MEDEA_NONE)
            continue;
        medea_block_call acquiring = at->calls[handoff->call];
        acquiring.leave_ns = handoff->acquired_ns;
        /* A release is often stamped a moment after the lock is already free. */
        const int64_t released_ns =
            medea_blocks_at(blocks, handoffs, handoff->previous)->released_ns;
        medea_edge_between(blocks, kinds[handoff->kind], location, acquiring,
                           handoff->previous.location,
                           MEDEA_MIN(released_ns, handoff->acquired_ns));
    }
}

static medea_block_call gap(int64_t from_ns, int64_t to_ns)
{
    return (medea_block_call){from_ns, to_ns, .callpath = MEDEA_NONE};
}

static void link_team_end(medea_blocks *blocks, uint32_t location, const medea_parallel *parallel)
{
    const medea_meeting *team = &blocks->parallels.items[parallel->meeting];
    for (size_t i = 0; parallel->leave_ns != MEDEA_NEVER && i < team->member_count; i++) {
        const medea_ref member = blocks->parallels.members[team->first_member + i];
        medea_edge_between(blocks, MEDEA_EDGE_TEAM_END, location,
                           gap(parallel->leave_ns, parallel->join_ns), member.location,
                           medea_blocks_at(blocks, parallels, member)->leave_ns);
    }
}

static void link_starts(medea_blocks *blocks, uint32_t location)
{
    const medea_location *where = &blocks->run->locations[location];
    const medea_location_blocks *at = &blocks->locations[location];
    int64_t free_ns = 0;
    for (size_t i = 0; i < at->parallel_count; i++) {
        const medea_parallel *parallel = &at->parallels[i];
        if (parallel->master == location) {
            link_team_end(blocks, location, parallel);
        } else if (parallel->master != MEDEA_NONE) {
            medea_edge_between(blocks, MEDEA_EDGE_THREAD_START, location,
                               gap(free_ns, parallel->enter_ns), parallel->master,
                               parallel->fork_ns);
            free_ns = MEDEA_MAX(parallel->leave_ns, parallel->enter_ns);
        }
    }
    if (medea_is_teamless_thread(blocks, location) && medea_is_kept(blocks->run, location))
        medea_edge_between(blocks, MEDEA_EDGE_THREAD_START, location, gap(0, where->first_ns),
                           medea_blocks_master(blocks, where->process), where->first_ns);
}

/* A thread that runs tasks in a barrier arrives when it has done the last. */
static medea_ref arrival_of(medea_blocks *blocks, medea_ref member)
{
    const medea_barrier *barrier = medea_blocks_at(blocks, barriers, member);
    medea_block_call call = *medea_blocks_call(blocks, member.location, barrier->call);
    call.enter_ns = barrier->arrival_ns;
    return (medea_ref){member.location, barrier->task_ns > 0
                                            ? medea_call_add(blocks, member.location, call)
                                            : barrier->call};
}

static void link_barrier(medea_blocks *blocks, const medea_meeting *meeting)
{
    const medea_ref *members = &blocks->barriers.members[meeting->first_member];
    const size_t count = meeting->member_count, first = blocks->giver_count;
    const uint32_t gathering = medea_gathering_add(blocks, MEDEA_OPERATION_OTHER, (uint32_t)count);
    for (size_t i = 0; i < count; i++)
        medea_gathering_add_giver(blocks, arrival_of(blocks, members[i]));
    if (blocks->failed)
        return;
    const medea_ref *arrivals = &blocks->givers[first], *last = arrivals;
    for (const medea_ref *at = arrivals; at < arrivals + count; at++)
        if (medea_blocks_at(blocks, calls, *at)->enter_ns >
            medea_blocks_at(blocks, calls, *last)->enter_ns)
            last = at;
    for (size_t i = 0; i < count; i++) {
        if (count > 1)
            medea_edge_add(blocks, arrivals[i].location,
                           (medea_edge){arrivals[i].index, *last, gathering, (uint32_t)count,
                                        .kind = MEDEA_EDGE_TEAM_BARRIER});
        if (!meeting->complete)
            medea_call_blind(blocks, members[i].location,
                             medea_blocks_at(blocks, barriers, members[i])->call);
    }
}

static bool match(medea_blocks *blocks, const medea_clues *clues)
{
    (void)clues;
    if (!group(blocks))
        return false;
    for (uint32_t location = 0; location < blocks->run->location_count; location++) {
        place(blocks, location);
        blocks->stock.coverage[MEDEA_EVIDENCE_LOCKS].known +=
            blocks->locations[location].handoff_count;
    }
    for (size_t i = 0; i < blocks->barriers.count; i++) {
        medea_meeting *meeting = &blocks->barriers.items[i];
        judge(blocks->run, meeting, medea_blocks_at(blocks, barriers, meeting->last)->team,
              &blocks->stock.coverage[MEDEA_EVIDENCE_BARRIERS]);
        link_barrier(blocks, meeting);
    }
    for (size_t i = 0; i < blocks->parallels.count; i++) {
        medea_meeting *meeting = &blocks->parallels.items[i];
        judge(blocks->run, meeting, medea_blocks_at(blocks, parallels, meeting->last)->team,
              &blocks->stock.coverage[MEDEA_EVIDENCE_TEAMS]);
        share_fork_and_join(blocks, meeting);
    }
    bool ok = true;
    const bool many = blocks->stock.coverage[MEDEA_EVIDENCE_LOCKS].known > 10000;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok) if (many)
    for (size_t process = 0; process < blocks->run->process_count; process++)
        ok = ok && chain_locks(blocks, process);
    for (uint32_t location = 0; ok && location < blocks->run->location_count; location++) {
        link_locks(blocks, location);
        link_starts(blocks, location);
    }
    blocks->stock.team_count = blocks->parallels.count;
    return ok;
}

const medea_matcher medea_thread_matcher = {.match = match};
