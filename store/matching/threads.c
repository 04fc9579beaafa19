/* Matches what the threads of a process do together: barriers, parallel regions and locks. */
#include "store/matching/meetings.h"
#include "store/matching/steps.h"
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
        blocks->coverage[MEDEA_EVIDENCE_TEAMS].unknown += meeting->member_count;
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

bool medea_match_threads(medea_blocks *blocks)
{
    if (!group(blocks))
        return false;
    for (uint32_t location = 0; location < blocks->run->location_count; location++) {
        place(blocks, location);
        blocks->coverage[MEDEA_EVIDENCE_LOCKS].known += blocks->locations[location].handoff_count;
    }
    for (size_t i = 0; i < blocks->barriers.count; i++) {
        medea_meeting *meeting = &blocks->barriers.items[i];
        judge(blocks->run, meeting, medea_blocks_at(blocks, barriers, meeting->last)->team,
              &blocks->coverage[MEDEA_EVIDENCE_BARRIERS]);
        meeting->binding = true;
    }
    for (size_t i = 0; i < blocks->parallels.count; i++) {
        medea_meeting *meeting = &blocks->parallels.items[i];
        judge(blocks->run, meeting, medea_blocks_at(blocks, parallels, meeting->last)->team,
              &blocks->coverage[MEDEA_EVIDENCE_TEAMS]);
        share_fork_and_join(blocks, meeting);
    }
    bool ok = true;
    const bool many = blocks->coverage[MEDEA_EVIDENCE_LOCKS].known > 10000;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok) if (many)
    for (size_t process = 0; process < blocks->run->process_count; process++)
        ok = ok && chain_locks(blocks, process);
    return ok;
}
