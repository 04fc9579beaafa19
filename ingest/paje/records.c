/* What each kind of record does. A lack of memory is noted in the run's pool. */
#include "base/number.h"
#include "base/text.h"
#include "ingest/field.h"
#include "ingest/paje/trace.h"
#include "ingest/trace.h"
#include <string.h>

static uint32_t no_memory(paje_trace *trace)
{
    trace->run->pool.failed = true;
    return MEDEA_NONE;
}

static uint32_t word_id(paje_trace *trace, const char *text)
{
    const uint32_t id = medea_names_add(&trace->words, text, strlen(text));
    return id == MEDEA_NONE ? no_memory(trace) : id;
}

static const char *word_text(const paje_trace *trace, uint32_t id)
{
    return id < trace->words.count ? trace->words.strings[id] : "";
}

static uint32_t look_up(const medea_map *map, uint64_t key, uint32_t otherwise)
{
    const uint64_t *found = medea_map_find(map, key);
    return found ? (uint32_t)*found : otherwise;
}

/* Records may call a thing by its alias or its name; an alias wins over another's name. */
static void name_thing(paje_trace *trace, medea_map *map, uint32_t scope, const paje_record *record,
                       uint32_t thing)
{
    const char *name = record->fields[PAJE_NAME];
    const char *alias = *record->fields[PAJE_ALIAS] ? record->fields[PAJE_ALIAS] : name;
    uint64_t *place = NULL;
    if (medea_map_insert(map, medea_pair_key(scope, word_id(trace, name)), thing))
        place = medea_map_insert(map, medea_pair_key(scope, word_id(trace, alias)), thing);
    if (place)
        *place = thing;
    else
        no_memory(trace);
}

/* The word of the type's name. */
static uint32_t type_of(paje_trace *trace, const paje_record *record)
{
    const uint32_t word = word_id(trace, record->fields[PAJE_TYPE]);
    return look_up(&trace->type_names, word, word);
}

static uint32_t find_container(paje_trace *trace, const char *name)
{
    const uint32_t container = look_up(&trace->container_ids, word_id(trace, name), MEDEA_NONE);
    if (container == MEDEA_NONE)
        medea_run_repair(trace->run, "undefined_reference", 1,
                         "line %zu: dropped a record of the container '%.60s', which was never "
                         "created",
                         trace->input->line_number, name);
    return container;
}

static uint32_t add_lane(paje_trace *trace, uint32_t container)
{
    if (!medea_reserve(trace->lanes, trace->lane_capacity, trace->lane_count + 1))
        return no_memory(trace);
    trace->lanes[trace->lane_count] = (paje_lane){.container = container};
    return (uint32_t)trace->lane_count++;
}

static uint32_t first_lane(paje_trace *trace, uint32_t container)
{
    if (container == MEDEA_NONE)
        return MEDEA_NONE;
    if (trace->containers[container].lane == MEDEA_NONE)
        trace->containers[container].lane = add_lane(trace, container);
    return trace->containers[container].lane;
}

static void end_lingering(paje_trace *trace, uint32_t index)
{
    paje_lane *lane = &trace->lanes[index];
    if (lane->lingers) {
        lane->lingers = false;
        medea_paje_leave(trace, index, lane->depth - 1, lane->popped_ns);
    }
}

/* States of different types overlap freely, so each type has a lane of its own. */
static uint32_t state_lane(paje_trace *trace, const paje_record *record, uint32_t type)
{
    const uint32_t container = find_container(trace, record->fields[PAJE_CONTAINER]);
    const uint64_t key = medea_pair_key(container, type);
    uint32_t lane = look_up(&trace->state_lanes, key, MEDEA_NONE);
    if (lane != MEDEA_NONE)
        end_lingering(trace, lane);
    if (lane != MEDEA_NONE)
        return lane;
    lane = first_lane(trace, container);
    if (lane != MEDEA_NONE && trace->lanes[lane].state_type)
        lane = add_lane(trace, container);
    if (lane == MEDEA_NONE)
        return lane;
    trace->lanes[lane].state_type = word_text(trace, type);
    return medea_map_insert(&trace->state_lanes, key, lane) ? lane : no_memory(trace);
}

static uint32_t state_region(paje_trace *trace, const paje_record *record, uint32_t type)
{
    uint32_t word = word_id(trace, record->fields[PAJE_VALUE]);
    word = look_up(&trace->values, medea_pair_key(type, word), word);
    uint32_t region = look_up(&trace->word_regions, word, MEDEA_NONE);
    if (region != MEDEA_NONE)
        return region;
    const char *name = word_text(trace, word);
    name += medea_starts_with(name, "PMPI_");
    const bool is_idle = medea_field_is(medea_field_of(name), "idle|waiting|sleeping|blocked");
    region = medea_mpi_add_region(trace->run, (medea_region){.name = *name ? name : "(unnamed)",
                                                             .role = is_idle ? "thread_wait" : ""});
    if (region == MEDEA_NONE || !medea_map_insert(&trace->word_regions, word, region) ||
        !medea_reserve(trace->regions, trace->region_capacity, trace->run->region_count))
        return no_memory(trace);
    trace->regions[region] =
        (paje_region){medea_mpi_call_named(name), strcmp(name, "MPI_Irecv") == 0,
                      medea_starts_with(name, "MPI_Wait") || medea_starts_with(name, "MPI_Test"),
                      strcasestr(name, "sendrecv") != NULL};
    return region;
}

void medea_paje_leave(paje_trace *trace, uint32_t index, size_t depth, int64_t time_ns)
{
    end_lingering(trace, index);
    paje_lane *lane = &trace->lanes[index];
    while (lane->depth > depth) {
        const uint32_t region = lane->stack[--lane->depth];
        const medea_mpi_call call = trace->regions[region].call;
        /* A state's size counts elements of an unknown type, not bytes. */
        const uint64_t bytes = call.operation == MEDEA_OPERATION_BARRIER ? 0 : MEDEA_UNKNOWN_BYTES;
        if (call.is_collective) {
            lane->collectives = medea_mix(lane->collectives + call.operation);
            medea_timeline_add(&trace->timeline, index,
                               (medea_event){.time_ns = time_ns,
                                             .kind = MEDEA_EVENT_COLLECTIVE,
                                             .operation = (uint8_t)call.operation,
                                             .peer = MEDEA_NONE,
                                             .bytes = bytes,
                                             .bytes_received = bytes,
                                             .request = MEDEA_NO_REQUEST});
        }
        medea_timeline_visit(&trace->timeline, index, MEDEA_EVENT_LEAVE, time_ns, region);
    }
}

static medea_status enter_state(paje_trace *trace, const paje_record *record, bool replaces,
                                medea_error *err)
{
    const uint32_t type = type_of(trace, record), index = state_lane(trace, record, type);
    const uint32_t region = state_region(trace, record, type);
    if (index == MEDEA_NONE || region == MEDEA_NONE)
        return MEDEA_OK;
    paje_lane *lane = &trace->lanes[index];
    if (replaces)
        medea_paje_leave(trace, index, 0, record->time_ns);
    if (!medea_reserve(lane->stack, lane->capacity, lane->depth + 1))
        return medea_fail_memory(err);
    lane->stack[lane->depth++] = region;
    medea_timeline_visit(&trace->timeline, index, MEDEA_EVENT_ENTER, record->time_ns, region);
    if (trace->regions[region].posts_receive)
        medea_timeline_add(&trace->timeline, index,
                           (medea_event){.time_ns = record->time_ns,
                                         .kind = MEDEA_EVENT_RECEIVE_POST,
                                         .request = lane->posted++});
    return MEDEA_OK;
}

static medea_status set_state(paje_trace *trace, const paje_record *record, medea_error *err)
{
    return enter_state(trace, record, true, err);
}

static medea_status push_state(paje_trace *trace, const paje_record *record, medea_error *err)
{
    return enter_state(trace, record, false, err);
}

static medea_status pop_state(paje_trace *trace, const paje_record *record, medea_error *err)
{
    (void)err;
    const uint32_t index = state_lane(trace, record, type_of(trace, record));
    if (index == MEDEA_NONE)
        return MEDEA_OK;
    paje_lane *lane = &trace->lanes[index];
    lane->lingers = lane->depth > 0;
    lane->popped_ns = record->time_ns;
    if (lane->depth == 0)
        medea_run_repair(trace->run, "unmatched_end", 1,
                         "line %zu: dropped the end of a state that never began",
                         trace->input->line_number);
    return MEDEA_OK;
}

static medea_status reset_state(paje_trace *trace, const paje_record *record, medea_error *err)
{
    (void)err;
    const uint32_t lane = state_lane(trace, record, type_of(trace, record));
    if (lane != MEDEA_NONE)
        medea_paje_leave(trace, lane, 0, record->time_ns);
    return MEDEA_OK;
}

static medea_status define_type(paje_trace *trace, const paje_record *record, medea_error *err)
{
    (void)err;
    /* The format has no unit of time. StarPU, known by this type, counts in milliseconds. */
    if (strcmp(record->fields[PAJE_NAME], "Memory Node") == 0)
        trace->time_shift = 6;
    name_thing(trace, &trace->type_names, 0, record, word_id(trace, record->fields[PAJE_NAME]));
    return MEDEA_OK;
}

static medea_status define_value(paje_trace *trace, const paje_record *record, medea_error *err)
{
    (void)err;
    name_thing(trace, &trace->values, type_of(trace, record), record,
               word_id(trace, record->fields[PAJE_NAME]));
    return MEDEA_OK;
}

static medea_status create_container(paje_trace *trace, const paje_record *record, medea_error *err)
{
    if (!medea_reserve(trace->containers, trace->container_capacity, trace->container_count + 1))
        return medea_fail_memory(err);
    const uint32_t name = word_id(trace, record->fields[PAJE_NAME]), type = type_of(trace, record);
    const uint32_t parent = word_id(trace, record->fields[PAJE_CONTAINER]);
    trace->containers[trace->container_count] =
        (paje_container){word_text(trace, name), word_text(trace, type),
                         look_up(&trace->container_ids, parent, 0), MEDEA_NONE, INT64_MAX};
    name_thing(trace, &trace->container_ids, 0, record, (uint32_t)trace->container_count++);
    return MEDEA_OK;
}

medea_status medea_paje_begin(paje_trace *trace, medea_error *err)
{
    const paje_record root = {
        .fields = {
            [PAJE_ALIAS] = "0", [PAJE_NAME] = "/", [PAJE_TYPE] = "0", [PAJE_CONTAINER] = ""}};
    return create_container(trace, &root, err);
}

static medea_status destroy_container(paje_trace *trace, const paje_record *record,
                                      medea_error *err)
{
    (void)err;
    const uint32_t container = find_container(trace, record->fields[PAJE_NAME]);
    if (container != MEDEA_NONE)
        trace->containers[container].end_ns = record->time_ns;
    return MEDEA_OK;
}

/* The variable becomes `kept` times its value plus `sign` times the record's. */
static medea_status change_variable(paje_trace *trace, const paje_record *record, double kept,
                                    double sign, medea_error *err)
{
    const char *text = record->fields[PAJE_VALUE];
    double change, value;
    if (!medea_parse_real(text, strlen(text), &change))
        return strcasestr(text, "nan") || strcasestr(text, "inf")
                   ? MEDEA_OK
                   : medea_fail(err, MEDEA_ERR_DATA, "'%.40s' is not a number", text);
    const uint32_t type = type_of(trace, record);
    const uint32_t lane = first_lane(trace, find_container(trace, record->fields[PAJE_CONTAINER]));
    if (lane == MEDEA_NONE)
        return MEDEA_OK;
    uint64_t *bits = medea_map_insert(&trace->levels, medea_pair_key(lane, type), 0);
    if (!bits)
        return medea_fail_memory(err);
    memcpy(&value, bits, sizeof value);
    value = kept * value + sign * change;
    memcpy(bits, &value, sizeof value);
    const medea_metric metric = {word_text(trace, type), "", MEDEA_METRIC_LEVEL};
    medea_timeline_add(&trace->timeline, lane,
                       (medea_event){.time_ns = record->time_ns,
                                     .kind = MEDEA_EVENT_COUNTER,
                                     .metric = medea_trace_add_counter(trace->run, metric),
                                     .value = value});
    return MEDEA_OK;
}

static medea_status set_variable(paje_trace *trace, const paje_record *record, medea_error *err)
{
    return change_variable(trace, record, 0, 1, err);
}

static medea_status add_variable(paje_trace *trace, const paje_record *record, medea_error *err)
{
    return change_variable(trace, record, 1, 1, err);
}

static medea_status subtract_variable(paje_trace *trace, const paje_record *record,
                                      medea_error *err)
{
    return change_variable(trace, record, 1, -1, err);
}

/* The event's `peer` holds the link until both ends are known. */
static medea_status add_link_end(paje_trace *trace, const paje_record *record, size_t side,
                                 medea_error *err)
{
    const uint32_t index = first_lane(trace, find_container(trace, record->fields[PAJE_END]));
    if (index == MEDEA_NONE)
        return MEDEA_OK;
    if (side == 0 || record->time_ns != trace->lanes[index].popped_ns)
        end_lingering(trace, index);
    const uint32_t link = medea_paje_find_link(trace, &trace->lanes[index], type_of(trace, record),
                                               record->fields[PAJE_KEY], side);
    if (link == MEDEA_NONE)
        return medea_fail_memory(err);
    trace->links[link].lanes[side] = index;
    const char *size = record->fields[PAJE_SIZE];
    int64_t bytes;
    if (medea_parse_scaled(size, strlen(size), 0, &bytes) && bytes >= 0)
        trace->links[link].bytes = (uint64_t)bytes;
    paje_lane *lane = &trace->lanes[index];

    const bool completes = side == 1 && lane->completed < lane->posted && lane->depth > 0 &&
                           trace->regions[lane->stack[lane->depth - 1]].completes_requests;
    medea_timeline_add(&trace->timeline, index,
                       (medea_event){.time_ns = record->time_ns,
                                     .kind = side ? MEDEA_EVENT_RECEIVE : MEDEA_EVENT_SEND,
                                     .peer = link,
                                     .request = completes ? lane->completed++ : MEDEA_NO_REQUEST});
    return MEDEA_OK;
}

static medea_status start_link(paje_trace *trace, const paje_record *record, medea_error *err)
{
    return add_link_end(trace, record, 0, err);
}

static medea_status end_link(paje_trace *trace, const paje_record *record, medea_error *err)
{
    return add_link_end(trace, record, 1, err);
}

enum {
    NAMED = 1U << PAJE_NAME,
    TIMED = 1U << PAJE_TIME | 1U << PAJE_TYPE,
    PLACED = TIMED | 1U << PAJE_CONTAINER,
    VALUED = PLACED | 1U << PAJE_VALUE,
    LINKED = TIMED | 1U << PAJE_END | 1U << PAJE_KEY
};

const paje_action *medea_paje_action(const char *name)
{
    static const paje_action actions[] = {
        {"PajeDefineContainerType", NAMED, define_type},
        {"PajeDefineStateType", NAMED, define_type},
        {"PajeDefineEventType", NAMED, define_type},
        {"PajeDefineVariableType", NAMED, define_type},
        {"PajeDefineLinkType", NAMED, define_type},
        {"PajeDefineEntityValue", NAMED | 1U << PAJE_TYPE, define_value},
        {"PajeCreateContainer", PLACED | NAMED, create_container},
        {"PajeDestroyContainer", TIMED | NAMED, destroy_container},
        {"PajeSetState", VALUED, set_state},
        {"PajePushState", VALUED, push_state},
        {"PajePopState", PLACED, pop_state},
        {"PajeResetState", PLACED, reset_state},
        {"PajeSetVariable", VALUED, set_variable},
        {"PajeAddVariable", VALUED, add_variable},
        {"PajeSubVariable", VALUED, subtract_variable},
        {"PajeStartLink", LINKED, start_link},
        {"PajeEndLink", LINKED, end_link},
        {"PajeNewEvent", TIMED, NULL},
    };
    for (size_t i = 0; i < MEDEA_COUNT(actions); i++)
        if (strcmp(actions[i].name, name) == 0)
            return &actions[i];
    return NULL;
}
