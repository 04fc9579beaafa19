#include "record/archive/events.h"
#include "record/archive/mpi_records.h"
#include "record/archive/visits.h"
#include "record/logs/clocks.h"
#include <stdlib.h>

enum { MAX_TEAM_SIZE = 1 << 20 };

typedef enum { REGION, FORK, TEAM } scope_kind;

/* What the thread is inside of. */
typedef struct {
    scope_kind kind;
    uint32_t reference;
    OTF2_CommRef outer_team;
    uint64_t outer_limit_ns;
} scope;

typedef struct {
    OTF2_EvtWriter *writer;
    OTF2_AttributeList *attributes;
    const medea_recorded_process *process;
    const medea_recorded_thread *thread;
    const medea_survey *survey;
    medea_definitions *definitions;
    medea_topology *topology;
    scope *scopes;
    size_t depth, capacity;
    OTF2_CommRef team;
    uint64_t time_ns;
    /* libomp tells a worker that its team has ended only when it starts the next. So nothing in a
     * team may be later than the primary thread's end of it. */
    uint64_t limit_ns;
    medea_map held_locks;
    medea_mpi_records mpi;
    medea_visit_writer visits;
} translation;

static uint32_t high(uint64_t pair)
{
    return (uint32_t)(pair >> 32);
}

static uint32_t low(uint64_t pair)
{
    return (uint32_t)pair;
}

static void advance(translation *state, uint64_t time_ns)
{
    if (time_ns > state->limit_ns)
        time_ns = state->limit_ns;
    if (time_ns > state->time_ns)
        state->time_ns = time_ns;
}

static void open_scope(translation *state, scope_kind kind, uint32_t reference)
{
    if (state->depth == state->capacity)
        MEDEA_APPEND(state->scopes, state->capacity)->kind = REGION;
    state->scopes[state->depth++] = (scope){kind, reference, state->team, state->limit_ns};
}

static void close_scope(translation *state)
{
    const scope *closed = &state->scopes[--state->depth];
    if (closed->kind == REGION)
        medea_visits_leave(&state->visits, state->attributes);
    else if (closed->kind == FORK)
        OTF2_EvtWriter_ThreadJoin(state->writer, NULL, state->time_ns, OTF2_PARADIGM_OPENMP);
    else
        OTF2_EvtWriter_ThreadTeamEnd(state->writer, NULL, state->time_ns, closed->reference);
    state->team = closed->outer_team;
    state->limit_ns = closed->outer_limit_ns;
}

static void close_innermost(translation *state, scope_kind kind)
{
    size_t found = state->depth;
    while (found > 0 && state->scopes[found - 1].kind != kind)
        found--;
    while (found > 0 && state->depth >= found)
        close_scope(state);
}

/* The main thread's outermost region is the program, which has no event. */
static void unwind(translation *state, uint64_t still_open)
{
    size_t open = 0;
    for (size_t i = state->thread == state->process->threads; i < state->depth; i++)
        open += state->scopes[i].kind == REGION;
    for (; open > still_open; open--)
        close_innermost(state, REGION);
}

static void enter(translation *state, const medea_raw_event *event)
{
    medea_visits_enter(&state->visits, state->attributes, event);
    open_scope(state, REGION, 0);
}

/* The sites of a run took turns; here they follow one another, each with its own total. */
static void write_polls(translation *state, const medea_raw_event *event)
{
    enter(state, event);
    advance(state, state->time_ns +
                       medea_clocks_convert(state->process, event->ticks + event->words[2]) -
                       medea_clocks_convert(state->process, event->ticks));
    medea_mpi_records_write(&state->mpi, event, state->time_ns);
    if (event->words[3] > 1)
        OTF2_AttributeList_AddUint64(state->attributes, MEDEA_ATTRIBUTE_VISITS, event->words[3]);
    close_scope(state);
}

static void write_counter(translation *state, const uint64_t *words)
{
    const OTF2_Type type = OTF2_TYPE_DOUBLE;
    const OTF2_MetricValue value = {.unsigned_int = words[1]};
    OTF2_EvtWriter_Metric(state->writer, NULL, state->time_ns,
                          medea_define_counter(state->definitions, words[0]), 1, &type, &value);
}

static void begin_team(translation *state, uint64_t number, uint64_t index)
{
    if (number >= state->survey->fork_count || index >= MAX_TEAM_SIZE)
        return;
    const medea_fork *fork = &state->survey->forks[number];
    uint64_t key = medea_hash_number(fork->members, state->process->threads[0].location);
    OTF2_CommRef team = medea_topology_join_team(state->topology, key, index, state->thread);
    OTF2_EvtWriter_ThreadTeamBegin(state->writer, NULL, state->time_ns, team);
    open_scope(state, TEAM, team);
    state->team = team;
    if (fork->end_ticks)
        state->limit_ns = medea_clocks_convert(state->process, fork->end_ticks);
}

static void write_lock_event(translation *state, const medea_raw_event *event)
{
    const medea_map_entry *known = medea_map_find(&state->survey->locks, event->words[0]);
    medea_map_entry *held = medea_map_find(&state->held_locks, event->words[0]);
    if (!known)
        return;
    const medea_lock *lock = known->pointer;
    if (event->kind == MEDEA_RAW_ACQUIRE) {
        size_t order = medea_lock_order(lock, event->ticks) + 1;
        medea_entry(&state->held_locks, event->words[0])->number = order;
        OTF2_EvtWriter_ThreadAcquireLock(state->writer, NULL, state->time_ns, OTF2_PARADIGM_OPENMP,
                                         lock->id, (uint32_t)order);
    } else if (held) {
        OTF2_EvtWriter_ThreadReleaseLock(state->writer, NULL, state->time_ns, OTF2_PARADIGM_OPENMP,
                                         lock->id, (uint32_t)held->number);
        medea_map_remove(&state->held_locks, held);
    }
}

/* The runtime reports a release after the fact, when the next thread may have the lock already.
 * Such a release is moved back to that acquisition. */
static uint64_t time_of(const translation *state, const medea_raw_event *event)
{
    uint64_t ticks = event->ticks;
    const medea_map_entry *held = event->kind == MEDEA_RAW_RELEASING
                                      ? medea_map_find(&state->held_locks, event->words[0])
                                      : NULL;
    const medea_map_entry *known = held ? medea_map_find(&state->survey->locks, held->key) : NULL;
    if (known) {
        const medea_lock *lock = known->pointer;
        if (held->number < lock->count && lock->acquired_ticks[held->number] < ticks)
            ticks = lock->acquired_ticks[held->number];
    }
    return medea_clocks_convert(state->process, ticks);
}

static void write_task_event(translation *state, medea_raw_kind kind, uint64_t task)
{
    if (state->team == OTF2_UNDEFINED_COMM)
        return;
    (kind == MEDEA_RAW_TASK_CREATE   ? OTF2_EvtWriter_ThreadTaskCreate
     : kind == MEDEA_RAW_TASK_SWITCH ? OTF2_EvtWriter_ThreadTaskSwitch
                                     : OTF2_EvtWriter_ThreadTaskComplete)(
        state->writer, NULL, state->time_ns, state->team, high(task), low(task));
}

static void write_dependence(translation *state, medea_dependence kind, uint64_t what)
{
    OTF2_EvtWriter_ParameterUnsignedInt(state->writer, NULL, state->time_ns,
                                        medea_define_dependence(state->definitions, kind), what);
}

static void translate(translation *state, const medea_raw_event *event)
{
    OTF2_EvtWriter *writer = state->writer;
    const uint64_t *words = event->words, time = state->time_ns;
    switch (event->kind) {
    case MEDEA_RAW_ENTER_FUNCTION:
    case MEDEA_RAW_ENTER_MPI:
    case MEDEA_RAW_ENTER_OPENMP:
    case MEDEA_RAW_ENTER_NAMED:
    case MEDEA_RAW_ENTER_ITERATION:
    case MEDEA_RAW_ENTER_PROBE:
        enter(state, event);
        break;
    case MEDEA_RAW_LEAVE:
        close_innermost(state, REGION);
        break;
    case MEDEA_RAW_UNWIND:
        unwind(state, words[0]);
        break;
    case MEDEA_RAW_POLLS:
        write_polls(state, event);
        break;
    case MEDEA_RAW_COUNTER:
        write_counter(state, words);
        break;
    case MEDEA_RAW_SWITCH:
        OTF2_EvtWriter_MeasurementOnOff(writer, NULL, time,
                                        words[0] ? OTF2_MEASUREMENT_ON : OTF2_MEASUREMENT_OFF);
        break;
    case MEDEA_RAW_FORK:
        OTF2_EvtWriter_ThreadFork(writer, NULL, time, OTF2_PARADIGM_OPENMP, low(words[0]));
        open_scope(state, FORK, 0);
        break;
    case MEDEA_RAW_JOIN:
        close_innermost(state, FORK);
        break;
    case MEDEA_RAW_TEAM_BEGIN:
        begin_team(state, words[0], words[1]);
        break;
    case MEDEA_RAW_TEAM_END:
        close_innermost(state, TEAM);
        break;
    case MEDEA_RAW_RELEASING:
        break;
    case MEDEA_RAW_ACQUIRE:
    case MEDEA_RAW_RELEASE:
        write_lock_event(state, event);
        break;
    case MEDEA_RAW_TASK_CREATE:
    case MEDEA_RAW_TASK_SWITCH:
    case MEDEA_RAW_TASK_COMPLETE:
        write_task_event(state, event->kind, words[0]);
        break;
    case MEDEA_RAW_TASK_DEPEND:
        write_dependence(state, (medea_dependence)(words[1] % MEDEA_DEPEND_SOURCE), words[0]);
        break;
    case MEDEA_RAW_DOACROSS_POST:
        write_dependence(state, MEDEA_DEPEND_SOURCE, words[0]);
        break;
    case MEDEA_RAW_DOACROSS_WAIT:
        write_dependence(state, MEDEA_DEPEND_SINK, words[0]);
        break;
    default:
        medea_mpi_records_write(&state->mpi, event, time);
        break;
    }
}

/* When the thread's open regions end. A log that stopped says nothing of the time after. */
static uint64_t closing_time(const translation *state, bool is_damaged)
{
    if (is_damaged || state->process->stop_errno || state->thread->header.thread_ended)
        return state->time_ns;
    return state->process->end_ns;
}

bool medea_events_write(OTF2_EvtWriter *writer, const medea_recorded_thread *thread,
                        const medea_survey *survey, medea_definitions *definitions,
                        medea_topology *topology)
{
    translation state = {.writer = writer,
                         .attributes = OTF2_AttributeList_New(),
                         .process = definitions->process,
                         .thread = thread,
                         .survey = survey,
                         .definitions = definitions,
                         .topology = topology,
                         .team = OTF2_UNDEFINED_COMM,
                         .limit_ns = definitions->recording->end_ns};
    state.mpi = (medea_mpi_records){
        .writer = writer, .leave_attributes = state.attributes, .topology = topology};
    state.visits = (medea_visit_writer){writer, definitions,    topology,
                                        thread, &state.time_ns, .limit_ns = &state.limit_ns};
    medea_visits_begin(&state.visits);
    if (thread == state.process->threads && !state.process->is_missing) {
        advance(&state, medea_clocks_convert(state.process, 0));
        medea_visits_enter_program(&state.visits);
        open_scope(&state, REGION, 0);
    }
    medea_log_reader reader;
    medea_log_reader_open(&reader, thread->path, &thread->header);
    for (medea_raw_event event; medea_log_read_event(&reader, &event);) {
        const uint64_t time_ns = time_of(&state, &event);
        medea_visits_catch_up(&state.visits, event.ticks, time_ns);
        advance(&state, time_ns);
        translate(&state, &event);
    }
    medea_log_reader_close(&reader);
    if (!reader.is_damaged)
        medea_visits_catch_up(&state.visits, UINT64_MAX, 0);
    for (uint64_t end_ns = closing_time(&state, reader.is_damaged); state.depth > 0;) {
        advance(&state, end_ns);
        close_scope(&state);
    }
    medea_visits_end(&state.visits);
    medea_map_clear(&state.held_locks);
    medea_mpi_records_release(&state.mpi);
    free(state.scopes);
    OTF2_AttributeList_Delete(state.attributes);
    return !reader.is_damaged;
}
