/* The consumer that finds the calls, blocks and clues in a process's events. */
#include "trace/match/matcher.h"
#include "trace/match/scanner.h"
#include <stdlib.h>

enum { EVENTS_PER_CALL = 3 }; /* its enter, its leave and what it does */

static void add_clue(medea_scanner *scanner, size_t matcher, const medea_event *event)
{
    const medea_blocks *blocks = scanner->blocks;
    medea_clues *clues = &blocks->clues[matcher * blocks->run->location_count + scanner->location];
    const uint32_t call = medea_scanner_call(scanner, true, event->time_ns);
    scanner->failed |= !medea_reserve(clues->items, clues->capacity, clues->count + 1);
    if (!scanner->failed)
        clues->items[clues->count++] = (medea_clue){*event, call};
}

static inline void enter(medea_scanner *scanner, const medea_event *event)
{
    if (!medea_reserve(scanner->frames, scanner->frame_capacity, scanner->depth + 1)) {
        scanner->failed = true;
        return;
    }
    medea_frame *frame = &scanner->frames[scanner->depth++];
    *frame = (medea_frame){.enter_ns = event->time_ns,
                           .region = event->region,
                           .callpath = event->callpath,
                           .call = MEDEA_NONE,
                           .barrier = MEDEA_NONE};
    if (scanner->awaits_enter || scanner->blocks->roles[event->region].barrier)
        medea_threads_enter(scanner, frame);
}

/* A collective that is known only by its name. */
static void assume_collective(medea_scanner *scanner, const medea_role *role, int64_t time_ns)
{
    const medea_event event = {.time_ns = time_ns,
                               .kind = MEDEA_EVENT_COLLECTIVE,
                               .operation =
                                   role->finalize ? MEDEA_OPERATION_DESTROY : role->operation,
                               .communicator = MEDEA_NONE,
                               .peer = MEDEA_NONE,
                               .bytes = MEDEA_UNKNOWN_BYTES,
                               .bytes_received = MEDEA_UNKNOWN_BYTES,
                               .request = MEDEA_NO_REQUEST};
    medea_requests_take(scanner, &event);
    if (role->finalize && !scanner->failed)
        scanner->at->collectives[scanner->at->collective_count - 1].shape = MEDEA_SHAPE_FINALIZE;
}

/* A visit that can block, and holds nothing that tells for whom. */
static void add_silent_call(medea_scanner *scanner, int64_t time_ns)
{
    const uint32_t call = medea_scanner_call(scanner, true, time_ns);
    uint32_t *listed = medea_scanner_add(scanner, silent_calls, silent_count);
    if (listed && call != MEDEA_NONE) {
        *listed = call;
        scanner->at->calls[call].is_blind = true;
    }
}

/* Many threads add to the counts, so a region's visits with records count only as one. */
static void count_use(medea_region_use *use, bool is_recorded)
{
    uint64_t recorded_visits;
#pragma omp atomic read
    recorded_visits = use->recorded_visits;
    if (!is_recorded) {
#pragma omp atomic
        use->silent_visits++;
    } else if (recorded_visits == 0) {
#pragma omp atomic write
        use->recorded_visits = 1;
    }
}

/* Where MPI_X calls PMPI_X, or a barrier has a part that waits, the two visits are one call. */
static void leave_library(medea_scanner *scanner, const medea_frame *frame, int64_t time_ns)
{
    const medea_role *roles = scanner->blocks->roles, *role = &roles[frame->region];
    medea_frame *outer = scanner->depth > 1 ? &scanner->frames[scanner->depth - 2] : NULL;
    const medea_role *outer_role =
        outer && !roles[outer->region].sampled ? &roles[outer->region] : &(const medea_role){0};
    const bool wrapped = role->mpi ? outer_role->mpi && outer_role->finalize == role->finalize
                                   : outer_role->mpi || outer_role->can_block;
    if (role->finalize ? !wrapped : role->operation && !frame->recorded)
        assume_collective(scanner, role, time_ns);
    count_use(&scanner->blocks->uses[frame->region], frame->recorded);
    if (outer && wrapped && frame->recorded && role->mpi == outer_role->mpi)
        outer->recorded = true;
    if (!frame->recorded && role->can_block && !(wrapped && outer_role->can_block))
        add_silent_call(scanner, time_ns);
}

static bool is_wanted(const medea_scanner *scanner, size_t matcher, const medea_role *role)
{
    const medea_matcher *its = medea_matchers[matcher];
    return (its->wants_streams &&
            medea_is_stream(&scanner->blocks->run->locations[scanner->location])) ||
           (its->wants_visit && its->wants_visit(role));
}

static inline void leave(medea_scanner *scanner, const medea_event *event)
{
    const medea_frame *frame = medea_scanner_top(scanner);
    if (!frame)
        return;
    const medea_role *role = &scanner->blocks->roles[frame->region];
    if ((role->can_block || role->transfers || role->polls) && !role->sampled)
        leave_library(scanner, frame, event->time_ns);
    for (size_t i = scanner->first_wanting; i < medea_matcher_count; i++)
        if (is_wanted(scanner, i, role))
            add_clue(scanner, i, event);
    if (scanner->team_depth > 0)
        medea_threads_leave(scanner, frame, event->time_ns);
    if (frame->call != MEDEA_NONE)
        scanner->at->calls[frame->call].leave_ns = event->time_ns;
    scanner->depth--;
}

static void take_clue(medea_scanner *scanner, const medea_event *event)
{
    if (scanner->depth > 0)
        medea_scanner_top(scanner)->recorded = true;
    for (size_t i = 0; i < medea_matcher_count; i++)
        if (medea_matchers[i]->event_kinds >> event->kind & 1)
            add_clue(scanner, i, event);
}

static inline void take(void *state, medea_walk *walk, const medea_event *event)
{
    medea_scanner *scanner = state;
    if (scanner->largest_team)
        medea_threads_count_idle(scanner, event->time_ns);
    if (event->kind == MEDEA_EVENT_ENTER) {
        enter(scanner, event);
    } else if (event->kind == MEDEA_EVENT_LEAVE) {
        leave(scanner, event);
    } else {
        if (event->kind <= MEDEA_EVENT_COLLECTIVE || event->kind == MEDEA_EVENT_TEST)
            medea_requests_take(scanner, event);
        else
            medea_threads_take(scanner, event);
        if (scanner->clue_kinds >> event->kind & 1)
            take_clue(scanner, event);
    }
    walk->failed |= scanner->failed;
}

static void take_batch(void *state, medea_walk *walk)
{
    medea_walk_batch(state, walk, take);
}

/* The first matcher that wants the visits of some region of this run, or else their count. */
static size_t first_wanting(const medea_blocks *blocks)
{
    for (size_t i = 0; i < medea_matcher_count; i++)
        for (size_t j = 0; medea_matchers[i]->wants_visit && j < blocks->run->region_count; j++)
            if (medea_matchers[i]->wants_visit(&blocks->roles[j]))
                return i;
    return medea_matcher_count;
}

static void begin(void *state, void *context, medea_walk *walk)
{
    medea_scanner *scanner = state;
    medea_blocks *blocks = scanner->blocks = context;
    const uint32_t *start = &blocks->process_start[walk->run->locations[walk->location].process];
    scanner->defers = start[1] - start[0] > 1;
    scanner->location = walk->location;
    scanner->at = &blocks->locations[walk->location];
    scanner->depth = 0;
    scanner->room = medea_walk_room(walk, EVENTS_PER_CALL);
    scanner->capacity = (medea_scanner_capacities){0};
    scanner->first_wanting =
        medea_is_stream(&walk->run->locations[walk->location]) ? 0 : blocks->first_wanting;
    for (size_t i = 0; i < medea_matcher_count; i++)
        scanner->clue_kinds |= medea_matchers[i]->event_kinds;
    medea_threads_begin(scanner);
}

static void end(void *state, medea_walk *walk)
{
    medea_scanner *scanner = state;
    medea_location_blocks *at = scanner->at;
    medea_trim(at->calls, at->call_count);
    at->call_capacity = at->call_count;
    medea_trim(at->silent_calls, at->silent_count);
    medea_trim(at->sends, at->send_count);
    medea_trim(at->receives, at->receive_count);
    medea_trim(at->collectives, at->collective_count);
    medea_trim(at->barriers, at->barrier_count);
    medea_trim(at->handoffs, at->handoff_count);
    medea_trim(at->parallels, at->parallel_count);
    medea_threads_end(scanner);
    scanner->room = 0;
    walk->failed |= scanner->failed;
}

/* Pairing goes from one location to the next, and would else miss the cache for each member. */
static void note_collective_ends(const medea_blocks *blocks, uint32_t process)
{
    for (uint32_t i = blocks->process_start[process]; i < blocks->process_start[process + 1]; i++) {
        const medea_location_blocks *at = &blocks->locations[blocks->by_process[i]];
        for (size_t j = 0; j < at->collective_count; j++) {
            medea_collective *member = &at->collectives[j];
            const medea_block_call *end =
                medea_blocks_call(blocks, member->end_location, member->end_call);
            member->end_ns = end ? end->leave_ns : MEDEA_NEVER;
        }
    }
}

static bool end_process(void *state)
{
    medea_scanner *scanner = state;
    medea_requests_finish(scanner);
    if (!scanner->failed)
        note_collective_ends(scanner->blocks,
                             scanner->blocks->run->locations[scanner->location].process);
#pragma omp critical(medea_scan)
    for (size_t kind = 0; kind < MEDEA_EVIDENCE_COUNT; kind++)
        scanner->blocks->stock.coverage[kind].unknown += scanner->coverage[kind].unknown;
    free(scanner->frames);
    free(scanner->teams);
    return !scanner->failed;
}

medea_consumer medea_blocks_scanner(medea_blocks *blocks)
{
    blocks->first_wanting = first_wanting(blocks);
    return (medea_consumer){blocks, sizeof(medea_scanner), begin, take_batch, end, end_process};
}
