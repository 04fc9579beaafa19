/* The tables of CUDA and NVTX. */
#include "ingest/nsight/export.h"
#include <stdio.h>
#include <stdlib.h>

#define CUPTI "CUPTI_ACTIVITY_KIND_"
#define ON_STREAM "start! end! globalPid deviceId streamId correlationId "
enum { START, END, OWNER, DEVICE, STREAM, CALL, FIRST_OWN };

static uint32_t id_of(int64_t value)
{
    return value < 0 ? MEDEA_NONE : (uint32_t)value;
}

static uint32_t number_of(int64_t value)
{
    return value < 0 ? 0 : (uint32_t)value;
}

static medea_raw_span *on_stream(nsight_export *self, const nsight_row *row)
{
    medea_raw_span *span = medea_capture_on_stream(
        &self->capture, medea_nsight_process(self, row->at[OWNER]), number_of(row->at[DEVICE]),
        number_of(row->at[STREAM]), medea_nsight_time(self, row->at[START]),
        medea_nsight_time(self, row->at[END]));
    if (span)
        span->call = id_of(row->at[CALL]);
    return span;
}

static void read_kernel(void *context, const nsight_row *row)
{
    enum { DEMANGLED = FIRST_OWN, SHORT };
    medea_raw_span *span = on_stream(context, row);
    if (span)
        span->name = medea_nsight_name(
            context, row->at[row->at[DEMANGLED] == NSIGHT_NULL ? SHORT : DEMANGLED],
            MEDEA_SPAN_KERNEL);
}

static void add_activity(nsight_export *self, const nsight_row *row, medea_span_kind kind,
                         const char *name, int64_t bytes)
{
    medea_raw_span *span = on_stream(self, row);
    if (!span)
        return;
    span->name = medea_span_name(&self->capture.book, kind, name, strlen(name));
    medea_event activity = MEDEA_PLAIN_ACTIVITY;
    activity.bytes = (uint64_t)bytes;
    if (bytes >= 0)
        medea_span_attach(&self->capture.book, span, activity);
}

/* Copies get the names that PyTorch gives them. The numbers are CUPTI's, and Nsight's for memory.
 */
static void read_copy(void *context, const nsight_row *row)
{
    enum { BYTES = FIRST_OWN, KIND, FROM, TO };
    static const char *const kinds[] = {"Memcpy",      "Memcpy HtoD", "Memcpy DtoH", "Memcpy HtoA",
                                        "Memcpy AtoH", "Memcpy AtoA", "Memcpy AtoD", "Memcpy DtoA",
                                        "Memcpy DtoD", "Memcpy HtoH", "Memcpy PtoP", "Memcpy HtoD",
                                        "Memcpy DtoH", "Memcpy DtoD"};
    static const char *const memories[] = {"Pageable", "Pinned", "Device", "Array", "Managed"};
    const uint64_t kind = (uint64_t)row->at[KIND];
    const uint64_t from = (uint64_t)row->at[FROM], to = (uint64_t)row->at[TO];
    char name[48];
    char *end = stpcpy(name, kinds[kind < MEDEA_COUNT(kinds) ? kind : 0]);
    if (from < MEDEA_COUNT(memories) && to < MEDEA_COUNT(memories))
        stpcpy(stpcpy(stpcpy(stpcpy(stpcpy(end, " ("), memories[from]), " -> "), memories[to]),
               ")");
    add_activity(context, row, MEDEA_SPAN_COPY, name, row->at[BYTES]);
}

static void read_fill(void *context, const nsight_row *row)
{
    add_activity(context, row, MEDEA_SPAN_FILL, "Memset", row->at[FIRST_OWN]);
}

/* Unless it is asked for their nodes, Nsight records a graph as a whole. */
static void read_graph(void *context, const nsight_row *row)
{
    char name[48];
    snprintf(name, sizeof name, "CUDA graph %u", number_of(row->at[FIRST_OWN]));
    add_activity(context, row, MEDEA_SPAN_KERNEL, name, NSIGHT_NULL);
}

static void read_call(void *context, const nsight_row *row)
{
    enum {
        ID = 3,
        NAME,
        CLASS,
        BACKTRACE = 67 /* a second row for a call whose stack was taken */
    };
    medea_raw_span *span =
        row->at[CLASS] == BACKTRACE ? NULL : medea_nsight_on_thread(context, row);
    if (!span)
        return;
    span->name = medea_nsight_name(context, row->at[NAME], MEDEA_SPAN_CALL);
    span->call = id_of(row->at[ID]);
}

/* PyTorch's emit_nvtx numbers every range, which would make a region of each. */
static medea_field without_numbering(medea_field text)
{
    static const char *const tails[] = {", op_id = ", ", seq = ", ", sizes = ", ", stashed seq = "};
    for (const char *comma = text.text; (comma = strchr(comma, ',')) != NULL; comma++)
        for (size_t i = 0; i < MEDEA_COUNT(tails); i++)
            if (medea_starts_with(comma, tails[i]))
                return medea_field_between(text.text, comma);
    return text;
}

static void read_range(void *context, const nsight_row *row)
{
    enum { TYPE = 3, TEXT_ID };
    enum { PUSHED = 59, STARTED = 60, TRANSLATED_PUSHED = 70, TRANSLATED_STARTED = 71 };
    nsight_export *self = context;
    const int64_t type = row->at[TYPE];
    if (type != PUSHED && type != STARTED && type != TRANSLATED_PUSHED &&
        type != TRANSLATED_STARTED && (type != NSIGHT_NULL || row->at[END] == NSIGHT_NULL))
        return;
    const char *registered = row->text.text ? NULL : medea_nsight_string(self, row->at[TEXT_ID]);
    medea_field text = row->text.text ? row->text : medea_field_of(registered ? registered : "");
    text = without_numbering(text);
    medea_text_clear(&self->scratch);
    medea_text_add_utf8(&self->scratch, text.text, text.length);
    nsight_row ended = *row;
    if (row->at[END] == NSIGHT_NULL) {
        ended.at[END] = MEDEA_MAX(self->last_ns, row->at[START]);
        medea_run_repair(self->capture.book.run, "unbalanced_visits", 1,
                         "'%.100s' begins and never ends; it is taken to last until the trace ends",
                         medea_text_string(&self->scratch));
    }
    medea_raw_span *span = medea_nsight_on_thread(self, &ended);
    if (span)
        medea_span_name_range(&self->capture.book, span, medea_text_string(&self->scratch),
                              self->scratch.length, true);
}

/* A stream waits for an event, which an earlier call has recorded in another stream. */
typedef struct {
    uint32_t process, event, call, stream;
} event_record;

typedef struct {
    nsight_export *export;
    event_record *items;
    size_t count, capacity;
} event_records;

static int compare_records(const void *left, const void *right)
{
    const event_record *a = left, *b = right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    if (a->event != b->event)
        return a->event < b->event ? -1 : 1;
    return (a->call > b->call) - (a->call < b->call);
}

static void read_record(void *context, const nsight_row *row)
{
    event_records *records = context;
    const event_record record = {medea_nsight_process(records->export, row->at[0]),
                                 id_of(row->at[1]), id_of(row->at[2]), id_of(row->at[3])};
    if (medea_reserve(records->items, records->capacity, records->count + 1))
        records->items[records->count++] = record;
    else
        records->export->capture.book.run->pool.failed = true;
}

/* The ids of a process's calls rise with time. */
static const event_record *latest_record(const event_records *records, event_record wait)
{
    size_t low = 0, high = records->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (compare_records(&records->items[middle], &wait) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const event_record *found = low > 0 ? &records->items[low - 1] : NULL;
    return found && found->process == wait.process && found->event == wait.event ? found : NULL;
}

static void read_wait(void *context, const nsight_row *row)
{
    enum { TYPE = FIRST_OWN, EVENT };
    enum { FOR_EVENT = 1, STREAM_FOR_EVENT, FOR_STREAM };
    const event_records *records = context;
    nsight_export *self = records->export;
    const event_record own = {medea_nsight_process(self, row->at[OWNER]), id_of(row->at[EVENT]),
                              id_of(row->at[CALL]), id_of(row->at[STREAM])};
    const int64_t type = row->at[TYPE];
    const event_record *record =
        type == FOR_EVENT || type == STREAM_FOR_EVENT ? latest_record(records, own) : NULL;
    /* Where processes see different GPUs, this table's deviceId is not that of the kernels'. */
    medea_event wait = {.kind = MEDEA_EVENT_DEVICE_WAIT,
                        .device = MEDEA_NONE,
                        .awaited_stream = type == FOR_STREAM ? own.stream : MEDEA_NONE,
                        .request = record ? record->call : MEDEA_NO_REQUEST};
    if (record)
        wait.awaited_stream = record->stream;
    if (type == STREAM_FOR_EVENT) {
        wait.kind = MEDEA_EVENT_STREAM_WAIT;
        wait.stream = own.stream;
    }
    if (type == STREAM_FOR_EVENT || wait.awaited_stream != MEDEA_NONE)
        medea_span_attach_wait(&self->capture.book, own.process, own.call, wait);
}

static medea_status read_waits(nsight_export *self, medea_error *err)
{
    event_records records = {self, NULL, 0, 0};
    medea_status status =
        medea_nsight_scan(&self->database, CUPTI "CUDA_EVENT",
                          "globalPid eventId correlationId streamId", read_record, &records, err);
    if (records.count > 0)
        qsort(records.items, records.count, sizeof *records.items, compare_records);
    if (status == MEDEA_OK)
        status = medea_nsight_scan(
            &self->database, CUPTI "SYNCHRONIZATION",
            "start end globalPid deviceId streamId correlationId syncType eventId", read_wait,
            &records, err);
    free(records.items);
    return status;
}

medea_status medea_nsight_read_cuda(nsight_export *self, medea_error *err)
{
    static const struct {
        const char *table, *columns;
        nsight_row_reader *read;
    } tables[] = {
        {CUPTI "KERNEL", ON_STREAM "demangledName shortName", read_kernel},
        {CUPTI "MEMCPY", ON_STREAM "bytes copyKind srcKind dstKind", read_copy},
        {CUPTI "MEMSET", ON_STREAM "bytes", read_fill},
        {CUPTI "GRAPH_TRACE", ON_STREAM "graphId", read_graph},
        {CUPTI "RUNTIME", "start! end! globalTid correlationId nameId! eventClass", read_call},
        {"NVTX_EVENTS", "start! end! globalTid eventType textId text$", read_range},
    };
    medea_status status = MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < MEDEA_COUNT(tables); i++)
        status = medea_nsight_scan(&self->database, tables[i].table, tables[i].columns,
                                   tables[i].read, self, err);
    return status == MEDEA_OK ? read_waits(self, err) : status;
}
