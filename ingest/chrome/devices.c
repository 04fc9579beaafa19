/* What the profilers of PyTorch, ROCm and TensorFlow say about accelerators. */
#include "ingest/chrome/trace.h"
#include "ingest/device_calls.h"
#include "ingest/field.h"
#include <stdlib.h>
#include <strings.h>

typedef enum { THREAD, MINOR_THREAD, STREAM, ANNOTATION, SYNC_NOTE } placing;

/* The categories of PyTorch's profiler, in its new and old spellings. */
static const struct category {
    const char *name;
    medea_span_kind kind;
    placing place;
    bool is_only_pytorch;
} categories[] = {
    {"cpu_op", MEDEA_SPAN_RANGE, THREAD, true},
    /* Python's own threads may have the pid 0, and the profiler's has -1. */
    {"python_function", MEDEA_SPAN_FRAME, MINOR_THREAD, true},
    {"overhead", MEDEA_SPAN_OVERHEAD, MINOR_THREAD, false},
    {"user_annotation", MEDEA_SPAN_RANGE, THREAD, true},
    {"cuda_runtime", MEDEA_SPAN_CALL, THREAD, true},
    {"cuda_driver", MEDEA_SPAN_CALL, THREAD, true},
    {"runtime", MEDEA_SPAN_CALL, THREAD, false},
    {"kernel", MEDEA_SPAN_KERNEL, STREAM, false},
    {"gpu_memcpy", MEDEA_SPAN_COPY, STREAM, true},
    {"memcpy", MEDEA_SPAN_COPY, STREAM, false},
    {"gpu_memset", MEDEA_SPAN_FILL, STREAM, true},
    {"memset", MEDEA_SPAN_FILL, STREAM, false},
    /* A range of the host, drawn again over the kernels that it launched. */
    {"gpu_user_annotation", MEDEA_SPAN_RANGE, ANNOTATION, true},
    {"cuda_profiler_range", MEDEA_SPAN_RANGE, ANNOTATION, true},
    {"cuda_event", MEDEA_SPAN_RANGE, ANNOTATION, true},
    {"cuda_sync", MEDEA_SPAN_RANGE, SYNC_NOTE, true},
};

bool medea_chrome_is_device_argument(const char *key, size_t length)
{
#define FIELD(word)                                                                                \
    {                                                                                              \
        word, sizeof(word) - 1                                                                     \
    }
    static const medea_field keys[] = {FIELD("correlation"),
                                       FIELD("device"),
                                       FIELD("dev-id"),
                                       FIELD("stream"),
                                       FIELD("bytes"),
                                       FIELD("wait_on_stream"),
                                       FIELD("wait_on_cuda_event_record_corr_id"),
                                       FIELD("Collective name"),
                                       FIELD("Process Group Name"),
                                       FIELD("Process Group Ranks"),
                                       FIELD("Group size"),
                                       FIELD("In msg nelems"),
                                       FIELD("dtype")};
#undef FIELD
    for (size_t i = 0; i < MEDEA_COUNT(keys); i++)
        if (medea_field_equal(keys[i], (medea_field){key, length}))
            return true;
    return false;
}

/* All bits set if it is missing or negative. */
static uint64_t count_of(const chrome_event *event, const char *name)
{
    const char *text = medea_chrome_argument(event, name);
    int64_t value;
    return text && medea_parse_integer(text, strlen(text), &value) && value >= 0 ? (uint64_t)value
                                                                                 : UINT64_MAX;
}

static uint32_t id_of(const chrome_event *event, const char *name)
{
    return (uint32_t)count_of(event, name);
}

/* As in "stream 7" and "GPU0"; 0 without digits. */
static uint32_t number_in(const char *text)
{
    return (uint32_t)strtoul(text + strcspn(text, "0123456789"), NULL, 10);
}

static const struct category *category_of(const chrome_trace *trace, const chrome_event *event)
{
    const char *name = chrome_text(event, CHROME_CATEGORY);
    for (const struct category *known = categories; known < categories + MEDEA_COUNT(categories);
         known++) {
        if ((*name | ' ') != *known->name || strcasecmp(name, known->name) != 0)
            continue;
        /* Other programs use these two words for work of their own. */
        if (known->kind == MEDEA_SPAN_OVERHEAD && !trace->files[trace->file].is_pytorch)
            return NULL;
        const bool is_foreign = known->kind == MEDEA_SPAN_CALL && !known->is_only_pytorch &&
                                !medea_gpu_paradigm(chrome_text(event, CHROME_NAME));
        return is_foreign ? NULL : known;
    }
    return NULL;
}

static void note_wait(chrome_trace *trace, const chrome_event *event)
{
    const char *name = chrome_text(event, CHROME_NAME);
    const uint32_t call = id_of(event, "correlation");
    medea_event wait = {.kind = MEDEA_EVENT_DEVICE_WAIT,
                        .device = id_of(event, "device"),
                        .awaited_stream = id_of(event, "wait_on_stream"),
                        .request = count_of(event, "wait_on_cuda_event_record_corr_id")};
    if (strcmp(name, "Stream Wait Event") == 0) {
        wait.kind = MEDEA_EVENT_STREAM_WAIT;
        wait.stream = id_of(event, "stream");
    } else if (strcmp(name, "Stream Sync") == 0) {
        wait.awaited_stream = id_of(event, "stream");
    }
    if (call != MEDEA_NONE)
        medea_span_attach_wait(&trace->book, trace->file, call, wait);
}

static chrome_lane *stream_of(chrome_trace *trace, const chrome_event *event, const char *label)
{
    uint32_t device = id_of(event, "device");
    if (device == MEDEA_NONE)
        device = id_of(event, "dev-id");
    if (device == MEDEA_NONE)
        device = number_in(label ? label : chrome_text(event, CHROME_PROCESS));
    chrome_lane *lane = medea_chrome_lane(trace, event, CHROME_STREAM, device);
    if (lane && lane->spans.count + lane->mark_count == 0) {
        const uint32_t stream = id_of(event, "stream");
        lane->stream = (medea_stream_place){
            .device = device, .number = stream == MEDEA_NONE ? number_in(lane->thread) : stream};
    }
    return lane;
}

/* rocprof and TensorFlow have no categories, but name the pids of their devices. */
static bool is_named_as_stream(const chrome_trace *trace, const chrome_lane *lane)
{
    const char *label = trace->processes[lane->process].label;
    if (trace->files[lane->file].first_api)
        return medea_starts_with(label, "GPU") || strcmp(label, "COPY") == 0;
    return medea_starts_with(lane->label, "Stream #") && strstr(label, "/device:GPU");
}

chrome_lane *medea_chrome_place(chrome_trace *trace, const chrome_event *event,
                                medea_span_kind *kind)
{
    const struct category *category = category_of(trace, event);
    placing place = category ? category->place : THREAD;
    *kind = category ? category->kind : MEDEA_SPAN_RANGE;
    trace->files[trace->file].is_pytorch |= category && category->is_only_pytorch;
    if (place == SYNC_NOTE)
        note_wait(trace, event);
    if (place == SYNC_NOTE || place == ANNOTATION)
        return NULL;
    const char phase = *chrome_text(event, CHROME_PHASE);
    if (place == STREAM && phase == 'X')
        return stream_of(trace, event, NULL);
    chrome_lane *lane = medea_chrome_lane(trace, event, CHROME_STACK, 0);
    if (lane && place == STREAM) {
        const size_t thread = (size_t)(lane - trace->lanes);
        if ((lane = stream_of(trace, event, NULL)) != NULL)
            trace->lanes[thread].begun_stream = (uint32_t)(lane - trace->lanes) + 1;
        return lane;
    }
    if (lane && phase == 'E' && lane->begun_stream && lane->mark_count == 0)
        return &trace->lanes[lane->begun_stream - 1];
    if (lane && !category && is_named_as_stream(trace, lane)) {
        *kind = MEDEA_SPAN_ACTIVITY;
        return stream_of(trace, event, trace->processes[lane->process].label);
    }
    if (lane && place == THREAD)
        trace->processes[lane->process].is_host = true;
    return lane;
}

static uint64_t collective_bytes(const chrome_event *event)
{
    static const char *const types[] = {"Byte|Char|Bool|Float8_e4m3fn|Float8_e5m2",
                                        "Half|BFloat16|Short", "Float|Int", "Double|Long"};
    const char *type = medea_chrome_argument(event, "dtype");
    const uint64_t count = count_of(event, "In msg nelems");
    for (size_t i = 0; type && count < UINT64_MAX >> 4 && i < MEDEA_COUNT(types); i++)
        if (medea_field_is(medea_field_of(type), types[i]))
            return count << i;
    return MEDEA_UNKNOWN_BYTES;
}

/* Only two of a group's ranks take part in a send, so its place in the group's order tells nothing.
 */
static uint32_t communicator_of(chrome_trace *trace, const chrome_event *event)
{
    const char *group = medea_chrome_argument(event, "Process Group Name");
    const char *ranks = medea_chrome_argument(event, "Process Group Ranks");
    const char *operation = medea_chrome_argument(event, "Collective name");
    if (!group || (operation && medea_field_is(medea_field_of(operation), "send|recv")))
        return MEDEA_NONE;
    medea_text *name = &trace->scratch;
    medea_text_clear(name);
    medea_text_format(name, "process group %s%s%s", group, ranks ? " " : "", ranks ? ranks : "");
    const uint32_t id = medea_names_add(&trace->groups, medea_text_string(name), name->length);
    if (id == trace->run->communicator_count)
        medea_run_add_communicator(trace->run,
                                   &(medea_communicator){.name = medea_text_string(name)});
    trace->run->pool.failed |= id == MEDEA_NONE;
    return id;
}

void medea_chrome_describe(chrome_trace *trace, const chrome_event *event, medea_span_kind kind,
                           medea_raw_span *span)
{
    span->call = id_of(event, "correlation");
    medea_event activity = MEDEA_PLAIN_ACTIVITY;
    activity.bytes = count_of(event, "bytes");
    if (kind < MEDEA_SPAN_KERNEL) {
        if (activity.bytes != MEDEA_UNKNOWN_BYTES && span->call != MEDEA_NONE)
            trace->run->pool.failed |=
                !medea_map_insert(&trace->copy_bytes, span->call, activity.bytes);
        return;
    }
    if (medea_chrome_argument(event, "Collective name")) {
        activity.communicator = communicator_of(trace, event);
        activity.member_count = id_of(event, "Group size");
        activity.bytes = collective_bytes(event);
    }
    if (activity.bytes != MEDEA_UNKNOWN_BYTES || activity.communicator != MEDEA_NONE)
        medea_span_attach(&trace->book, span, activity);
}

void medea_chrome_size_copies(chrome_trace *trace, const chrome_lane *lane)
{
    for (size_t i = 0; lane->spans.is_stream && trace->copy_bytes.count && i < lane->spans.count;
         i++) {
        medea_raw_span *span = &lane->spans.items[i];
        const uint64_t *bytes = medea_map_find(&trace->copy_bytes, span->call);
        if (!bytes || span->detail != MEDEA_NONE)
            continue;
        medea_event activity = MEDEA_PLAIN_ACTIVITY;
        activity.bytes = *bytes;
        medea_span_attach(&trace->book, span, activity);
    }
}
