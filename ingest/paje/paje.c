/* Paje traces: a header that gives each kind of record a number and fields, then a record a line.
 */
#include "base/number.h"
#include "ingest/format.h"
#include "ingest/paje/trace.h"
#include "ingest/trace.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_FIELDS = 128 };

typedef struct {
    const paje_action *action; /* NULL for a record of a producer's own */
    uint8_t fields[MOST_FIELDS];
    size_t field_count;
    unsigned has;
} record_layout;

typedef struct {
    paje_trace trace;
    medea_names ids;
    record_layout *layouts;
    size_t layout_capacity;
    record_layout *open; /* between EventDef and EndEventDef */
} paje_reader;

/* With the names of the format's first version. */
static const struct {
    const char *name;
    paje_field field;
} field_names[] = {
    {"Time", PAJE_TIME},           {"Alias", PAJE_ALIAS},         {"Name", PAJE_NAME},
    {"Type", PAJE_TYPE},           {"Container", PAJE_CONTAINER}, {"Value", PAJE_VALUE},
    {"StartContainer", PAJE_END},  {"EndContainer", PAJE_END},    {"Key", PAJE_KEY},
    {"Size", PAJE_SIZE},           {"ContainerType", PAJE_TYPE},  {"EntityType", PAJE_TYPE},
    {"SourceContainer", PAJE_END}, {"DestContainer", PAJE_END},   {"NewName", PAJE_NAME},
    {"NewType", PAJE_ALIAS},       {"NewContainer", PAJE_ALIAS},  {"NewContainerType", PAJE_TYPE},
    {"NewValue", PAJE_ALIAS}};

static medea_status begin_layout(paje_reader *reader, char *rest, medea_error *err)
{
    const char *name = medea_trace_word(&rest), *id = medea_trace_word(&rest);
    if (!name || !id)
        return medea_fail(err, MEDEA_ERR_DATA, "%%EventDef needs a name and a number");
    const uint32_t index = medea_names_add(&reader->ids, id, strlen(id));
    if (index == MEDEA_NONE ||
        !medea_reserve(reader->layouts, reader->layout_capacity, reader->ids.count))
        return medea_fail_memory(err);
    reader->open = &reader->layouts[index];
    *reader->open = (record_layout){.action = medea_paje_action(name)};
    return MEDEA_OK;
}

static medea_status end_layout(paje_reader *reader, medea_error *err)
{
    const record_layout *layout = reader->open;
    reader->open = NULL;
    for (size_t i = 0; layout->action && i < MEDEA_COUNT(field_names); i++)
        if (layout->action->needs & ~layout->has & 1U << field_names[i].field)
            return medea_fail(err, MEDEA_ERR_DATA, "%s is defined without its field %s",
                              layout->action->name, field_names[i].name);
    return MEDEA_OK;
}

static medea_status read_header_line(paje_reader *reader, char *rest, medea_error *err)
{
    const char *word = medea_trace_word(&rest);
    record_layout *layout = reader->open;
    if (word && strcasecmp(word, "EventDef") == 0)
        return begin_layout(reader, rest, err);
    if (!word || !layout)
        return MEDEA_OK;
    if (strcasecmp(word, "EndEventDef") == 0)
        return end_layout(reader, err);
    if (layout->field_count == MOST_FIELDS)
        return medea_fail(err, MEDEA_ERR_DATA, "a record may have at most %d fields", MOST_FIELDS);
    paje_field field = PAJE_FIELD_COUNT;
    for (size_t i = 0; i < MEDEA_COUNT(field_names); i++)
        if (strcasecmp(word, field_names[i].name) == 0)
            field = field_names[i].field;
    layout->fields[layout->field_count++] = (uint8_t)field;
    layout->has |= 1U << field;
    return MEDEA_OK;
}

/* Producers leave out trailing fields that they have no value for, such as a colour or a size. */
static medea_status split_record(const record_layout *layout, char *rest, paje_record *record,
                                 medea_error *err)
{
    for (size_t i = 0; i < PAJE_FIELD_COUNT; i++)
        record->fields[i] = "";
    for (size_t i = 0; i < layout->field_count; i++) {
        const char *word = medea_trace_word(&rest);
        if (!word && layout->action->needs & 1U << layout->fields[i])
            return medea_fail(err, MEDEA_ERR_DATA, "%s has %zu of its %zu fields",
                              layout->action->name, i, layout->field_count);
        if (word && layout->fields[i] < PAJE_FIELD_COUNT)
            record->fields[layout->fields[i]] = word;
    }
    const char *extra = medea_trace_word(&rest);
    if (extra && *extra != '#')
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s has more than its %zu fields; a name with blanks needs quotes",
                          layout->action->name, layout->field_count);
    return MEDEA_OK;
}

static medea_status read_line(void *context, char *line, medea_error *err)
{
    paje_reader *reader = context;
    paje_trace *trace = &reader->trace;
    if (*line == '#')
        return MEDEA_OK;
    if (*line == '%')
        return read_header_line(reader, line + 1, err);
    const char *id = medea_trace_word(&line);
    const uint32_t index = id ? medea_names_find(&reader->ids, id, strlen(id)) : MEDEA_NONE;
    if (index == MEDEA_NONE || reader->open)
        return medea_fail(err, MEDEA_ERR_DATA, "no whole %%EventDef has defined the record '%.40s'",
                          id ? id : "");
    const record_layout *layout = &reader->layouts[index];
    if (!layout->action) {
        medea_run_repair(trace->run, "unknown_record", 1,
                         "line %zu: skipped a record that is not part of the Paje format",
                         trace->input->line_number);
        return MEDEA_OK;
    }
    paje_record record = {0};
    const medea_status status = split_record(layout, line, &record, err);
    if (status != MEDEA_OK)
        return status;
    const char *time = record.fields[PAJE_TIME];
    if (layout->action->needs & 1U << PAJE_TIME) {
        if (!medea_parse_scaled(time, strlen(time), trace->time_shift, &record.time_ns))
            return medea_fail(err, MEDEA_ERR_DATA, "'%.40s' is not a time", time);
        trace->last_ns = MEDEA_MAX(trace->last_ns, record.time_ns);
    }
    return layout->action->act ? layout->action->act(trace, &record, err) : MEDEA_OK;
}

static void release_trace(paje_trace *trace)
{
    medea_map *maps[] = {&trace->type_names,   &trace->container_ids, &trace->values,
                         &trace->word_regions, &trace->state_lanes,   &trace->levels,
                         &trace->open_links,   &trace->channel_ends};
    for (size_t i = 0; i < MEDEA_COUNT(maps); i++)
        medea_map_release(maps[i]);
    for (size_t i = 0; i < trace->lane_count; i++)
        free(trace->lanes[i].stack);
    free(trace->containers);
    free(trace->lanes);
    free(trace->links);
    free(trace->regions);
    medea_names_release(&trace->words);
    medea_timeline_release(&trace->timeline);
}

static medea_status read_paje(medea_input *input, medea_sink *sink, medea_error *err)
{
    paje_reader reader = {.trace = {.input = input, .time_shift = 9, .last_ns = INT64_MIN}};
    medea_status status = sink->begin_run(sink, NULL, &reader.trace.run, err);
    if (status == MEDEA_OK)
        status = medea_paje_begin(&reader.trace, err);
    if (status == MEDEA_OK)
        status = medea_trace_read_lines(input, reader.trace.run, read_line, &reader, err);
    if (status == MEDEA_OK)
        status = medea_paje_deliver(&reader.trace, sink, err);
    if (status == MEDEA_OK)
        status = sink->end_run(sink, err);
    release_trace(&reader.trace);
    medea_names_release(&reader.ids);
    free(reader.layouts);
    return status;
}

static medea_match recognise(const medea_input *input)
{
    const char *mark = input->is_folder ? NULL : strstr(input->head, "EventDef");
    if (!mark || !memchr(input->head, '%', (size_t)(mark - input->head)))
        return MEDEA_MATCH_NONE;
    mark += strlen("EventDef");
    return strncmp(mark + strspn(mark, " \t"), "Paje", 4) == 0 ? MEDEA_MATCH_SURE
                                                               : MEDEA_MATCH_NONE;
}

const medea_format medea_paje_format = {
    .name = "paje",
    .description = "Paje trace (SimGrid, StarPU, Batsim)",
    .recognise = recognise,
    .read = read_paje,
};
