/* Chrome trace-event JSON, one file or a file per rank. */
#include "ingest/chrome/trace.h"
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
    const char *label = trace->processes[lane->process].label;
    const bool is_rocm_device = trace->files[lane->file].is_one_process &&
                                (medea_starts_with(label, "GPU") || strcmp(label, "COPY") == 0);
    return lane->on_device || lane->kind == CHROME_ASYNC || is_rocm_device ||
                   strstr(label, "/device:GPU")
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
        if (lane->level_count == 0 && !lane->has_samples)
            continue;
        order[count] =
            (ordered_lane){trace->files[lane->file].rank,
                           lane->process,
                           i,
                           kind_of(trace, lane),
                           lane->thread,
                           strcmp(lane->thread, trace->processes[lane->process].id) == 0};
        if (order[count++].kind != MEDEA_LOCATION_THREAD)
            continue;
        has_thread[lane->process] = true;
        if (!hosts[lane->file])
            hosts[lane->file] = lane->process + 1;
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t file = trace->lanes[order[i].lane].file;
        if (hosts[file] && (!has_thread[order[i].owner] || trace->files[file].is_one_process))
            order[i].owner = hosts[file] - 1;
    }
    qsort_r(order, count, sizeof *order, compare_lanes, trace);
    return count;
}

static const char *lane_name(chrome_trace *trace, const ordered_lane *place, uint32_t process,
                             bool names_process)
{
    medea_pool *pool = &trace->run->pool;
    const chrome_lane *lane = &trace->lanes[place->lane];
    const chrome_process *pid = &trace->processes[lane->process];
    const char *prefix = "";
    if (place->rank >= 0)
        prefix = medea_pool_format(pool, "rank %lld ", (long long)place->rank);
    else if (names_process)
        prefix = medea_pool_format(pool, "process %u ", process);
    if (lane->kind != CHROME_STACK)
        return medea_pool_format(pool, "%s%s", prefix,
                                 lane->kind == CHROME_ASYNC ? "async" : "counters");
    const bool is_other_pid = place->owner != lane->process && !lane->on_device && *pid->label;
    if (is_other_pid)
        prefix = medea_pool_format(pool, "%s%s ", prefix, pid->label);
    int length = (int)strlen(lane->label);
    while (length > 0 && lane->label[length - 1] == ' ')
        length--;
    if (length > 0)
        return medea_pool_format(pool, "%s%.*s", prefix, length, lane->label);
    return medea_pool_format(pool, "%s%s %s", prefix,
                             place->kind == MEDEA_LOCATION_DEVICE ? "stream" : "thread",
                             *lane->thread ? lane->thread : "0");
}

static void add_levels(medea_run *run, medea_names *taken, chrome_lane *lane,
                       medea_location *location)
{
    const char *name = location->name;
    lane->first_location = (uint32_t)run->location_count;
    for (uint32_t level = 0; level < MEDEA_MAX(lane->level_count, 1); level++) {
        if (level > 0) {
            location->name = medea_pool_format(&run->pool, "%s lane %u", name, level + 1);
            location->kind = MEDEA_LOCATION_DEVICE; /* not one more thread */
        }
        medea_trace_add_location(run, taken, *location);
        location->thread++;
    }
    if (lane->moved_count > 0 && lane->kind == CHROME_STACK)
        medea_run_repair(run, "overlap", lane->moved_count,
                         "spans of %s overlap without nesting; the later one is kept in an extra "
                         "lane, so the spans add up to more than its busy time of %.9g s",
                         name, lane->busy_s);
}

static void add_locations(chrome_trace *trace, const ordered_lane *order, size_t count)
{
    medea_names taken = {0};
    medea_location location = {0};
    const bool has_several = order[0].owner != order[count - 1].owner;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && order[i].owner != order[i - 1].owner)
            location = (medea_location){.process = location.process + 1};
        location.kind = order[i].kind;
        location.name = lane_name(trace, &order[i], location.process, has_several);
        add_levels(trace->run, &taken, &trace->lanes[order[i].lane], &location);
    }
    medea_names_release(&taken);
    medea_trace_set_size(trace->run);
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
    for (size_t i = 0; i < trace->lane_count && !run->pool.failed; i++)
        if (!medea_chrome_nest(trace, &trace->lanes[i]))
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
        const chrome_lane *lane = &trace->lanes[order[i].lane];
        status = lane->has_samples ? medea_timeline_deliver(&trace->samples, order[i].lane,
                                                            add_base, &trace->files[lane->file],
                                                            sink, lane->first_location, err)
                                   : medea_chrome_deliver(trace, lane, sink, err);
    }
    return status == MEDEA_OK ? sink->end_run(sink, err) : status;
}

static medea_status begin(chrome_trace *trace, size_t file_count, medea_sink *sink,
                          medea_error *err)
{
    const medea_status status = sink->begin_run(sink, NULL, &trace->run, err);
    if (status != MEDEA_OK)
        return status;
    trace->files = medea_pool_take(&trace->run->pool, file_count, sizeof(chrome_file));
    return trace->files ? MEDEA_OK : medea_fail_memory(err);
}

static medea_status read_file(chrome_trace *trace, medea_input *input, medea_error *err)
{
    chrome_file *file = &trace->files[trace->file];
    *file = (chrome_file){.rank = -1, .last_ns = INT64_MIN};
    const medea_status status = medea_chrome_parse(trace, input, err);
    /* A base that cannot be added belongs to times that already count from the epoch. */
    if (file->base_ns < 0 || file->base_ns > INT64_MAX / 2 || file->last_ns > file->base_ns / 2)
        file->base_ns = 0;
    medea_map_release(&trace->process_ids);
    medea_map_release(&trace->lane_ids);
    trace->file++;
    return status;
}

static void release(chrome_trace *trace)
{
    for (size_t i = 0; i < trace->lane_count; i++) {
        free(trace->lanes[i].spans);
        free(trace->lanes[i].marks);
    }
    free(trace->lanes);
    free(trace->processes);
    medea_map_release(&trace->exported_threads);
    medea_names_release(&trace->words);
    medea_text_release(&trace->scratch);
    medea_timeline_release(&trace->samples);
}

static medea_status read_one(medea_input *input, medea_sink *sink, medea_error *err)
{
    chrome_trace trace = {.is_alone = true};
    medea_status status = begin(&trace, 1, sink, err);
    if (status == MEDEA_OK)
        status = read_file(&trace, input, err);
    if (status == MEDEA_OK)
        status = trace.is_exported ? medea_chrome_deliver_restored(&trace, input->name, sink, err)
                                   : deliver(&trace, 1, input->name, sink, err);
    release(&trace);
    return status;
}

static medea_status read_together(const char *const *paths, size_t count,
                                  const medea_read_options *options, medea_sink *sink,
                                  medea_error *err)
{
    chrome_trace trace = {0};
    medea_status status = begin(&trace, count, sink, err);
    for (size_t i = 0; i < count && status == MEDEA_OK; i++) {
        medea_input *input = NULL;
        status = medea_input_open(paths[i], options, &input, err);
        if (status == MEDEA_OK)
            status = read_file(&trace, input, err);
        medea_input_close(input);
    }
    if (status == MEDEA_OK)
        status = deliver(&trace, count, paths[0], sink, err);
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
    .read = read_one,
    .read_together = read_together,
};
