/* Chrome trace-event JSON, one file or a file per rank. */
#include "ingest/chrome/trace.h"
#include "ingest/device_calls.h"
#include "ingest/format.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t rank;
    uint32_t owner; /* the trace's process that stands for the run's */
    uint32_t lane;
    medea_location_kind kind;
    const char *thread;
    bool is_main;
} ordered_lane;

/* Asynchronous spans run beside the threads, as a device's do. */
static medea_location_kind kind_of(const chrome_trace *trace, const chrome_lane *lane)
{
    if (lane->kind == CHROME_COUNTERS)
        return MEDEA_LOCATION_SENSOR;
    return lane->kind != CHROME_STACK ||
                   strstr(trace->processes[lane->process].label, "/device:GPU")
               ? MEDEA_LOCATION_DEVICE
               : MEDEA_LOCATION_THREAD;
}

static int compare_lanes(const void *left, const void *right, void *context)
{
    const ordered_lane *a = left, *b = right;
    const chrome_trace *trace = context;
    const uint32_t a_file = trace->lanes[a->lane].file, b_file = trace->lanes[b->lane].file;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a_file != b_file)
        return a_file < b_file ? -1 : 1;
    if (a->owner != b->owner)
        return strverscmp(trace->processes[a->owner].id, trace->processes[b->owner].id);
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->is_main != b->is_main)
        return a->is_main ? -1 : 1;
    const uint32_t a_device = trace->lanes[a->lane].stream.device;
    const uint32_t b_device = trace->lanes[b->lane].stream.device;
    if (a_device != b_device)
        return a_device < b_device ? -1 : 1;
    const int by_thread = strverscmp(a->thread, b->thread);
    return by_thread ? by_thread : (a->lane > b->lane) - (a->lane < b->lane);
}

/* A pid without threads, such as a GPU's, belongs to the first process of its file. Returns how
 * many lanes hold anything. */
static size_t order_lanes(chrome_trace *trace, size_t file_count, ordered_lane *order)
{
    bool *has_thread = medea_pool_take(&trace->run->pool, trace->process_count, sizeof(bool));
    uint32_t *hosts = medea_pool_take(&trace->run->pool, file_count, sizeof *hosts); /* index + 1 */
    size_t count = 0;
    for (uint32_t i = 0; has_thread && hosts && i < trace->lane_count; i++) {
        const chrome_lane *lane = &trace->lanes[i];
        if (lane->spans.level_count == 0 && !lane->has_samples)
            continue;
        order[count] =
            (ordered_lane){trace->files[lane->file].rank,
                           lane->process,
                           i,
                           kind_of(trace, lane),
                           lane->thread,
                           strcmp(lane->thread, trace->processes[lane->process].id) == 0};
        if (order[count++].kind != MEDEA_LOCATION_THREAD ||
            !trace->processes[lane->process].is_host)
            continue;
        has_thread[lane->process] = true;
        if (!hosts[lane->file])
            hosts[lane->file] = lane->process + 1;
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t file = trace->lanes[order[i].lane].file;
        if (!hosts[file] && trace->files[file].is_one_process)
            hosts[file] = order[i].owner + 1;
        if (hosts[file] && (!has_thread[order[i].owner] || trace->files[file].is_one_process))
            order[i].owner = hosts[file] - 1;
        order[i].is_main &= order[i].owner == trace->lanes[order[i].lane].process;
    }
    qsort_r(order, count, sizeof *order, compare_lanes, trace);
    return count;
}

static const char *lane_name(chrome_trace *trace, const ordered_lane *place, uint32_t process,
                             bool names_process, bool names_device)
{
    medea_pool *pool = &trace->run->pool;
    const chrome_lane *lane = &trace->lanes[place->lane];
    const chrome_process *pid = &trace->processes[lane->process];
    const char *prefix = "";
    if (place->rank >= 0)
        prefix = medea_pool_format(pool, "rank %lld ", (long long)place->rank);
    else if (names_process)
        prefix = medea_pool_format(pool, "process %u ", process);
    if (lane->kind == CHROME_ASYNC || lane->kind == CHROME_COUNTERS)
        return medea_pool_format(pool, "%s%s", prefix,
                                 lane->kind == CHROME_ASYNC ? "async" : "counters");
    const bool is_other_pid =
        place->owner != lane->process && !trace->files[lane->file].is_pytorch && *pid->label;
    if (is_other_pid)
        prefix = medea_pool_format(pool, "%s%s ", prefix, pid->label);
    if (lane->kind == CHROME_STREAM && names_device)
        prefix = medea_pool_format(pool, "%sdevice %u ", prefix, lane->stream.device);
    if (lane->kind == CHROME_STREAM)
        return medea_pool_format(pool, "%sstream %u", prefix, lane->stream.number);
    int length = (int)strlen(lane->label);
    while (length > 0 && lane->label[length - 1] == ' ')
        length--;
    if (length > 0)
        return medea_pool_format(pool, "%s%.*s", prefix, length, lane->label);
    return medea_pool_format(pool, "%s%s %s", prefix,
                             place->kind == MEDEA_LOCATION_DEVICE ? "stream" : "thread",
                             *lane->thread ? lane->thread : "0");
}

/* Whether the process that begins at order[0] has several devices. */
static bool has_devices(const chrome_trace *trace, const ordered_lane *order, size_t count)
{
    const chrome_lane *first = NULL;
    for (size_t i = 0; i < count && order[i].owner == order[0].owner; i++) {
        const chrome_lane *lane = &trace->lanes[order[i].lane];
        if (lane->kind == CHROME_STREAM && !first)
            first = lane;
        if (lane->kind == CHROME_STREAM && lane->stream.device != first->stream.device)
            return true;
    }
    return false;
}

static void add_locations(chrome_trace *trace, const ordered_lane *order, size_t count)
{
    medea_run *run = trace->run;
    medea_names taken = {0};
    medea_map devices = {0};
    medea_location location = {0};
    const bool has_several = order[0].owner != order[count - 1].owner;
    bool names_device = has_devices(trace, order, count);
    int64_t world_size = 0;
    for (size_t i = 0; i < count; i++) {
        chrome_lane *lane = &trace->lanes[order[i].lane];
        if (i > 0 && order[i].owner != order[i - 1].owner) {
            location = (medea_location){.process = location.process + 1};
            names_device = has_devices(trace, order + i, count - i);
        }
        location.kind = order[i].kind;
        location.name = lane_name(trace, &order[i], location.process, has_several, names_device);
        location.stream = lane->stream;
        if (lane->kind == CHROME_STREAM)
            location.stream.device_id =
                medea_gpu_device_id(run, &devices, location.process, lane->stream.device);
        medea_span_add_locations(&trace->book, &lane->spans, &taken, &location,
                                 lane->kind == CHROME_STACK);
        world_size = MEDEA_MAX(world_size, trace->files[lane->file].world_size);
    }
    medea_names_release(&taken);
    medea_map_release(&devices);
    medea_trace_set_size(run);
    medea_gpu_note_ranks(run, world_size);
}

static bool add_base(void *context, medea_event *event)
{
    event->time_ns += ((const chrome_file *)context)->base_ns;
    return true;
}

static medea_status deliver(chrome_trace *trace, size_t file_count, const char *name,
                            medea_sink *sink, medea_error *err)
{
    medea_run *run = trace->run;
    medea_span_define_regions(&trace->book);
    medea_chrome_join_windows(trace, file_count);
    for (size_t i = 0; i < trace->lane_count && !run->pool.failed; i++)
        if (!medea_span_nest(&trace->book, &trace->lanes[i].spans))
            run->pool.failed = true;
    ordered_lane *order = medea_pool_take(&run->pool, trace->lane_count, sizeof *order);
    const size_t count = order ? order_lanes(trace, file_count, order) : 0;
    if (count > 0)
        add_locations(trace, order, count);
    if (run->pool.failed)
        return medea_fail_memory(err);
    if (count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "%s holds no spans and no counters%s%s", name,
                          run->repair_count ? ": " : "",
                          run->repair_count ? run->repairs[0].message : "");
    medea_status status = MEDEA_OK;
    for (size_t i = 0; i < count && status == MEDEA_OK; i++) {
        chrome_lane *lane = &trace->lanes[order[i].lane];
        status = lane->has_samples
                     ? medea_timeline_deliver(&trace->samples, order[i].lane, add_base,
                                              &trace->files[lane->spans.scope], sink,
                                              lane->spans.first_location, err)
                     : medea_span_deliver(&trace->book, &lane->spans, sink, err);
    }
    return status == MEDEA_OK ? sink->end_run(sink, err) : status;
}

static medea_status begin(chrome_trace *trace, size_t file_count, medea_sink *sink,
                          medea_error *err)
{
    const medea_status status = sink->begin_run(sink, NULL, &trace->run, err);
    if (status != MEDEA_OK)
        return status;
    trace->book.run = trace->run;
    trace->files = medea_pool_take(&trace->run->pool, file_count, sizeof(chrome_file));
    return trace->files ? MEDEA_OK : medea_fail_memory(err);
}

static void finish_lane(chrome_trace *trace, chrome_lane *lane, int64_t base_ns)
{
    medea_chrome_pair_marks(trace, lane);
    medea_chrome_size_copies(trace, lane);
    for (size_t i = 0; base_ns != 0 && i < lane->spans.count; i++) {
        lane->spans.items[i].start_ns += base_ns;
        lane->spans.items[i].end_ns += base_ns;
    }
}

static medea_status read_file(void *context, medea_input *input, medea_error *err)
{
    chrome_trace *trace = context;
    chrome_file *file = &trace->files[trace->file];
    *file = (chrome_file){.rank = -1, .first_ns = INT64_MAX, .last_ns = INT64_MIN};
    const size_t first_lane = trace->lane_count;
    const medea_status status = medea_chrome_parse(trace, input, err);
    /* A base that cannot be added belongs to times that already count from the epoch. */
    if (file->base_ns < 0 || file->base_ns > INT64_MAX / 2 || file->last_ns > file->base_ns / 2)
        file->base_ns = 0;
    for (size_t i = first_lane; status == MEDEA_OK && i < trace->lane_count; i++)
        finish_lane(trace, &trace->lanes[i], file->base_ns);
    medea_map_release(&trace->global_lanes);
    medea_map_release(&trace->copy_bytes);
    medea_map_release(&trace->process_ids);
    medea_map_release(&trace->lane_ids);
    trace->file++;
    return status;
}

static void release(chrome_trace *trace)
{
    for (size_t i = 0; i < trace->lane_count; i++) {
        free(trace->lanes[i].spans.items);
        free(trace->lanes[i].marks);
    }
    free(trace->lanes);
    free(trace->processes);
    medea_map_release(&trace->exported_threads);
    medea_names_release(&trace->words);
    medea_names_release(&trace->groups);
    medea_span_book_release(&trace->book);
    medea_text_release(&trace->scratch);
    medea_timeline_release(&trace->samples);
}

static medea_status read_chrome(medea_input *input, medea_sink *sink, medea_error *err)
{
    chrome_trace trace = {.is_alone = input->part_count == 1};
    medea_status status = begin(&trace, input->part_count, sink, err);
    if (status == MEDEA_OK)
        status = medea_input_each(input, read_file, &trace, err);
    if (status == MEDEA_OK)
        status = trace.is_exported ? medea_chrome_deliver_restored(&trace, input->name, sink, err)
                                   : deliver(&trace, input->part_count, input->name, sink, err);
    release(&trace);
    return status;
}

static medea_match recognise(const medea_input *input)
{
    if (input->is_folder)
        return MEDEA_MATCH_NONE;
    const char *head = input->head + strspn(input->head, " \t\r\n");
    if ((*head == '{' && strstr(head, "\"traceEvents\"")) ||
        ((*head == '[' || medea_chrome_is_lines(input)) && strstr(head, "\"ph\"") &&
         (strstr(head, "\"ts\"") || strstr(head, "\"pid\""))))
        return MEDEA_MATCH_SURE;
    const bool has_preamble =
        strstr(head, "\"schemaVersion\"") || strstr(head, "\"stackFrames\"") ||
        strstr(head, "\"displayTimeUnit\"") || strstr(head, "\"otherData\"") ||
        strstr(head, "\"deviceProperties\"") || strstr(head, "\"distributedInfo\"") ||
        strstr(head, "\"systemTraceEvents\"");
    return *head == '{' && has_preamble ? MEDEA_MATCH_LIKELY : MEDEA_MATCH_NONE;
}

const medea_format medea_chrome_format = {
    .name = "chrome",
    .description = "Chrome trace-event JSON (PyTorch, ROCm, clang, uftrace)",
    .recognise = recognise,
    .read = read_chrome,
    .reads_parts = true,
    .are_parts = medea_chrome_are_parts,
};
