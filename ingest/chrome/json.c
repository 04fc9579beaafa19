/* Streams the JSON: an array of events, bare, a line each, or as the member traceEvents of an
 * object. Numbers stay text, since a double cannot hold a time stamp to the nanosecond. */
#include "base/number.h"
#include "ingest/chrome/trace.h"
#include "ingest/field.h"
#include "ingest/json_stream.h"
#include <string.h>

enum { MOST_DEPTH = 1000 };

/* What the next value is. Those below CHROME_FIELD_COUNT are an event's fields. */
enum {
    IGNORED = CHROME_FIELD_COUNT,
    EVENTS,
    ARGUMENTS,
    SCOPED_ID,
    DISTRIBUTION,
    RANK,
    WORLD_SIZE,
    BASE_NS,
    BASE_US
};

typedef struct {
    medea_json_stream json;
    chrome_trace *trace;
    int depth, events_depth; /* the latter is that inside the array of events, else 0 */
    int member, inner;       /* `inner`: the member whose object is being read */
    bool is_bare, has_events, has_dropped;
    chrome_event event;
} json_reader;

#define IS(word) (length == sizeof(word) - 1 && memcmp(key, word, sizeof(word) - 1) == 0)

static int event_member(const unsigned char *key, size_t length)
{
    if (length == 2)
        return IS("ts") ? CHROME_TIME : IS("ph") ? CHROME_PHASE : IS("id") ? CHROME_ID : IGNORED;
    if (IS("pid") || IS("tid"))
        return *key == 'p' ? CHROME_PROCESS : CHROME_THREAD;
    if (IS("dur") || IS("cat"))
        return *key == 'd' ? CHROME_DURATION : CHROME_CATEGORY;
    if (IS("scope"))
        return CHROME_SCOPE;
    return IS("name") ? CHROME_NAME : IS("args") ? ARGUMENTS : IS("id2") ? SCOPED_ID : IGNORED;
}

static int argument_member(json_reader *reader, const unsigned char *key, size_t length)
{
    chrome_event *event = &reader->event;
    const medea_text *phase = &event->fields[CHROME_PHASE];
    event->is_summary |= IS("avg ms");
    if (IS("name"))
        return CHROME_LABEL;
    const bool takes_all =
        phase->length == 0 || phase->data[0] == 'C' || reader->trace->is_exported;
    if (takes_all ? memchr(key, 0, length) != NULL
                  : !medea_chrome_is_device_argument((const char *)key, length))
        return IGNORED;
    medea_text_clear(&reader->trace->scratch);
    medea_text_add_utf8(&reader->trace->scratch, (const char *)key, length);
    return CHROME_VALUES;
}

static int file_member(const unsigned char *key, size_t length)
{
    if (IS("traceEvents"))
        return EVENTS;
    if (IS("distributedInfo"))
        return DISTRIBUTION;
    return IS("baseTimeNanoseconds") ? BASE_NS : IS("beginningOfTime") ? BASE_US : IGNORED;
}

static int on_key(void *context, const unsigned char *key, size_t length)
{
    json_reader *reader = context;
    const int level = reader->depth - reader->events_depth;
    reader->member = IGNORED;
    if (level == 1)
        reader->member =
            reader->events_depth ? event_member(key, length) : file_member(key, length);
    else if (level == 2 && reader->inner == ARGUMENTS)
        reader->member = argument_member(reader, key, length);
    else if (level == 2 && reader->inner == SCOPED_ID)
        reader->member = CHROME_ID;
    else if (level == 2 && reader->inner == DISTRIBUTION)
        reader->member = IS("rank") ? RANK : IS("world_size") ? WORLD_SIZE : IGNORED;
    reader->event.is_global |= reader->member == CHROME_ID && IS("global");
    return 1;
}

static int on_number(void *context, const char *text, size_t length)
{
    json_reader *reader = context;
    const int member = reader->member;
    reader->member = IGNORED;
    if (member == IGNORED)
        return 1;
    chrome_file *file = &reader->trace->files[reader->trace->file];
    if (member < CHROME_VALUES) {
        medea_text *field = &reader->event.fields[member];
        field->length = 0;
        length = strnlen(text, length);
        medea_text_add_utf8(field, text, length);
        if (field->length > length)
            medea_json_note_mending(&reader->json);
    } else if (member == CHROME_VALUES && !memchr(text, 0, length)) {
        medea_text *values = &reader->event.fields[member];
        const medea_text *name = &reader->trace->scratch;
        medea_text_add_bytes(values, medea_text_string(name), name->length + 1);
        medea_text_add_utf8(values, text, length);
        medea_text_add_bytes(values, "", 1);
    } else if (member == RANK) {
        file->is_one_process |= medea_parse_integer(text, length, &file->rank);
    } else if (member == WORLD_SIZE) {
        medea_parse_integer(text, length, &file->world_size);
    } else if (member == BASE_NS || member == BASE_US) {
        medea_parse_scaled(text, length, member == BASE_US ? 3 : 0, &file->base_ns);
    }
    return 1;
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return on_number(context, (const char *)text, length);
}

static int note_depth(json_reader *reader)
{
    reader->json.may_end_array = reader->events_depth > 0 && reader->depth == reader->events_depth;
    if (reader->depth > MOST_DEPTH)
        reader->json.refusal = "the JSON nests deeper than 1000";
    return !reader->json.refusal;
}

static int on_object(void *context)
{
    json_reader *reader = context;
    const int level = ++reader->depth - reader->events_depth;
    if (level == 2)
        reader->inner = reader->member;
    if (level == 1 && reader->events_depth) {
        for (size_t i = 0; i < CHROME_FIELD_COUNT; i++)
            medea_text_clear(&reader->event.fields[i]);
        reader->event.is_summary = reader->event.is_global = false;
    }
    reader->member = IGNORED;
    return note_depth(reader);
}

static int on_object_end(void *context)
{
    json_reader *reader = context;
    reader->member = IGNORED;
    reader->depth--;
    if (!note_depth(reader) || !reader->json.may_end_array)
        return 1;
    medea_run *run = reader->trace->run;
    for (size_t i = 0; i < CHROME_FIELD_COUNT; i++)
        run->pool.failed |= reader->event.fields[i].failed;
    const char *fault =
        run->pool.failed ? NULL : medea_chrome_collect(reader->trace, &reader->event);
    if (fault) {
        medea_run_repair(run, "malformed_event", 1, "%s: line %zu: dropped an event, since %s",
                         reader->json.input->name,
                         reader->has_dropped ? 0 : medea_json_line(&reader->json), fault);
        reader->has_dropped = true;
    }
    return !run->pool.failed;
}

static int on_array(void *context)
{
    json_reader *reader = context;
    reader->is_bare |= reader->depth == 0;
    if (++reader->depth == 1 || reader->member == EVENTS) {
        reader->events_depth = reader->depth;
        reader->has_events = true;
    }
    if (reader->depth - reader->events_depth == 2)
        reader->inner = IGNORED;
    reader->member = IGNORED;
    return note_depth(reader);
}

static int on_array_end(void *context)
{
    json_reader *reader = context;
    if (reader->depth-- == reader->events_depth)
        reader->events_depth = 0;
    return note_depth(reader);
}

bool medea_chrome_is_lines(const medea_input *input)
{
    static const char blanks[] = " \t\r\n";
    const char *start = input->head + strspn(input->head, blanks);
    const bool has_bracket = *start == '[';
    start += has_bracket + strspn(start + has_bracket, blanks);
    const medea_field line = medea_field_trim((medea_field){start, strcspn(start, "\r\n")});
    const char *end = line.text + line.length, next = end[strspn(end, blanks)];
    const char *phase = strstr(start, "\"ph\"");
    return *start == '{' && medea_field_ends(line, "}") && phase && phase < end &&
           !strstr(start, "\"traceEvents\"") && (next == '{' || (!next && !has_bracket));
}

medea_status medea_chrome_parse(chrome_trace *trace, medea_input *input, medea_error *err)
{
    static const yajl_callbacks callbacks = {.yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_object_end,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_array_end};
    json_reader reader = {
        .json = {.input = input, .is_lines = medea_chrome_is_lines(input), .run = trace->run},
        .trace = trace,
        .member = IGNORED,
        .inner = IGNORED};
    medea_status status = medea_json_read(&reader.json, &callbacks, err);
    /* A bare array need not be closed. */
    const bool is_open = reader.depth > 0 && !reader.json.ended_array &&
                         !(reader.is_bare && reader.json.may_end_array);
    if (status == MEDEA_OK && !reader.has_events)
        status = medea_fail(err, MEDEA_ERR_DATA, "%s holds no array of trace events", input->name);
    else if (status == MEDEA_OK && (is_open || input->cut_off))
        medea_json_cut_off(&reader.json, trace->run, "events");
    for (size_t i = 0; i < CHROME_FIELD_COUNT; i++)
        medea_text_release(&reader.event.fields[i]);
    return status;
}
