/* Streams the JSON: an array of events, bare or as the member traceEvents of an object. Numbers
 * stay text, since a double cannot hold a time stamp to the nanosecond. */
#include "base/number.h"
#include "ingest/chrome/trace.h"
#include <string.h>
#include <yajl/yajl_parse.h>

enum { MOST_DEPTH = 1000 };

/* What the next value is. Those below CHROME_FIELD_COUNT are an event's fields. */
enum {
    IGNORED = CHROME_FIELD_COUNT,
    EVENTS,
    ARGUMENTS,
    SCOPED_ID,
    DISTRIBUTION,
    RANK,
    BASE_NS,
    BASE_US
};

typedef struct {
    chrome_trace *trace;
    medea_input *input;
    yajl_handle handle;
    const char *block;
    size_t line;             /* at the block's start */
    int depth, events_depth; /* the latter is that inside the array of events, else 0 */
    int member, inner;       /* `inner`: the member whose object is being read */
    bool is_bare, has_events, has_dropped;
    chrome_event event;
} json_reader;

#define IS(word) (length == sizeof(word) - 1 && memcmp(key, word, sizeof(word) - 1) == 0)

static size_t count_lines(const char *bytes, size_t length)
{
    size_t count = 0;
    for (const char *end = bytes + length; (bytes = memchr(bytes, '\n', (size_t)(end - bytes)));
         bytes++)
        count++;
    return count;
}

static size_t current_line(const json_reader *reader)
{
    return reader->line + count_lines(reader->block, yajl_get_bytes_consumed(reader->handle));
}

static int event_member(const unsigned char *key, size_t length)
{
    if (length == 2)
        return IS("ts") ? CHROME_TIME : IS("ph") ? CHROME_PHASE : IS("id") ? CHROME_ID : IGNORED;
    if (IS("pid") || IS("tid"))
        return *key == 'p' ? CHROME_PROCESS : CHROME_THREAD;
    if (IS("dur") || IS("cat"))
        return *key == 'd' ? CHROME_DURATION : CHROME_CATEGORY;
    return IS("name") ? CHROME_NAME : IS("args") ? ARGUMENTS : IS("id2") ? SCOPED_ID : IGNORED;
}

static int argument_member(json_reader *reader, const unsigned char *key, size_t length)
{
    chrome_event *event = &reader->event;
    const medea_text *phase = &event->fields[CHROME_PHASE];
    event->is_summary |= IS("avg ms");
    if (IS("name"))
        return CHROME_LABEL;
    if ((phase->length > 0 && phase->data[0] != 'C') || memchr(key, 0, length))
        return IGNORED;
    medea_text_clear(&reader->trace->scratch);
    medea_text_add_bytes(&reader->trace->scratch, (const char *)key, length);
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
    else if (level == 2 && reader->inner == DISTRIBUTION && IS("rank"))
        reader->member = RANK;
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
        reader->event.fields[member].length = 0;
        medea_text_add_bytes(&reader->event.fields[member], text, length);
    } else if (member == CHROME_VALUES && !memchr(text, 0, length)) {
        medea_text *values = &reader->event.fields[member];
        const medea_text *name = &reader->trace->scratch;
        medea_text_add_bytes(values, medea_text_string(name), name->length + 1);
        medea_text_add_bytes(values, text, length);
        medea_text_add_bytes(values, "", 1);
    } else if (member == RANK) {
        file->is_one_process |= medea_parse_integer(text, length, &file->rank);
    } else if (member == BASE_NS || member == BASE_US) {
        medea_parse_scaled(text, length, member == BASE_US ? 3 : 0, &file->base_ns);
    }
    return 1;
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return on_number(context, (const char *)text, length);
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
        reader->event.is_summary = false;
    }
    reader->member = IGNORED;
    return reader->depth <= MOST_DEPTH;
}

static int on_object_end(void *context)
{
    json_reader *reader = context;
    reader->member = IGNORED;
    if (--reader->depth != reader->events_depth || !reader->events_depth)
        return 1;
    medea_run *run = reader->trace->run;
    for (size_t i = 0; i < CHROME_FIELD_COUNT; i++)
        run->pool.failed |= reader->event.fields[i].failed;
    const char *fault =
        run->pool.failed ? NULL : medea_chrome_collect(reader->trace, &reader->event);
    if (fault) {
        medea_run_repair(run, "malformed_event", 1, "%s: line %zu: dropped an event, since %s",
                         reader->input->name, reader->has_dropped ? 0 : current_line(reader),
                         fault);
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
    return reader->depth <= MOST_DEPTH;
}

static int on_array_end(void *context)
{
    json_reader *reader = context;
    if (reader->depth-- == reader->events_depth)
        reader->events_depth = 0;
    return 1;
}

static bool is_between_events(const json_reader *reader)
{
    return reader->events_depth > 0 && reader->depth == reader->events_depth;
}

static medea_status explain(json_reader *reader, medea_error *err)
{
    if (reader->trace->run->pool.failed)
        return medea_fail_memory(err);
    reader->input->line_number = current_line(reader);
    if (reader->depth > MOST_DEPTH)
        return medea_input_fail(reader->input, err, "the JSON nests deeper than %d", MOST_DEPTH);
    unsigned char *cause = yajl_get_error(reader->handle, 0, NULL, 0);
    const char *text = cause ? (const char *)cause : "";
    const medea_status status = medea_input_fail(reader->input, err, "not valid JSON (%.*s)",
                                                 (int)strcspn(text, "\n"), text);
    yajl_free_error(reader->handle, cause);
    return status;
}

static medea_status parse_blocks(json_reader *reader, medea_error *err)
{
    for (;;) {
        size_t length;
        const medea_status status = medea_input_block(reader->input, &reader->block, &length, err);
        if (status != MEDEA_OK || length == 0)
            return status;
        if (yajl_parse(reader->handle, (const unsigned char *)reader->block, length) ==
            yajl_status_ok) {
            reader->line += count_lines(reader->block, length);
            continue;
        }
        /* Writers that put a comma after every event put one after the last, too. */
        const size_t used = yajl_get_bytes_consumed(reader->handle);
        if (!is_between_events(reader) || used == 0 || reader->block[used - 1] != ']')
            return explain(reader, err);
        reader->depth = 0;
        return MEDEA_OK;
    }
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
        .trace = trace, .input = input, .line = 1, .member = IGNORED, .inner = IGNORED};
    reader.handle = yajl_alloc(&callbacks, NULL, &reader);
    if (!reader.handle)
        return medea_fail_memory(err);
    yajl_config(reader.handle, yajl_dont_validate_strings, 1); /* the input has done that */
    medea_status status = parse_blocks(&reader, err);
    /* A bare array need not be closed. */
    const bool is_open = reader.depth > 0 && !(reader.is_bare && is_between_events(&reader));
    if (status == MEDEA_OK && !reader.has_events)
        status = medea_fail(err, MEDEA_ERR_DATA, "%s holds no array of trace events", input->name);
    else if (status == MEDEA_OK && (is_open || input->cut_off))
        medea_run_repair(trace->run, "cut_off", 1,
                         "%s is cut off in line %zu; its whole events were read", input->name,
                         reader.line);
    yajl_free(reader.handle);
    for (size_t i = 0; i < CHROME_FIELD_COUNT; i++)
        medea_text_release(&reader.event.fields[i]);
    return status;
}
