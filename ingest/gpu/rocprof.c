/* The JSON of rocprofv3 (--output-format json), one file or a file per process. Its records name
 * kernels, devices and calls by ids, whose lists may come before or after them. */
#include "ingest/format.h"
#include "ingest/gpu/capture.h"
#include "ingest/json_stream.h"
#include <stdlib.h>

#define ROOT "rocprofiler-sdk-tool"
enum { MOST_DEPTH = 1000, TELLING_DEPTH = 6, GPU_AGENT = 2 };

/* The keys that matter. Up to VALUE_COUNT they are the numbers of a record. */
typedef enum {
    KIND,
    OPERATION,
    THREAD,
    CALL,
    START,
    END,
    BYTES,
    KERNEL,
    AGENT,
    SOURCE,
    TARGET,
    QUEUE,
    STREAM,
    ID,
    TYPE,
    INDEX,
    KEY,
    PID,
    VALUE_COUNT,
    NAME = VALUE_COUNT,
    VALUE,
    HOST,
    OPERATIONS,
    HANDLE,
    INTERNAL,
    TOOL,
    METADATA,
    AGENTS,
    STRINGS,
    SYMBOLS,
    RECORDS,
    DISPATCHES,
    COPIES,
    HIP,
    HSA,
    RCCL,
    MARKERS,
    OTHER
} key;

static const char *const key_names[OTHER] = {"kind",
                                             "operation",
                                             "thread_id",
                                             "correlation_id",
                                             "start_timestamp",
                                             "end_timestamp",
                                             "bytes",
                                             "kernel_id",
                                             "agent_id",
                                             "src_agent_id",
                                             "dst_agent_id",
                                             "queue_id",
                                             "stream_id",
                                             "id",
                                             "type",
                                             "logical_node_type_id",
                                             "key",
                                             "pid",
                                             "formatted_kernel_name",
                                             "value",
                                             "hostname",
                                             "operations",
                                             "handle",
                                             "internal",
                                             ROOT,
                                             "metadata",
                                             "agents",
                                             "strings",
                                             "kernel_symbols",
                                             "buffer_records",
                                             "kernel_dispatch",
                                             "memory_copy",
                                             "hip_api",
                                             "hsa_api",
                                             "rccl_api",
                                             "marker_api"};

typedef struct {
    key list;
    uint32_t kind, operation, call;
    int64_t start_ns, end_ns, thread, subject; /* a kernel's id or a copy's bytes */
    int64_t agent, other_agent, queue, stream;
} record;

/* What one process's object holds. */
typedef struct {
    record *records;
    size_t record_count, record_capacity;
    medea_names texts;
    medea_map kernels, markers, operations; /* -> one of `texts` */
    medea_map devices;                      /* a GPU agent -> its number */
    uint32_t kind_count, operation_count;
    int64_t pid;
    const char *host;
    bool has_streams, has_calls;
} process_notes;

typedef struct {
    medea_json_stream json;
    medea_capture capture;
    medea_names keys, hosts;
    int depth, level;            /* the latter counts objects only */
    key path[TELLING_DEPTH + 1]; /* the latest key at each level */
    int64_t values[VALUE_COUNT];
    medea_text text;
    process_notes notes;
} reader;

static const char *text_of(const process_notes *notes, const medea_map *map, uint64_t id)
{
    const uint64_t *index = medea_map_find(map, id);
    return index ? notes->texts.strings[*index] : NULL;
}

static void keep_text(reader *self, medea_map *map, uint64_t id)
{
    const uint32_t index =
        medea_names_add(&self->notes.texts, medea_text_string(&self->text), self->text.length);
    self->json.run->pool.failed |= index == MEDEA_NONE || !medea_map_insert(map, id, index);
}

static void add_activity(reader *self, uint32_t process, const record *from)
{
    static const char *const copies[] = {"Memcpy", "Memcpy HtoH", "Memcpy HtoD", "Memcpy DtoH",
                                         "Memcpy DtoD"};
    const process_notes *notes = &self->notes;
    medea_span_book *book = &self->capture.book;
    const uint64_t *device = medea_map_find(&notes->devices, (uint64_t)from->agent);
    if (!device)
        device = medea_map_find(&notes->devices, (uint64_t)from->other_agent);
    if (!device && from->list == COPIES)
        return; /* between two of the host's memories */
    /* Without a trace of HIP's calls, streams are 0 or made up, and only queues are real. */
    const int64_t stream = notes->has_streams && notes->has_calls ? from->stream : from->queue;
    medea_raw_span *span = medea_capture_on_stream(
        &self->capture, process, (uint32_t)(device ? *device : (uint64_t)from->agent),
        (uint32_t)MEDEA_MAX(stream, 0), from->start_ns, from->end_ns);
    if (!span)
        return;
    span->call = from->call;
    const char *name = from->list == COPIES
                           ? copies[from->operation < MEDEA_COUNT(copies) ? from->operation : 0]
                           : text_of(notes, &notes->kernels, (uint64_t)from->subject);
    span->name = medea_span_name(book, from->list == COPIES ? MEDEA_SPAN_COPY : MEDEA_SPAN_KERNEL,
                                 name ? name : "", name ? strlen(name) : 0);
    medea_event activity = MEDEA_PLAIN_ACTIVITY;
    activity.bytes = (uint64_t)from->subject;
    if (from->list == COPIES && from->subject >= 0)
        medea_span_attach(book, span, activity);
}

static void add_call(reader *self, uint32_t process, const record *from)
{
    const process_notes *notes = &self->notes;
    medea_span_book *book = &self->capture.book;
    const char *name = from->list == MARKERS ? text_of(notes, &notes->markers, from->call) : NULL;
    if (!name)
        name = text_of(notes, &notes->operations, medea_pair_key(from->kind, from->operation));
    name = name ? name : "";
    medea_raw_span *span = medea_capture_on_thread(&self->capture, process, (uint64_t)from->thread,
                                                   from->start_ns, from->end_ns);
    if (span && (from->list == MARKERS || from->list == RCCL)) {
        medea_span_name_range(book, span, name, strlen(name), true);
    } else if (span) {
        span->name = medea_span_name(book, MEDEA_SPAN_CALL, name, strlen(name));
        span->call = from->call;
    }
}

static void end_process(reader *self)
{
    process_notes *notes = &self->notes;
    const uint32_t next = (uint32_t)self->capture.process_count;
    /* Agents are numbered within the machine, whatever a process is allowed to see. */
    const uint32_t machine =
        medea_names_add(&self->hosts, notes->host ? notes->host : "", SIZE_MAX);
    const uint32_t process = medea_capture_process_of(
        &self->capture, next,
        (medea_capture_process){(uint64_t)notes->pid, -1, notes->host, machine, MEDEA_NONE});
    for (const record *at = notes->records; at < notes->records + notes->record_count; at++) {
        if (at->list == DISPATCHES || at->list == COPIES)
            add_activity(self, process, at);
        else
            add_call(self, process, at);
    }
    free(notes->records);
    medea_names_release(&notes->texts);
    medea_map *maps[] = {&notes->kernels, &notes->markers, &notes->operations, &notes->devices};
    for (size_t i = 0; i < MEDEA_COUNT(maps); i++)
        medea_map_release(maps[i]);
    *notes = (process_notes){0};
}

static void keep_record(reader *self, key list)
{
    process_notes *notes = &self->notes;
    const int64_t *values = self->values;
    if (!medea_reserve(notes->records, notes->record_capacity, notes->record_count + 1)) {
        self->json.run->pool.failed = true;
        return;
    }
    const bool is_copy = list == COPIES;
    notes->has_calls |= list == HIP;
    notes->has_streams |= values[STREAM] > 0;
    notes->records[notes->record_count++] = (record){list,
                                                     (uint32_t)values[KIND],
                                                     (uint32_t)values[OPERATION],
                                                     (uint32_t)values[CALL],
                                                     values[START] > 0 ? values[START] : INT64_MIN,
                                                     values[END],
                                                     values[THREAD],
                                                     values[is_copy ? BYTES : KERNEL],
                                                     values[is_copy ? TARGET : AGENT],
                                                     is_copy ? values[SOURCE] : -1,
                                                     values[QUEUE],
                                                     values[STREAM]};
}

/* Level 1 is the file's object and level 2 a process's. Agents and symbols are at level 3, and the
 * items of `strings` and `buffer_records` at level 4. */
static int item_level(const reader *self)
{
    return self->path[2] == STRINGS || self->path[2] == RECORDS ? 4 : 3;
}

static void end_item(reader *self)
{
    process_notes *notes = &self->notes;
    const key section = self->path[2], list = self->path[3];
    const int64_t *values = self->values;
    if (section == METADATA)
        notes->pid = values[PID];
    else if (section == AGENTS && values[TYPE] == GPU_AGENT)
        self->json.run->pool.failed |=
            !medea_map_insert(&notes->devices, (uint64_t)values[ID],
                              values[INDEX] < 0 ? notes->devices.count : (uint64_t)values[INDEX]);
    else if (section == SYMBOLS && self->text.length > 0)
        keep_text(self, &notes->kernels, (uint64_t)values[KERNEL]);
    else if (section == STRINGS && list == MARKERS)
        keep_text(self, &notes->markers, (uint32_t)values[KEY]);
    else if (section == STRINGS && list == RECORDS)
        notes->kind_count++;
    else if (section == RECORDS && list >= DISPATCHES && list <= MARKERS)
        keep_record(self, list);
}

static bool is_telling(const reader *self)
{
    return self->level >= 2 && self->level <= TELLING_DEPTH && self->path[1] == TOOL;
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    reader *self = context;
    if (self->level <= TELLING_DEPTH) {
        const uint32_t known = medea_names_find(&self->keys, (const char *)text, length);
        self->path[self->level] = known == MEDEA_NONE ? OTHER : (key)known;
    }
    return 1;
}

static int on_number(void *context, const char *text, size_t length)
{
    reader *self = context;
    if (!is_telling(self))
        return 1;
    /* An id is an object, such as "agent_id": {"handle": 7}. */
    const key own = self->path[self->level];
    const bool is_wrapped = own == HANDLE || own == INTERNAL;
    const key named = is_wrapped ? self->path[self->level - 1] : own;
    if (named < VALUE_COUNT &&
        (self->path[2] == RECORDS || self->level - is_wrapped == item_level(self)))
        medea_parse_integer(text, length, &self->values[named]);
    return 1;
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    reader *self = context;
    const key named = is_telling(self) ? self->path[self->level] : OTHER;
    if (named < NAME || named > OPERATIONS)
        return 1;
    process_notes *notes = &self->notes;
    medea_text_clear(&self->text);
    medea_text_add_utf8(&self->text, (const char *)text, strnlen((const char *)text, length));
    if (named == HOST && self->path[2] == METADATA)
        notes->host = medea_pool_text(&self->json.run->pool, medea_text_string(&self->text));
    else if (named == OPERATIONS && self->path[2] == STRINGS && self->path[3] == RECORDS)
        keep_text(self, &notes->operations,
                  medea_pair_key(notes->kind_count, notes->operation_count++));
    return !self->text.failed;
}

static int on_array(void *context)
{
    reader *self = context;
    if (++self->depth > MOST_DEPTH)
        self->json.refusal = "the JSON nests deeper than 1000";
    return !self->json.refusal;
}

static int on_array_end(void *context)
{
    ((reader *)context)->depth--;
    return 1;
}

static int on_object(void *context)
{
    reader *self = context;
    if (++self->level <= TELLING_DEPTH)
        self->path[self->level] = OTHER;
    if (is_telling(self) && self->level == item_level(self)) {
        memset(self->values, 0xFF, sizeof self->values);
        medea_text_clear(&self->text);
        self->notes.operation_count = 0;
    }
    return on_array(context);
}

static int on_object_end(void *context)
{
    reader *self = context;
    if (is_telling(self) && self->level == item_level(self))
        end_item(self);
    else if (is_telling(self) && self->level == 2)
        end_process(self);
    self->level--;
    self->depth--;
    return !self->json.run->pool.failed;
}

static medea_status read_file(void *context, medea_input *input, medea_error *err)
{
    reader *self = context;
    static const yajl_callbacks callbacks = {.yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_object_end,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_array_end};
    medea_run *run = self->capture.book.run;
    for (size_t i = 0; i < OTHER; i++)
        run->pool.failed |= medea_names_add(&self->keys, key_names[i], SIZE_MAX) != i;
    self->json = (medea_json_stream){.input = input, .run = run};
    self->depth = self->level = 0;
    const medea_status status = medea_json_read(&self->json, &callbacks, err);
    if (status == MEDEA_OK && (self->depth > 0 || input->cut_off))
        medea_json_cut_off(&self->json, run, "records");
    if (self->level >= 2)
        end_process(self);
    return status;
}

static medea_status read_rocprof(medea_input *input, medea_sink *sink, medea_error *err)
{
    reader self = {.capture.book.is_hip = true};
    medea_status status = sink->begin_run(sink, NULL, &self.capture.book.run, err);
    if (status == MEDEA_OK)
        status = medea_input_each(input, read_file, &self, err);
    if (status == MEDEA_OK)
        status = medea_capture_define(&self.capture, input->name, err);
    if (status == MEDEA_OK)
        status = medea_capture_deliver(&self.capture, sink, err);
    medea_capture_release(&self.capture);
    medea_names_release(&self.keys);
    medea_names_release(&self.hosts);
    medea_text_release(&self.text);
    return status;
}

static int64_t stated_time(const medea_input *input, const char *quoted_key)
{
    const char *found = strstr(input->head, quoted_key);
    return found ? strtoll(found + strcspn(found, "0123456789"), NULL, 10) : 0;
}

/* The processes of one run lived at the same time. */
static bool are_parts(const char *const *paths, size_t count, const medea_read_options *options,
                      bool are_named_so)
{
    int64_t latest_start_ns = 0, earliest_end_ns = INT64_MAX;
    for (size_t i = 0; i < count && !are_named_so; i++) {
        medea_input *input = NULL;
        if (medea_input_open(paths[i], options, &input, NULL) != MEDEA_OK)
            return false;
        const int64_t start_ns = stated_time(input, "\"init_time\"");
        const int64_t end_ns = stated_time(input, "\"fini_time\"");
        latest_start_ns = MEDEA_MAX(latest_start_ns, start_ns);
        earliest_end_ns = MEDEA_MIN(earliest_end_ns, end_ns);
        medea_input_close(input);
    }
    return latest_start_ns < earliest_end_ns;
}

static medea_match recognise(const medea_input *input)
{
    const char *head = input->head + strspn(input->head, " \t\r\n");
    return *head == '{' && strstr(head, "\"" ROOT "\"") ? MEDEA_MATCH_SURE : MEDEA_MATCH_NONE;
}

const medea_format medea_rocprof_format = {
    .name = "rocprofv3",
    .description = "the JSON of AMD's rocprofv3",
    .recognise = recognise,
    .read = read_rocprof,
    .reads_parts = true,
    .are_parts = are_parts,
};
