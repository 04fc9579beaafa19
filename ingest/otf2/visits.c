/* Records that open and close visits: enter and leave, teams and their tasks, calling contexts. */
#include "base/task_clauses.h"
#include "ingest/otf2/stream.h"
#include <stdlib.h>
#include <string.h>

static uint32_t region_of(const otf2_stream *stream, uint32_t id)
{
    if (id < stream->archive->small_region_count)
        return stream->archive->regions[id];
    return medea_otf2_index(stream, OTF2_DEFINES_REGION, id);
}

static bool push(otf2_stack *stack, otf2_frame frame)
{
    if (!medea_reserve(stack->frames, stack->capacity, stack->count + 1))
        return false;
    stack->frames[stack->count++] = frame;
    return true;
}

static void add_enter(otf2_stream *stream, uint64_t tick, otf2_frame frame)
{
    medea_event *event = medea_otf2_add(stream, tick, MEDEA_EVENT_ENTER);
    event->region = frame.region;
    event->site = frame.site;
    event->sequence = frame.context;
    if (stream->coming_count)
        medea_otf2_pass_levels(stream);
}

static void add_leave(otf2_stream *stream, uint64_t tick, uint32_t region, int64_t extra_visits)
{
    medea_event *event = medea_otf2_add(stream, tick, MEDEA_EVENT_LEAVE);
    event->region = region;
    event->extra_visits = extra_visits;
    if (stream->coming_count)
        medea_otf2_pass_levels(stream);
}

typedef struct {
    uint32_t source_line, caller;
    uint64_t visits, iteration;
} known_attributes;

static known_attributes read_attributes(const otf2_archive *archive, const OTF2_AttributeList *list,
                                        uint32_t count)
{
    known_attributes known = {MEDEA_NONE, MEDEA_NONE, 1, UINT64_MAX};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id;
        OTF2_Type type;
        OTF2_AttributeValue value;
        if (OTF2_AttributeList_GetAttributeByIndex(list, i, &id, &type, &value) != OTF2_SUCCESS)
            break;
        if (id == archive->source_attribute && type == OTF2_TYPE_SOURCE_CODE_LOCATION)
            known.source_line = value.sourceCodeLocationRef;
        else if (id == archive->caller_attribute && type == OTF2_TYPE_STRING)
            known.caller = value.stringRef;
        else if (id == archive->visits_attribute && type == OTF2_TYPE_UINT64 && value.int64 > 0)
            known.visits = value.uint64;
        else if (id == archive->iteration_attribute && type == OTF2_TYPE_UINT64)
            known.iteration = value.uint64;
    }
    return known;
}

static inline OTF2_CallbackCode enter(otf2_stream *stream, uint64_t tick,
                                      const OTF2_AttributeList *attributes, otf2_frame frame)
{
    if (frame.region == MEDEA_NONE)
        return medea_otf2_undefined(stream);
    const uint32_t count = OTF2_AttributeList_GetNumberOfElements(attributes);
    uint64_t iteration = UINT64_MAX;
    if (count > 0) {
        const known_attributes known = read_attributes(stream->archive, attributes, count);
        if (known.source_line != MEDEA_NONE || known.caller != MEDEA_NONE)
            frame.site = medea_otf2_site(stream, known.source_line, known.caller);
        iteration = known.iteration;
    }
    add_enter(stream, tick, frame);
    if (iteration != UINT64_MAX)
        medea_otf2_add(stream, tick, MEDEA_EVENT_ITERATION)->sequence = iteration;
    if (stream->task && !push(&stream->task->open, frame))
        return medea_otf2_no_memory(stream);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_enter(OTF2_RECORD, uint32_t id)
{
    return enter(data, tick, attributes, (otf2_frame){.region = region_of(data, id)});
}

static OTF2_CallbackCode on_leave(OTF2_RECORD, uint32_t id)
{
    otf2_stream *stream = data;
    const uint32_t region = region_of(stream, id);
    if (region == MEDEA_NONE)
        return medea_otf2_undefined(stream);
    int64_t extra_visits = 0;
    if (stream->archive->visits_attribute != MEDEA_NONE) {
        const uint32_t count = OTF2_AttributeList_GetNumberOfElements(attributes);
        extra_visits = (int64_t)read_attributes(stream->archive, attributes, count).visits - 1;
        if (count > 0)
            medea_otf2_add_outcome(stream, tick, attributes);
    }
    if (stream->task && stream->task->open.count > 0)
        extra_visits -= stream->task->open.frames[--stream->task->open.count].resumed;
    add_leave(stream, tick, region, extra_visits);
    return OTF2_CALLBACK_SUCCESS;
}

static void destroy_task(otf2_task *task)
{
    if (task)
        free(task->open.frames);
    free(task);
}

static otf2_task *task_at(uint64_t address)
{
    return (otf2_task *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Leaves the running task's regions, and keeps them for when it goes on. */
static bool suspend_task(otf2_stream *stream, uint64_t tick)
{
    otf2_task *task = stream->task;
    stream->task = NULL;
    if (!task || task->open.count == 0) {
        destroy_task(task);
        return true;
    }
    for (size_t i = task->open.count; i-- > 0;) {
        otf2_frame *frame = &task->open.frames[i];
        add_leave(stream, tick, frame->region, frame->resumed ? -1 : 0);
        frame->resumed = true;
    }
    uint64_t *place = medea_map_insert(&stream->suspended, task->key, 0);
    destroy_task(place ? task_at(*place) : task);
    if (place)
        *place = (uintptr_t)task;
    return place != NULL;
}

static bool resume_task(otf2_stream *stream, uint64_t tick, uint64_t key)
{
    const uint64_t *place = medea_map_find(&stream->suspended, key);
    otf2_task *task = place ? task_at(*place) : calloc(1, sizeof *task);
    if (!task)
        return false;
    if (place)
        medea_map_remove(&stream->suspended, key);
    task->key = key;
    for (size_t i = 0; i < task->open.count; i++)
        add_enter(stream, tick, task->open.frames[i]);
    stream->task = task;
    return true;
}

static OTF2_CallbackCode add_task_event(otf2_stream *stream, uint64_t tick, medea_event_kind kind,
                                        uint32_t team, uint64_t task)
{
    medea_event *event = medea_otf2_add(stream, tick, kind);
    event->communicator = medea_otf2_index(stream, OTF2_DEFINES_COMMUNICATOR, team);
    event->task = task;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode switch_task(otf2_stream *stream, uint64_t tick, uint32_t team,
                                     uint64_t task)
{
    if (!suspend_task(stream, tick))
        return medea_otf2_no_memory(stream);
    add_task_event(stream, tick, MEDEA_EVENT_TASK_SWITCH, team, task);
    if (task != 0 && !resume_task(stream, tick, task ^ medea_mix(team)))
        return medea_otf2_no_memory(stream);
    return OTF2_CALLBACK_SUCCESS;
}

/* Generation 0 is a thread's implicit task. */
static uint64_t task_id(uint32_t creator, uint32_t generation)
{
    return generation ? medea_pair_key(creator, generation) : 0;
}

static OTF2_CallbackCode on_task_create(OTF2_RECORD, uint32_t team, uint32_t creator,
                                        uint32_t generation)
{
    return add_task_event(data, tick, MEDEA_EVENT_TASK_CREATE, team, task_id(creator, generation));
}

static OTF2_CallbackCode on_task_switch(OTF2_RECORD, uint32_t team, uint32_t creator,
                                        uint32_t generation)
{
    return switch_task(data, tick, team, task_id(creator, generation));
}

static OTF2_CallbackCode on_task_end(OTF2_RECORD, uint32_t team, uint32_t creator,
                                     uint32_t generation)
{
    return add_task_event(data, tick, MEDEA_EVENT_TASK_END, team, task_id(creator, generation));
}

/* OTF2 has no records for `depend` clauses. `medea record` writes them as parameters. */
static OTF2_CallbackCode on_parameter(OTF2_RECORD, uint32_t id, uint64_t value)
{
    static const struct {
        const char *name;
        medea_event_kind kind;
        uint32_t tag;
    } clauses[] = {{"depend(in)", MEDEA_EVENT_TASK_DEPEND, MEDEA_TASK_READS},
                   {"depend(out)", MEDEA_EVENT_TASK_DEPEND, MEDEA_TASK_WRITES},
                   {"detach", MEDEA_EVENT_TASK_DEPEND, MEDEA_TASK_DETACHES},
                   {"omp_fulfill_event", MEDEA_EVENT_TASK_DEPEND, MEDEA_TASK_FULFILS},
                   {"depend(sink)", MEDEA_EVENT_DOACROSS, MEDEA_DOACROSS_WAITED},
                   {"depend(source)", MEDEA_EVENT_DOACROSS, MEDEA_DOACROSS_POST}};
    otf2_stream *stream = data;
    const otf2_definition *parameter = medea_otf2_find(stream->archive, OTF2_DEFINES_PARAMETER, id);
    const char *name = parameter ? medea_otf2_string(stream->archive, parameter->name) : "";
    for (size_t i = 0; i < MEDEA_COUNT(clauses); i++)
        if (strcmp(name, clauses[i].name) == 0) {
            medea_event *event = medea_otf2_add(stream, tick, clauses[i].kind);
            event->tag = clauses[i].tag;
            event->sequence = value;
        }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_old_task_create(OTF2_RECORD, uint64_t task)
{
    return add_task_event(data, tick, MEDEA_EVENT_TASK_CREATE, OTF2_UNDEFINED_COMM, task);
}

static OTF2_CallbackCode on_old_task_switch(OTF2_RECORD, uint64_t task)
{
    return switch_task(data, tick, OTF2_UNDEFINED_COMM, task);
}

static OTF2_CallbackCode on_old_task_end(OTF2_RECORD, uint64_t task)
{
    return add_task_event(data, tick, MEDEA_EVENT_TASK_END, OTF2_UNDEFINED_COMM, task);
}

static OTF2_CallbackCode add_team_event(otf2_stream *stream, uint64_t tick, medea_event_kind kind,
                                        uint32_t id)
{
    const uint32_t team = medea_otf2_index(stream, OTF2_DEFINES_COMMUNICATOR, id);
    if (team == MEDEA_NONE)
        return medea_otf2_undefined(stream);
    medea_otf2_add(stream, tick, kind)->communicator = team;
    return OTF2_CALLBACK_SUCCESS;
}

/* A task that starts a team keeps its regions open around it, like an implicit one. */
static OTF2_CallbackCode on_team_begin(OTF2_RECORD, uint32_t team)
{
    otf2_stream *stream = data;
    if (stream->task) {
        stream->task->outer = stream->outer;
        stream->task->team_depth = stream->team_depth;
        stream->outer = stream->task;
        stream->task = NULL;
    }
    stream->team_depth++;
    return add_team_event(stream, tick, MEDEA_EVENT_TEAM_BEGIN, team);
}

static OTF2_CallbackCode on_team_end(OTF2_RECORD, uint32_t team)
{
    otf2_stream *stream = data;
    destroy_task(stream->task);
    stream->task = NULL;
    stream->team_depth -= stream->team_depth > 0;
    if (stream->outer && stream->outer->team_depth == stream->team_depth) {
        stream->task = stream->outer;
        stream->outer = stream->outer->outer;
    }
    return add_team_event(stream, tick, MEDEA_EVENT_TEAM_END, team);
}

static OTF2_CallbackCode on_context_enter(OTF2_RECORD, uint32_t id, UNUSED uint32_t distance)
{
    otf2_stream *stream = data;
    const otf2_definition *found = medea_otf2_find(stream->archive, OTF2_DEFINES_CONTEXT, id);
    if (!found || found->index == MEDEA_NONE)
        return medea_otf2_undefined(stream);
    return enter(stream, tick, attributes,
                 (otf2_frame){.region = region_of(stream, found->context.region),
                              .context = (uint64_t)found->index + 1});
}

static OTF2_CallbackCode on_context_leave(OTF2_RECORD, uint32_t id)
{
    otf2_stream *stream = data;
    const otf2_definition *found = medea_otf2_find(stream->archive, OTF2_DEFINES_CONTEXT, id);
    if (!found || found->index == MEDEA_NONE)
        return medea_otf2_undefined(stream);
    return on_leave(location, tick, position, data, attributes, found->context.region);
}

void medea_otf2_end_visits(otf2_stream *stream)
{
    for (size_t i = 0; i < stream->suspended.capacity; i++)
        if (stream->suspended.slots[i].used)
            destroy_task(task_at(stream->suspended.slots[i].value));
    medea_map_release(&stream->suspended);
    destroy_task(stream->task);
    while (stream->outer) {
        otf2_task *task = stream->outer;
        stream->outer = task->outer;
        destroy_task(task);
    }
    stream->task = NULL;
    stream->team_depth = 0;
}

void medea_otf2_watch_visits(OTF2_EvtReaderCallbacks *all)
{
    OTF2_EvtReaderCallbacks_SetEnterCallback(all, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(all, on_leave);
    OTF2_EvtReaderCallbacks_SetThreadTeamBeginCallback(all, on_team_begin);
    OTF2_EvtReaderCallbacks_SetThreadTeamEndCallback(all, on_team_end);
    OTF2_EvtReaderCallbacks_SetThreadTaskCreateCallback(all, on_task_create);
    OTF2_EvtReaderCallbacks_SetThreadTaskSwitchCallback(all, on_task_switch);
    OTF2_EvtReaderCallbacks_SetThreadTaskCompleteCallback(all, on_task_end);
    OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(all, on_parameter);
    OTF2_EvtReaderCallbacks_SetOmpTaskCreateCallback(all, on_old_task_create);
    OTF2_EvtReaderCallbacks_SetOmpTaskSwitchCallback(all, on_old_task_switch);
    OTF2_EvtReaderCallbacks_SetOmpTaskCompleteCallback(all, on_old_task_end);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(all, on_context_enter);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(all, on_context_leave);
}
