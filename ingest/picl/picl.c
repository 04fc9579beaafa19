/* PICL traces (P. H. Worley, A new PICL trace file format, ORNL/TM-12125), a record a line:
 *
 *     RECORD_TYPE EVENT_TYPE SECONDS PROCESSOR PROCESS COUNT [DESCRIPTOR FIELD...]
 */
#include "ingest/field.h"
#include "ingest/format.h"
#include "ingest/mpi_calls.h"
#include "ingest/picl/trace.h"
#include <stdlib.h>

enum { MARK = -2, ENTRY = -3, EXIT = -4, LABEL = -5, PROCESSORS = -201, PROCESSES = -202 };

typedef struct {
    int32_t id;
    uint32_t *members; /* processors, until the end */
    size_t count;
} picl_subset;

typedef struct {
    picl_trace trace;
    int64_t *data;
    size_t data_capacity;
    picl_subset *subsets;
    size_t subset_count, subset_capacity;
} picl_reader;

static bool take_integer(char **cursor, int32_t *out)
{
    const char *word = medea_trace_word(cursor);
    int64_t number;
    if (!word || !medea_parse_integer(word, strlen(word), &number) || number != (int32_t)number)
        return false;
    *out = (int32_t)number;
    return true;
}

static bool take_head(char **cursor, int32_t *kind, picl_record *record, int32_t *count)
{
    if (!take_integer(cursor, kind) || !take_integer(cursor, &record->type))
        return false;
    const char *time = medea_trace_word(cursor);
    return time && medea_parse_scaled(time, strlen(time), 9, &record->time_ns) &&
           take_integer(cursor, &record->processor) && take_integer(cursor, &record->process) &&
           take_integer(cursor, count) && *count >= 0;
}

/* The descriptors 2 and 3 stand for whole numbers. Under a quoted format a field may be several
 * words, so those are not counted. */
static medea_status take_data(picl_reader *reader, char *rest, size_t count, picl_record *record,
                              medea_error *err)
{
    const char *descriptor = medea_trace_word(&rest), *word;
    const bool is_counted =
        !descriptor || strcmp(descriptor, "2") == 0 || strcmp(descriptor, "3") == 0;
    size_t found = 0;
    for (int64_t number; (word = medea_trace_word(&rest)); reader->data[found++] = number) {
        if (!medea_parse_integer(word, strlen(word), &number))
            break;
        if (!medea_reserve(reader->data, reader->data_capacity, found + 1))
            return medea_fail_memory(err);
    }
    if (is_counted && word)
        return medea_fail(err, MEDEA_ERR_DATA, "'%.40s' is not a whole number", word);
    if (is_counted && found != count)
        return medea_fail(err, MEDEA_ERR_DATA, "the record announces %s and has %zu",
                          medea_show_count(count, "data field"), found);
    record->data = reader->data;
    record->data_count = found;
    return MEDEA_OK;
}

static void add_label(picl_trace *trace, int32_t type, char *rest)
{
    medea_trace_word(&rest);
    const medea_field label = medea_field_unquote(medea_field_trim(medea_field_of(rest)));
    uint64_t *region = medea_map_insert(&trace->regions, (uint32_t)type, MEDEA_NONE);
    trace->run->pool.failed |= !region;
    if (region && *region == MEDEA_NONE && label.length > 0)
        *region = medea_run_add_region(
            trace->run, &(medea_region){.name = medea_pool_format(&trace->run->pool, "%.*s",
                                                                  (int)label.length, label.text)});
}

/* The fields are the subset's number and its members. */
static medea_status add_subset(picl_reader *reader, const picl_record *record, medea_error *err)
{
    picl_trace *trace = &reader->trace;
    const picl_subset subset = {
        (int32_t)record->data[0],
        medea_pool_take(&trace->run->pool, record->data_count - 1, sizeof(uint32_t)),
        record->data_count - 1};
    if (!subset.members ||
        !medea_reserve(reader->subsets, reader->subset_capacity, reader->subset_count + 1))
        return medea_fail_memory(err);
    for (size_t i = 0; i < subset.count; i++)
        subset.members[i] = (uint32_t)record->data[i + 1];
    reader->subsets[reader->subset_count++] = subset;
    return MEDEA_OK;
}

static medea_status read_line(void *context, char *line, medea_error *err)
{
    picl_reader *reader = context;
    picl_record record;
    int32_t kind, count;
    if (*line == '#')
        return MEDEA_OK;
    if (!take_head(&line, &kind, &record, &count))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "a record begins with six numbers: its type, the event type, the time, "
                          "the processor, the process and the number of data fields");
    if (kind == LABEL && record.type >= 0)
        add_label(&reader->trace, record.type, line);
    const bool is_subset = kind == PROCESSORS || kind == PROCESSES;
    if (kind != ENTRY && kind != EXIT && !is_subset)
        return MEDEA_OK;
    const medea_status status = take_data(reader, line, (size_t)count, &record, err);
    if (status != MEDEA_OK)
        return status;
    if (is_subset)
        return record.data_count > 0 ? add_subset(reader, &record, err) : MEDEA_OK;
    return (kind == ENTRY ? medea_picl_enter : medea_picl_leave)(&reader->trace, &record, err);
}

static void add_regions(picl_trace *trace)
{
    for (medea_map_slot *slot = trace->regions.slots;
         slot < trace->regions.slots + trace->regions.capacity; slot++) {
        if (!slot->used || slot->value != MEDEA_NONE)
            continue;
        const picl_call *call = medea_picl_call((int32_t)slot->key);
        medea_region region = {.name = call->name, .paradigm = call->paradigm, .role = call->role};
        if (!region.name)
            region.name = medea_pool_format(&trace->run->pool, "event %d", (int32_t)slot->key);
        slot->value = medea_mpi_add_region(trace->run, region);
    }
}

/* The host's number is negative, and it comes last. */
static int compare_lanes(const void *left, const void *right)
{
    const picl_lane *a = left, *b = right;
    if (a->processor != b->processor)
        return (uint32_t)a->processor < (uint32_t)b->processor ? -1 : 1;
    if ((a->index == MEDEA_NONE) != (b->index == MEDEA_NONE))
        return a->index == MEDEA_NONE ? 1 : -1;
    return (a->process > b->process) - (a->process < b->process);
}

/* Gives each processor a lane without events, and keeps it for those that only others mention. */
static bool order_lanes(picl_trace *trace)
{
    const medea_map *known = &trace->processors;
    if (!medea_reserve(trace->lanes, trace->lane_capacity, trace->lane_count + known->count))
        return false;
    size_t count = trace->lane_count;
    for (size_t i = 0; i < known->capacity; i++)
        if (known->slots[i].used)
            trace->lanes[count++] =
                (picl_lane){.processor = (int32_t)known->slots[i].key, .index = MEDEA_NONE};
    qsort(trace->lanes, count, sizeof *trace->lanes, compare_lanes);
    trace->lane_count = 0;
    for (size_t i = 0; i < count; i++)
        if (trace->lanes[i].index != MEDEA_NONE || i == 0 ||
            trace->lanes[i].processor != trace->lanes[trace->lane_count - 1].processor)
            trace->lanes[trace->lane_count++] = trace->lanes[i];
    return true;
}

static void add_locations(picl_trace *trace)
{
    medea_run *run = trace->run;
    medea_location location = {0};
    for (size_t i = 0; i < trace->lane_count; i++) {
        const picl_lane *lane = &trace->lanes[i];
        if (i > 0 && lane->processor != lane[-1].processor)
            location = (medea_location){.process = location.process + 1};
        *medea_map_find(&trace->processors, (uint32_t)lane->processor) = location.process;
        location.name = location.thread == 0
                            ? medea_pool_format(&run->pool, "rank %d", lane->processor)
                            : medea_pool_format(&run->pool, "rank %d process %d", lane->processor,
                                                lane->process);
        location.state = lane->index == MEDEA_NONE ? MEDEA_LOCATION_MISSING
                         : lane->is_tracing        ? MEDEA_LOCATION_CUT_OFF
                                                   : MEDEA_LOCATION_WHOLE;
        if (location.state == MEDEA_LOCATION_MISSING)
            medea_run_repair(run, "missing_location", 1, "%s is a partner, but has no records",
                             location.name);
        if (location.state == MEDEA_LOCATION_CUT_OFF)
            medea_run_repair(run, "unfinished", 1, "the records of %s are cut off", location.name);
        medea_run_add_location(run, &location);
        location.thread++;
    }
}

static uint32_t look_up(const medea_map *map, uint32_t key)
{
    const uint64_t *value = medea_map_find(map, key);
    return value ? (uint32_t)*value : MEDEA_NONE;
}

static uint32_t add_communicator(picl_trace *trace, picl_subset subset)
{
    if (subset.id == PICL_ALL)
        return medea_trace_add_world(trace->run, trace->run->process_count);
    for (size_t i = 0; i < subset.count; i++)
        if ((subset.members[i] = look_up(&trace->processors, subset.members[i])) == MEDEA_NONE)
            subset.count = 0; /* as good as unknown */
    const char *name = medea_pool_format(&trace->run->pool, "subset %d", subset.id);
    return medea_run_add_communicator(
        trace->run,
        &(medea_communicator){name, MEDEA_COMMUNICATOR_PROCESSES, subset.members, subset.count, 0});
}

static void add_communicators(picl_reader *reader)
{
    picl_trace *trace = &reader->trace;
    for (size_t i = 0; i < reader->subset_count; i++) {
        uint64_t *index = medea_map_find(&trace->subsets, (uint32_t)reader->subsets[i].id);
        if (index && *index == MEDEA_NONE)
            *index = add_communicator(trace, reader->subsets[i]);
    }
    for (size_t i = 0; i < trace->subsets.capacity; i++) {
        medea_map_slot *slot = &trace->subsets.slots[i];
        if (slot->used && slot->value == MEDEA_NONE)
            slot->value = add_communicator(trace, (picl_subset){.id = (int32_t)slot->key});
    }
}

static bool translate(void *context, medea_event *event)
{
    const picl_trace *trace = context;
    if (event->kind == MEDEA_EVENT_ENTER || event->kind == MEDEA_EVENT_LEAVE) {
        event->region = look_up(&trace->regions, event->region);
    } else if (event->kind == MEDEA_EVENT_SEND || event->kind == MEDEA_EVENT_RECEIVE ||
               event->kind == MEDEA_EVENT_COLLECTIVE) {
        event->communicator = look_up(&trace->subsets, event->communicator);
        event->peer = look_up(&trace->processors, event->peer);
    }
    return true;
}

static medea_status deliver(picl_reader *reader, medea_sink *sink, medea_error *err)
{
    picl_trace *trace = &reader->trace;
    if (trace->lane_count == 0)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s holds no entry or exit records; summaries alone are not read",
                          trace->input->name);
    if (!order_lanes(trace))
        return medea_fail_memory(err);
    add_regions(trace);
    add_locations(trace);
    add_communicators(reader);
    if (trace->run->pool.failed)
        return medea_fail_memory(err);
    medea_trace_set_size(trace->run);
    medea_status status = MEDEA_OK;
    for (uint32_t i = 0; i < trace->lane_count && status == MEDEA_OK; i++)
        status = medea_timeline_deliver(&trace->timeline, trace->lanes[i].index, translate, trace,
                                        sink, i, err);
    return status == MEDEA_OK ? sink->end_run(sink, err) : status;
}

static medea_status read_picl(medea_input *input, medea_sink *sink, medea_error *err)
{
    picl_reader reader = {.trace.input = input};
    picl_trace *trace = &reader.trace;
    medea_status status = sink->begin_run(sink, NULL, &trace->run, err);
    if (status == MEDEA_OK)
        status = medea_trace_read_lines(input, trace->run, read_line, &reader, err);
    if (status == MEDEA_OK)
        status = deliver(&reader, sink, err);
    for (size_t i = 0; i < trace->lane_count; i++)
        free(trace->lanes[i].open);
    medea_map *maps[] = {&trace->lane_ids, &trace->regions, &trace->processors, &trace->subsets};
    for (size_t i = 0; i < MEDEA_COUNT(maps); i++)
        medea_map_release(maps[i]);
    medea_timeline_release(&trace->timeline);
    free(trace->lanes);
    free(reader.data);
    free(reader.subsets);
    return status;
}

/* Its first records are of PICL's types, and one of them is an entry. */
static medea_match recognise(const medea_input *input)
{
    medea_field rest = {input->head, input->head_length}, line;
    size_t entries = 0;
    for (size_t seen = 0; entries < 3 && seen < 1000 && medea_field_next_line(&rest, &line);
         seen++) {
        char copy[128] = "", *cursor = copy;
        line = medea_field_trim(line);
        if (line.length == 0 || *line.text == '#')
            continue;
        memcpy(copy, line.text, MEDEA_MIN(line.length, sizeof copy - 1));
        picl_record record;
        int32_t kind, count;
        if (!take_head(&cursor, &kind, &record, &count) || kind > MARK || kind < -203)
            break;
        entries += kind == ENTRY;
    }
    return entries > 0 ? MEDEA_MATCH_LIKELY : MEDEA_MATCH_NONE;
}

const medea_format medea_picl_format = {
    .name = "picl",
    .description = "PICL trace (PICL 2, MPICL)",
    .recognise = recognise,
    .read = read_picl,
};
