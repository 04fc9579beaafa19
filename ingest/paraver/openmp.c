/* Parallel regions, barriers and locks. The master records a region's opening and closing, and each
 * member the function that is its share. From the end of its share to the closing it is taken to be
 * in the implicit barrier, which has no record. */
#include "ingest/paraver/trace.h"
#include <stdlib.h>

enum {
    PARALLEL = 60000001,
    BARRIER = 60000005,
    NAMED_LOCK = 60000006,
    UNNAMED_LOCK = 60000007,
    JOIN = 60000016,
    FUNCTION = 60000018,
    TASK_WAIT = 60000022,
    LOCK_ADDRESS = 60000032
};
enum { JOIN_WAITS = 1, LOCKING = 3, UNLOCKING = 5, LOCKED = 6 };

static void enter(paraver_trace *trace, paraver_thread *thread, uint32_t type, const char *name,
                  const char *role)
{
    const medea_region region = {.name = name, .paradigm = "openmp", .role = role};
    medea_paraver_enter(trace, thread, type, medea_run_add_region(trace->run, &region));
    trace->has_regions = true;
}

static void emit(paraver_trace *trace, paraver_thread *thread, medea_event_kind kind, uint32_t id)
{
    medea_paraver_emit(trace, thread, (medea_event){.kind = (uint8_t)kind, .communicator = id});
}

static void leave_team(paraver_trace *trace, paraver_thread *thread)
{
    medea_paraver_leave(trace, thread, JOIN);
    medea_paraver_leave(trace, thread, PARALLEL);
    emit(trace, thread, MEDEA_EVENT_TEAM_END, thread->team);
    thread->team = MEDEA_NONE;
    thread->awaits_team = false;
}

/* The communicator of the threads that are in the process's open region. */
static uint32_t team_of(paraver_trace *trace, const paraver_process *process, uint32_t *members)
{
    size_t count = 0;
    uint64_t key = medea_mix(process->master + 1);
    members[count++] = process->master;
    for (uint32_t i = process->first_thread; i < process->first_thread + process->thread_count; i++)
        if (i != process->master && trace->threads[i].team == process->team)
            key = medea_mix(key + (members[count++] = i));
    uint64_t *index = medea_paraver_slot(trace, &trace->team_ids, key, MEDEA_NONE);
    if (*index == MEDEA_NONE)
        *index = medea_run_add_communicator(
            trace->run, &(medea_communicator){"team", MEDEA_COMMUNICATOR_TEAM, members, count, 0});
    return (uint32_t)*index;
}

void medea_paraver_join(paraver_trace *trace, paraver_process *process, int64_t time_ns)
{
    if (process->team == MEDEA_NONE)
        return;
    uint32_t *members = malloc(process->thread_count * sizeof *members);
    trace->run->pool.failed |= !members;
    trace->teams[process->team] = members ? team_of(trace, process, members) : MEDEA_NONE;
    free(members);
    for (uint32_t i = 0; i < process->thread_count; i++) {
        paraver_thread *thread = &trace->threads[process->first_thread + i];
        if (thread->awaits_team) {
            medea_paraver_advance(trace, thread, MEDEA_MAX(thread->now_ns, time_ns));
            leave_team(trace, thread);
        }
    }
    process->team = MEDEA_NONE;
}

/* Only a process's outermost region makes a team. */
static void take_parallel(paraver_trace *trace, paraver_thread *thread, int64_t value)
{
    paraver_process *process = &trace->processes[thread->process];
    if (value != 0 && process->team != MEDEA_NONE) {
        thread->inner_forks++;
    } else if (value == 0 && thread->inner_forks > 0) {
        thread->inner_forks--;
    } else if (value == 0 && process->team != MEDEA_NONE) {
        medea_paraver_join(trace, process, thread->now_ns);
        emit(trace, thread, MEDEA_EVENT_JOIN, 0);
    } else if (value != 0) {
        if (!medea_reserve(trace->teams, trace->team_capacity, trace->team_count + 1)) {
            trace->run->pool.failed = true;
            return;
        }
        process->team = (uint32_t)trace->team_count++;
        process->master = (uint32_t)(thread - trace->threads);
        emit(trace, thread, MEDEA_EVENT_FORK, process->thread_count);
    }
}

static void take_function(paraver_trace *trace, paraver_thread *thread, int64_t value)
{
    const uint32_t team = trace->processes[thread->process].team;
    if (value != 0) {
        if (thread->team == MEDEA_NONE && team != MEDEA_NONE) {
            emit(trace, thread, MEDEA_EVENT_TEAM_BEGIN, thread->team = team);
            enter(trace, thread, PARALLEL, "!$omp parallel", "parallel");
        } else if (thread->awaits_team) {
            medea_paraver_leave(trace, thread, JOIN);
            thread->awaits_team = false;
        }
        thread->function_depth++;
        trace->has_regions = true;
        medea_paraver_enter(trace, thread, FUNCTION, medea_paraver_region(trace, FUNCTION, value));
    } else if (thread->function_depth > 0) {
        medea_paraver_leave(trace, thread, FUNCTION);
        if (--thread->function_depth > 0 || thread->team == MEDEA_NONE)
            return;
        enter(trace, thread, JOIN, "!$omp implicit barrier", "implicit_barrier");
        thread->awaits_team = true;
        if (thread->team != team) /* the closing was stamped first */
            leave_team(trace, thread);
    }
}

static void take_lock(paraver_trace *trace, paraver_thread *thread, uint32_t type, int64_t value)
{
    if (value == LOCKED)
        emit(trace, thread, MEDEA_EVENT_LOCK_ACQUIRE, 0);
    medea_paraver_leave(trace, thread, type);
    if (value == LOCKING)
        enter(trace, thread, type, type == NAMED_LOCK ? "!$omp lock" : "!$omp critical",
              "critical");
    if (value == UNLOCKING) {
        enter(trace, thread, type, "!$omp unlock", "critical");
        emit(trace, thread, MEDEA_EVENT_LOCK_RELEASE, 0);
    }
}

/* A release does not name its lock: it is that of the thread's latest acquisition still held. */
void medea_paraver_number_lock(paraver_trace *trace, paraver_thread *thread, medea_event *event)
{
    if (event->kind == MEDEA_EVENT_LOCK_RELEASE) {
        const size_t top = thread->lock_count > 0 ? --thread->lock_count : 0;
        event->lock = thread->locks[top % MEDEA_COUNT(thread->locks)];
    } else {
        event->lock = (uint32_t)*medea_paraver_slot(
            trace, &trace->lock_ids, thread->notes.lock_address, trace->lock_ids.count);
        thread->locks[thread->lock_count++ % MEDEA_COUNT(thread->locks)] = event->lock;
    }
    uint64_t *count = medea_paraver_slot(trace, &trace->lock_counts,
                                         medea_pair_key(thread->process, event->lock), 0);
    *count += event->kind == MEDEA_EVENT_LOCK_ACQUIRE;
    event->sequence = *count;
}

bool medea_paraver_openmp(paraver_trace *trace, paraver_thread *thread, uint32_t type,
                          int64_t value)
{
    if (type == PARALLEL) {
        take_parallel(trace, thread, value);
    } else if (type == FUNCTION) {
        take_function(trace, thread, value);
    } else if (type == NAMED_LOCK || type == UNNAMED_LOCK) {
        take_lock(trace, thread, type, value);
    } else if (type == LOCK_ADDRESS) {
        thread->notes.lock_address |= (uint64_t)value;
    } else if (type != BARRIER && type != JOIN && type != TASK_WAIT) {
        return false;
    } else if (value == 0) {
        medea_paraver_leave(trace, thread, BARRIER);
    } else if (type == JOIN && value == JOIN_WAITS) {
        enter(trace, thread, BARRIER, "!$omp implicit barrier", "implicit_barrier");
    } else if (type != JOIN) {
        enter(trace, thread, BARRIER, type == BARRIER ? "!$omp barrier" : "!$omp taskwait",
              type == BARRIER ? "barrier" : "task_wait");
    }
    return true;
}
