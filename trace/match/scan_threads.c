/* Turns a thread's events into barriers, lock acquisitions, parallel regions and idle time. */
#include "trace/match/scanner.h"
#include <stdlib.h>

static const medea_communicator *team_at(const medea_scanner *scanner, uint32_t index)
{
    const medea_run *run = scanner->blocks->run;
    const medea_communicator *team =
        index < run->communicator_count ? &run->communicators[index] : NULL;
    return team && team->kind == MEDEA_COMMUNICATOR_TEAM && team->member_count > 0 ? team : NULL;
}

/* Score-P also groups a host's thread with its device's streams. */
static bool has_only_threads(const medea_run *run, const medea_communicator *team)
{
    for (size_t i = 0; i < team->member_count; i++)
        if (team->members[i] < run->location_count &&
            run->locations[team->members[i]].kind != MEDEA_LOCATION_THREAD)
            return false;
    return true;
}

static medea_parallel *open_parallel(const medea_scanner *scanner)
{
    return scanner->team_depth > 0
               ? &scanner->at->parallels[scanner->teams[scanner->team_depth - 1]]
               : NULL;
}

void medea_threads_begin(medea_scanner *scanner)
{
    const medea_location *location = &scanner->blocks->run->locations[scanner->location];
    scanner->team_depth = 0;
    scanner->fork_ns = MEDEA_NEVER;
    scanner->awaits_join = MEDEA_NONE;
    scanner->awaits_enter = false;
    scanner->working = 1;
    scanner->counted_ns = MEDEA_NEVER;
    scanner->largest_team = NULL;
    if (location->thread != 0 || !scanner->defers || !scanner->blocks->has_openmp)
        return;
    size_t largest = 1;
    for (uint32_t i = 0; i < scanner->blocks->run->communicator_count; i++) {
        const medea_communicator *team = team_at(scanner, i);
        if (team && team->members[0] == scanner->location && team->member_count > largest &&
            has_only_threads(scanner->blocks->run, team)) {
            scanner->largest_team = team;
            largest = team->member_count;
        }
    }
}

void medea_threads_count_idle(medea_scanner *scanner, int64_t time_ns)
{
    const medea_span window = medea_window_at(scanner->blocks->window, scanner->location);
    const int64_t from_ns = scanner->counted_ns;
    time_ns = MEDEA_MIN(MEDEA_MAX(time_ns, window.start_ns), window.end_ns);
    scanner->counted_ns = time_ns;
    /* A team is at work from its fork, though its size is known only when it begins. */
    if (from_ns == MEDEA_NEVER || from_ns == time_ns || scanner->fork_ns != MEDEA_NEVER ||
        scanner->working >= scanner->largest_team->member_count)
        return;
    const medea_frame *frame = medea_scanner_top(scanner);
    const uint32_t callpath = frame ? frame->callpath : MEDEA_NONE;
    const uint32_t working = (uint32_t)scanner->working;
    const uint64_t *index = medea_map_insert(
        &scanner->idle_index, medea_pair_key(callpath, working), scanner->idle_count);
    if (!index || !medea_reserve(scanner->idle, scanner->idle_capacity, scanner->idle_count + 1)) {
        scanner->failed = true;
        return;
    }
    if (*index == scanner->idle_count)
        scanner->idle[scanner->idle_count++] =
            (medea_idling){.first_ns = from_ns, .callpath = callpath, .master = working};
    scanner->idle[*index].last_ns = time_ns;
    scanner->idle[*index].idle_ns += time_ns - from_ns;
}

/* A team of n takes the first n threads of the largest. */
static void hand_out_idling(medea_scanner *scanner, size_t position)
{
    const medea_run *run = scanner->blocks->run;
    const uint32_t location = scanner->largest_team->members[position];
    if (location >= run->location_count ||
        run->locations[location].process != run->locations[scanner->location].process)
        return;
    medea_location_blocks *worker = &scanner->blocks->locations[location];
    if (worker->idlings)
        return;
    worker->idlings = calloc(scanner->idle_count + 1, sizeof *worker->idlings);
    scanner->failed |= !worker->idlings;
    for (size_t i = 0; worker->idlings && i < scanner->idle_count; i++) {
        if (scanner->idle[i].master > position)
            continue;
        worker->idlings[worker->idling_count] = scanner->idle[i];
        worker->idlings[worker->idling_count++].master = scanner->location;
    }
}

void medea_threads_end(medea_scanner *scanner)
{
    for (size_t i = 1; scanner->largest_team && i < scanner->largest_team->member_count; i++)
        hand_out_idling(scanner, i);
    free(scanner->idle);
    scanner->idle = NULL;
    scanner->idle_count = scanner->idle_capacity = 0;
    medea_map_release(&scanner->idle_index);
    medea_map_release(&scanner->held);
}

static void enter_barrier(medea_scanner *scanner, medea_frame *frame)
{
    const medea_role *roles = scanner->blocks->roles;
    if (scanner->depth > 1 && roles[frame[-1].region].barrier)
        return; /* the waiting part of a barrier that is open already */
    const medea_parallel *parallel = open_parallel(scanner);
    frame->recorded = scanner->at->parallel_count > 0;
    if (!parallel) {
        /* Outside every team a barrier binds one thread, unless teams went unrecorded. */
        scanner->coverage[MEDEA_EVIDENCE_BARRIERS].unknown += scanner->at->parallel_count == 0;
        return;
    }
    const uint32_t call = medea_scanner_call(scanner, true, frame->enter_ns);
    medea_barrier *barrier = medea_scanner_add(scanner, barriers, barrier_count);
    if (!barrier || scanner->failed)
        return;
    *barrier = (medea_barrier){
        .call = call, .team = parallel->team, .implicit = roles[frame->region].implicit};
    scanner->at->calls[call].turn = MEDEA_TURN_BARRIER;
    frame->barrier = (uint32_t)(barrier - scanner->at->barriers);
}

void medea_threads_enter(medea_scanner *scanner, medea_frame *frame)
{
    const medea_role *role = &scanner->blocks->roles[frame->region];
    medea_parallel *parallel = open_parallel(scanner);
    if (scanner->awaits_enter && parallel && role->parallel) {
        parallel->enter_ns = frame->enter_ns;
        parallel->callpath = frame->callpath;
    }
    scanner->awaits_enter = false;
    if (role->barrier)
        enter_barrier(scanner, frame);
}

void medea_threads_leave(medea_scanner *scanner, const medea_frame *frame, int64_t time_ns)
{
    const medea_role *roles = scanner->blocks->roles;
    medea_parallel *parallel = open_parallel(scanner);
    if (roles[frame->region].parallel && parallel->callpath == frame->callpath)
        parallel->leave_ns = time_ns;
    if (roles[frame->region].barrier)
        return;
    /* Whatever else is visited inside a barrier is a task. */
    for (size_t i = scanner->depth - 1; i > 0 && roles[scanner->frames[i - 1].region].barrier;
         i--) {
        const uint32_t barrier = scanner->frames[i - 1].barrier;
        if (barrier != MEDEA_NONE) {
            scanner->at->barriers[barrier].task_ns += time_ns - frame->enter_ns;
            scanner->at->barriers[barrier].arrival_ns = time_ns;
            break;
        }
    }
}

static void begin_team(medea_scanner *scanner, const medea_event *event)
{
    const medea_communicator *team = team_at(scanner, event->communicator);
    const medea_frame *frame = medea_scanner_top(scanner);
    medea_parallel *parallel = medea_scanner_add(scanner, parallels, parallel_count);
    if (!parallel ||
        !medea_reserve(scanner->teams, scanner->team_capacity, scanner->team_depth + 1)) {
        scanner->failed = true;
        return;
    }
    *parallel = (medea_parallel){.fork_ns = scanner->fork_ns,
                                 .enter_ns = event->time_ns,
                                 .leave_ns = MEDEA_NEVER,
                                 .join_ns = MEDEA_NEVER,
                                 .callpath = frame ? frame->callpath : MEDEA_NONE,
                                 .team = event->communicator,
                                 .master = MEDEA_NONE};
    if (scanner->team_depth == 0)
        scanner->working = team ? team->member_count : 1;
    scanner->teams[scanner->team_depth++] = (uint32_t)(parallel - scanner->at->parallels);
    scanner->fork_ns = MEDEA_NEVER;
    scanner->awaits_enter = true;
}

static void end_team(medea_scanner *scanner, int64_t time_ns)
{
    medea_parallel *parallel = open_parallel(scanner);
    if (!parallel)
        return;
    if (parallel->leave_ns == MEDEA_NEVER)
        parallel->leave_ns = time_ns;
    scanner->awaits_enter = false;
    scanner->team_depth--;
    if (parallel->fork_ns != MEDEA_NEVER)
        scanner->awaits_join = scanner->teams[scanner->team_depth];
    else if (scanner->team_depth == 0)
        scanner->working = 1;
}

static void join(medea_scanner *scanner, int64_t time_ns)
{
    if (scanner->awaits_join != MEDEA_NONE)
        scanner->at->parallels[scanner->awaits_join].join_ns = time_ns;
    scanner->awaits_join = MEDEA_NONE;
    scanner->fork_ns = MEDEA_NEVER;
    if (scanner->team_depth == 0)
        scanner->working = 1;
}

static void acquire(medea_scanner *scanner, const medea_event *event)
{
    medea_frame *frame = medea_scanner_top(scanner);
    const medea_role role = frame ? scanner->blocks->roles[frame->region] : (medea_role){0};
    const bool openmp = role.acquires ? role.openmp : scanner->team_depth > 0;
    const uint32_t call = medea_scanner_call(scanner, role.acquires, event->time_ns);
    medea_handoff *handoff = medea_scanner_add(scanner, handoffs, handoff_count);
    uint64_t *held = medea_map_insert(&scanner->held, event->lock, 0);
    if (!handoff || !held) {
        scanner->failed = true;
        return;
    }
    *handoff = (medea_handoff){.acquired_ns = event->time_ns,
                               .released_ns = MEDEA_NEVER,
                               .sequence = event->sequence,
                               .call = call,
                               .lock = event->lock,
                               .previous = MEDEA_NO_REF,
                               .kind = role.critical  ? MEDEA_LOCK_CRITICAL
                                       : role.ordered ? MEDEA_LOCK_ORDERED
                                       : openmp       ? MEDEA_LOCK_OPENMP
                                                      : MEDEA_LOCK_MUTEX};
    *held = (uint64_t)(handoff - scanner->at->handoffs);
    if (frame && role.acquires)
        frame->recorded = true;
    scanner->coverage[MEDEA_EVIDENCE_LOCKS].unknown += openmp && !role.acquires;
}

/* A nested lock is free after its last release, which its last acquisition gets. */
static void release(medea_scanner *scanner, const medea_event *event)
{
    const uint64_t *held = medea_map_find(&scanner->held, event->lock);
    if (held)
        scanner->at->handoffs[*held].released_ns = event->time_ns;
}

void medea_threads_take(medea_scanner *scanner, const medea_event *event)
{
    if (event->kind == MEDEA_EVENT_FORK)
        scanner->fork_ns = event->time_ns;
    else if (event->kind == MEDEA_EVENT_TEAM_BEGIN)
        begin_team(scanner, event);
    else if (event->kind == MEDEA_EVENT_TEAM_END)
        end_team(scanner, event->time_ns);
    else if (event->kind == MEDEA_EVENT_JOIN)
        join(scanner, event->time_ns);
    else if (event->kind == MEDEA_EVENT_LOCK_ACQUIRE)
        acquire(scanner, event);
    else if (event->kind == MEDEA_EVENT_LOCK_RELEASE)
        release(scanner, event);
}
