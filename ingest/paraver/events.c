/* Event and state records as visits and counters. A value other than 0 begins something, 0 ends it.
 * The numbers of the types are Extrae's; a program's own types lie below them. */
#include "ingest/field.h"
#include "ingest/mpi_calls.h"
#include "ingest/paraver/trace.h"

enum {
    FIRST_RESERVED = 30000000,
    TRACE_START = 40000002,
    TRACE_FLUSH = 40000003,
    IO_CALL = 40000004,
    TRACING = 40000012,
    TRACING_MODE = 40000018,
    MEMORY_CALL = 40000040,
    FIRST_COUNTER = 42000000,
    FIRST_ABSOLUTE_COUNTER = 43000000,
    LAST_COUNTER = 43999999,
    SHMEM_CALL = 52000000,
    USER_FUNCTION = 60000019,
    THREAD_FUNCTION = 60000020,
    TASK_FUNCTION = 60000023,
    PTHREAD_CALL = 61000000,
    LAST_RESERVED = 89999999,
    FARTHEST_LEAVE = 64 /* how far down the stack an end looks for its beginning */
};

uint64_t *medea_paraver_slot(paraver_trace *trace, medea_map *map, uint64_t key, uint64_t initial)
{
    uint64_t *slot = medea_map_insert(map, key, initial);
    if (slot)
        return slot;
    trace->run->pool.failed = true;
    trace->spare_slot = initial;
    return &trace->spare_slot;
}

static uint32_t lane_of(const paraver_trace *trace, const paraver_thread *thread)
{
    return (uint32_t)(thread - trace->threads);
}

static void flush(paraver_trace *trace, paraver_thread *thread)
{
    for (size_t i = 0; i < thread->pending_count; i++) {
        medea_event *event = &thread->pending[i];
        if (event->kind == MEDEA_EVENT_LOCK_ACQUIRE || event->kind == MEDEA_EVENT_LOCK_RELEASE)
            medea_paraver_number_lock(trace, thread, event);
        else if (event->kind == MEDEA_EVENT_ENTER && thread->notes.caller &&
                 i + 1 == thread->pending_count)
            event->site = medea_paraver_site(trace, &thread->notes);
        medea_timeline_add(&trace->timeline, lane_of(trace, thread), *event);
    }
    if (thread->notes.copied_bytes && thread->depth > 0)
        medea_timeline_add(&trace->timeline, lane_of(trace, thread),
                           (medea_event){.time_ns = thread->now_ns,
                                         .kind = MEDEA_EVENT_ACTIVITY,
                                         .communicator = MEDEA_NONE,
                                         .member_count = MEDEA_NONE,
                                         .bytes = thread->notes.copied_bytes,
                                         .request = MEDEA_NO_REQUEST});
    thread->pending_count = 0;
    thread->notes = (paraver_notes){0};
}

void medea_paraver_advance(paraver_trace *trace, paraver_thread *thread, int64_t time_ns)
{
    if (time_ns != thread->now_ns)
        flush(trace, thread);
    thread->now_ns = time_ns;
}

void medea_paraver_emit(paraver_trace *trace, paraver_thread *thread, medea_event event)
{
    event.time_ns = thread->now_ns;
    if (medea_reserve(thread->pending, thread->pending_capacity, thread->pending_count + 1))
        thread->pending[thread->pending_count++] = event;
    else
        trace->run->pool.failed = true;
}

void medea_paraver_enter(paraver_trace *trace, paraver_thread *thread, uint32_t type,
                         uint32_t region)
{
    if (!medea_reserve(thread->stack, thread->stack_capacity, thread->depth + 1)) {
        trace->run->pool.failed = true;
        return;
    }
    thread->stack[thread->depth++] = (paraver_frame){type, region, false};
    medea_paraver_emit(trace, thread, (medea_event){.kind = MEDEA_EVENT_ENTER, .region = region});
}

static void emit_leave(paraver_trace *trace, paraver_thread *thread, const paraver_frame *frame)
{
    medea_paraver_emit(trace, thread,
                       (medea_event){.kind = MEDEA_EVENT_LEAVE,
                                     .region = frame->region,
                                     .extra_visits = frame->is_resumed ? -1 : 0});
}

/* Types need not nest in each other. What began later and goes on is left, and resumed at once. */
void medea_paraver_leave(paraver_trace *trace, paraver_thread *thread, uint32_t type)
{
    size_t at = thread->depth;
    while (at > 0 && thread->stack[at - 1].type != type)
        at = thread->depth - at < FARTHEST_LEAVE ? at - 1 : 0;
    if (at == 0)
        return;
    for (size_t i = thread->depth; i >= at; i--)
        emit_leave(trace, thread, &thread->stack[i - 1]);
    for (thread->depth--; at <= thread->depth; at++) {
        const paraver_frame later = thread->stack[at];
        thread->stack[at - 1] = (paraver_frame){later.type, later.region, true};
        medea_paraver_emit(trace, thread,
                           (medea_event){.kind = MEDEA_EVENT_ENTER, .region = later.region});
    }
}

void medea_paraver_end_thread(paraver_trace *trace, paraver_thread *thread)
{
    if (thread->depth > 0)
        medea_paraver_advance(trace, thread, MEDEA_MAX(thread->now_ns, trace->last_ns));
    while (thread->depth > 0)
        emit_leave(trace, thread, &thread->stack[--thread->depth]);
    flush(trace, thread);
}

static medea_region traits_of(uint32_t type)
{
    switch (type) {
    case TRACE_START:
        return (medea_region){"Trace initialization", "measurement_system", "", NULL, 0};
    case TRACE_FLUSH:
        return (medea_region){"Flushing Traces", "measurement_system", "", NULL, 0};
    case PARAVER_APPLICATION:
        return (medea_region){.name = "Application"};
    case IO_CALL:
        return (medea_region){.paradigm = "io", .role = "file_io"};
    case SHMEM_CALL:
        return (medea_region){.paradigm = "shmem"};
    case PTHREAD_CALL:
        return (medea_region){.paradigm = "pthread"};
    default:
        return (medea_region){0};
    }
}

const char *medea_paraver_name(paraver_trace *trace, uint32_t type, int64_t value)
{
    const paraver_type *known = medea_paraver_type(trace, type);
    const char *label = medea_paraver_label(trace, type, value);
    if (label && known && medea_field_is(medea_field_of(label), "begin|start|enter"))
        return known->label;
    if (label)
        return medea_paraver_full_name(trace, label);
    if (known)
        return medea_pool_format(&trace->run->pool, "%s %lld", known->label, (long long)value);
    return medea_pool_format(&trace->run->pool, "event %u value %lld", type, (long long)value);
}

uint32_t medea_paraver_region(paraver_trace *trace, uint32_t type, int64_t value)
{
    uint64_t *region =
        medea_paraver_slot(trace, &trace->regions, medea_paraver_key(type, value), MEDEA_NONE);
    if (*region == MEDEA_NONE) {
        medea_region traits = traits_of(type);
        if (!traits.name)
            traits.name = medea_paraver_name(trace, type, value);
        *region = medea_mpi_add_region(trace->run, traits);
    }
    return (uint32_t)*region;
}

/* Functions call functions; of any other type, a new value ends the one before. */
static void visit(paraver_trace *trace, paraver_thread *thread, uint32_t type, int64_t value)
{
    if (value == 0 || (type != USER_FUNCTION && type != TASK_FUNCTION))
        medea_paraver_leave(trace, thread, type);
    if (value != 0)
        medea_paraver_enter(trace, thread, type, medea_paraver_region(trace, type, value));
    trace->has_regions |= type < PARAVER_APPLICATION || type > TRACE_FLUSH;
}

/* A hardware counter is labelled "NAME [description]" or "NAME (description)". */
static void count(paraver_trace *trace, const paraver_thread *thread, uint32_t type, int64_t value)
{
    uint64_t *metric = medea_paraver_slot(trace, &trace->metrics, type, MEDEA_NONE);
    if (*metric == MEDEA_NONE) {
        const paraver_type *known = medea_paraver_type(trace, type);
        const bool is_hardware = type >= FIRST_COUNTER && type <= LAST_COUNTER;
        medea_metric added = {known && *known->label ? known->label : NULL, "", MEDEA_METRIC_LEVEL};
        if (!added.name)
            added.name = medea_pool_format(&trace->run->pool, "event %u", type);
        else if (is_hardware && type < FIRST_ABSOLUTE_COUNTER)
            added.name = medea_pool_format(&trace->run->pool, "%.*s",
                                           (int)strcspn(added.name, " \t"), added.name);
        if (is_hardware)
            added.kind =
                type < FIRST_ABSOLUTE_COUNTER ? MEDEA_METRIC_INCREMENT : MEDEA_METRIC_TOTAL;
        *metric = medea_trace_add_counter(trace->run, added);
    }
    medea_timeline_add(&trace->timeline, lane_of(trace, thread),
                       (medea_event){.time_ns = thread->now_ns,
                                     .kind = MEDEA_EVENT_COUNTER,
                                     .metric = (uint32_t)*metric,
                                     .value = (double)value});
}

static void take_reserved(paraver_trace *trace, paraver_thread *thread, uint32_t type,
                          int64_t value)
{
    switch (type) {
    case PARAVER_CALLER:
        thread->notes.caller = (uint32_t)value;
        break;
    case PARAVER_CALLER_LINE:
        thread->notes.caller_line = (uint32_t)value;
        break;
    case TRACING:
        medea_paraver_emit(trace, thread,
                           (medea_event){.kind = value ? MEDEA_EVENT_RESUME : MEDEA_EVENT_PAUSE});
        break;
    case TRACING_MODE:
        if (value == 2)
            medea_run_repair(trace->run, "bursts", 1,
                             "line %zu: recorded in burst mode, which leaves out the MPI calls",
                             trace->input->line_number);
        break;
    case PARAVER_APPLICATION:
        trace->open_applications += (size_t)(value != 0) - (size_t)thread->is_running;
        thread->is_running = value != 0;
        if (!thread->is_stream)
            visit(trace, thread, type, value);
        break;
    case MEMORY_CALL:
    case USER_FUNCTION:
    case THREAD_FUNCTION:
    case TASK_FUNCTION:
        visit(trace, thread, type, value);
        break;
    default:
        if (traits_of(type).paradigm)
            visit(trace, thread, type, value);
    }
}

void medea_paraver_event(paraver_trace *trace, paraver_thread *thread, uint32_t type, int64_t value)
{
    if (type >= FIRST_COUNTER && type <= LAST_COUNTER) {
        count(trace, thread, type, value);
    } else if (type < FIRST_RESERVED || type > LAST_RESERVED) {
        const paraver_type *known = medea_paraver_type(trace, type);
        if (known && known->has_values)
            visit(trace, thread, type, value);
        else
            count(trace, thread, type, value);
    } else if (!medea_paraver_mpi(trace, thread, type, value) &&
               !medea_paraver_openmp(trace, thread, type, value) &&
               !medea_paraver_device(trace, thread, type, value)) {
        take_reserved(trace, thread, type, value);
    }
}

/* Paraver's own states, by number. */
static const struct {
    const char *name, *paradigm, *role;
} states[] = {{"Idle", "", "thread_wait"},
              {"Running", "", ""},
              {"Not created", "", ""},
              {"Waiting a message", "mpi", "point2point"},
              {"Blocking Send", "mpi", "point2point"},
              {"Synchronization", "mpi", "barrier"},
              {"Test/Probe", "mpi", "point2point"},
              {"Scheduling and Fork/Join", "", "thread_create"},
              {"Wait/WaitAll", "mpi", "point2point"},
              {"Blocked", "", "thread_wait"},
              {"Immediate Send", "mpi", "point2point"},
              {"Immediate Receive", "mpi", "point2point"},
              {"I/O", "io", "file_io"},
              {"Group Communication", "mpi", "coll_other"},
              {"Tracing Disabled", "measurement_system", ""},
              {"Others", "", ""},
              {"Send Receive", "mpi", "point2point"}};

static uint32_t add_state(paraver_trace *trace, int64_t state)
{
    medea_region region = {.name = medea_paraver_label(trace, PARAVER_STATES, state)};
    if (!region.name && state >= 0 && state < (int64_t)MEDEA_COUNT(states))
        region.name = states[state].name;
    if (!region.name)
        region.name = medea_pool_format(&trace->run->pool, "state %lld", (long long)state);
    if (medea_field_is(medea_field_of(region.name), "not created"))
        return MEDEA_NONE;
    for (size_t i = 0; i < MEDEA_COUNT(states); i++)
        if (medea_field_is(medea_field_of(region.name), states[i].name))
            region = (medea_region){region.name, states[i].paradigm, states[i].role, NULL, 0};
    return medea_mpi_add_region(trace->run, region);
}

uint32_t medea_paraver_state_region(paraver_trace *trace, int64_t state)
{
    uint64_t *region = medea_paraver_slot(trace, &trace->regions,
                                          medea_paraver_key(PARAVER_STATES, state), UINT64_MAX);
    if (*region == UINT64_MAX)
        *region = add_state(trace, state);
    return (uint32_t)*region;
}

/* Its region is named only if it is used, so the state's number travels in `bytes`. */
void medea_paraver_state(paraver_trace *trace, const paraver_thread *thread, int64_t begin_ns,
                         int64_t end_ns, int64_t state)
{
    if (trace->has_mpi || thread->is_stream || end_ns == begin_ns)
        return;
    medea_paraver_slot(trace, &trace->states, (uint64_t)state, 0);
    medea_event event = {.time_ns = begin_ns,
                         .kind = MEDEA_EVENT_ENTER,
                         .operation = PARAVER_FROM_STATE,
                         .bytes = (uint64_t)state};
    medea_timeline_add(&trace->timeline, lane_of(trace, thread), event);
    event.time_ns = end_ns;
    event.kind = MEDEA_EVENT_LEAVE;
    medea_timeline_add(&trace->timeline, lane_of(trace, thread), event);
}
