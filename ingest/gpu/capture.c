#include "ingest/gpu/capture.h"
#include "ingest/device_calls.h"
#include <stdlib.h>

enum { SPANS_WORTH_THREADS = 50000 };

uint32_t medea_capture_process_of(medea_capture *capture, uint64_t key,
                                  medea_capture_process process)
{
    const uint64_t *index =
        medea_reserve(capture->processes, capture->process_capacity, capture->process_count + 1)
            ? medea_map_insert(&capture->process_ids, key, capture->process_count)
            : NULL;
    capture->book.run->pool.failed |= !index;
    process.number = MEDEA_NONE;
    if (index && *index == capture->process_count)
        capture->processes[capture->process_count++] = process;
    return index ? (uint32_t)*index : MEDEA_NONE;
}

static medea_raw_span *add_span(medea_capture *capture, uint32_t process, bool is_stream,
                                uint64_t place, int64_t start_ns, int64_t end_ns)
{
    medea_run *run = capture->book.run;
    if (end_ns < start_ns || start_ns <= INT64_MIN / 2 || end_ns >= INT64_MAX / 2) {
        medea_run_repair(run, "malformed_event", 1,
                         "dropped a record that starts at %lld ns and ends at %lld ns",
                         (long long)start_ns, (long long)end_ns);
        return NULL;
    }
    const uint64_t *index =
        process != MEDEA_NONE &&
                medea_reserve(capture->lanes, capture->lane_capacity, capture->lane_count + 1)
            ? medea_map_insert(&capture->lane_ids,
                               medea_mix(place) + medea_pair_key(process, is_stream),
                               capture->lane_count)
            : NULL;
    if (!index) {
        run->pool.failed = true;
        return NULL;
    }
    if (*index == capture->lane_count)
        capture->lanes[capture->lane_count++] = (medea_capture_lane){
            .process = process,
            .thread = place,
            .stream = {.device = (uint32_t)(place >> 32), .number = (uint32_t)place},
            .spans = {.is_stream = is_stream, .scope = process}};
    return medea_span_add(&capture->book, &capture->lanes[*index].spans, start_ns, end_ns);
}

medea_raw_span *medea_capture_on_thread(medea_capture *capture, uint32_t process, uint64_t thread,
                                        int64_t start_ns, int64_t end_ns)
{
    return add_span(capture, process, false, thread, start_ns, end_ns);
}

medea_raw_span *medea_capture_on_stream(medea_capture *capture, uint32_t process, uint32_t device,
                                        uint32_t stream, int64_t start_ns, int64_t end_ns)
{
    return add_span(capture, process, true, medea_pair_key(device, stream), start_ns, end_ns);
}

static int compare_lanes(const void *left, const void *right, void *context)
{
    const medea_capture_lane *a = left, *b = right;
    const medea_capture_process *processes = context;
    const medea_capture_process *of_a = &processes[a->process], *of_b = &processes[b->process];
    if (of_a->rank != of_b->rank)
        return (uint64_t)of_a->rank < (uint64_t)of_b->rank ? -1 : 1;
    if (of_a->pid != of_b->pid)
        return of_a->pid < of_b->pid ? -1 : 1;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    if (a->spans.is_stream != b->spans.is_stream)
        return a->spans.is_stream ? 1 : -1;
    if (!a->spans.is_stream && (a->thread == of_a->pid) != (b->thread == of_a->pid))
        return a->thread == of_a->pid ? -1 : 1;
    return (a->thread > b->thread) - (a->thread < b->thread);
}

static const char *lane_name(medea_capture *capture, const medea_capture_lane *lane)
{
    medea_pool *pool = &capture->book.run->pool;
    const medea_capture_process *process = &capture->processes[lane->process];
    const char *prefix = "";
    if (process->rank >= 0)
        prefix = medea_pool_format(pool, "rank %lld ", (long long)process->rank);
    else if (capture->lanes[0].process != capture->lanes[capture->lane_count - 1].process)
        prefix = medea_pool_format(pool, "process %u ", process->number);
    if (lane->spans.is_stream)
        return medea_pool_format(pool, "%sdevice %u stream %u", prefix, lane->stream.device,
                                 lane->stream.number);
    return medea_pool_format(pool, "%sthread %llu", prefix, (unsigned long long)lane->thread);
}

static void add_locations(medea_capture *capture)
{
    medea_run *run = capture->book.run;
    medea_names taken = {0};
    medea_map devices = {0};
    medea_location location = {0};
    for (medea_capture_lane *lane = capture->lanes; lane < capture->lanes + capture->lane_count;
         lane++) {
        medea_capture_process *process = &capture->processes[lane->process];
        if (lane > capture->lanes && lane->process != lane[-1].process)
            location = (medea_location){.process = location.process + 1};
        process->number = location.process;
        location.host = process->host;
        location.name = lane_name(capture, lane);
        location.kind = lane->spans.is_stream ? MEDEA_LOCATION_DEVICE : MEDEA_LOCATION_THREAD;
        if (lane->spans.is_stream) {
            location.stream = lane->stream;
            location.stream.device_id =
                medea_gpu_device_id(run, &devices, process->machine, lane->stream.device);
        }
        medea_span_add_locations(&capture->book, &lane->spans, &taken, &location,
                                 !lane->spans.is_stream);
    }
    medea_names_release(&taken);
    medea_map_release(&devices);
    medea_trace_set_size(run);
}

medea_status medea_capture_define(medea_capture *capture, const char *name, medea_error *err)
{
    medea_run *run = capture->book.run;
    if (run->pool.failed)
        return medea_fail_memory(err);
    if (capture->lane_count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "%s holds no kernels, copies, calls or ranges%s%s",
                          name, run->repair_count ? ": " : "",
                          run->repair_count ? run->repairs[0].message : "");
    qsort_r(capture->lanes, capture->lane_count, sizeof *capture->lanes, compare_lanes,
            capture->processes);
    bool ok = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok) if (capture->book.order > SPANS_WORTH_THREADS)
    for (size_t i = 0; i < capture->lane_count; i++)
        ok = medea_span_nest(&capture->book, &capture->lanes[i].spans) && ok;
    if (ok) {
        medea_span_define_regions(&capture->book);
        add_locations(capture);
    }
    return ok && !run->pool.failed ? MEDEA_OK : medea_fail_memory(err);
}

medea_status medea_capture_deliver(medea_capture *capture, medea_sink *sink, medea_error *err)
{
    medea_status status = MEDEA_OK;
    size_t failed_lane = SIZE_MAX;
#pragma omp parallel for schedule(dynamic) if (capture->book.order > SPANS_WORTH_THREADS)
    for (size_t i = 0; i < capture->lane_count; i++) {
        medea_error own;
        const medea_status its =
            medea_span_deliver(&capture->book, &capture->lanes[i].spans, sink, &own);
#pragma omp critical(medea_capture_failure)
        if (its != MEDEA_OK && i < failed_lane) {
            failed_lane = i;
            status = its;
            if (err)
                *err = own;
        }
    }
    return status == MEDEA_OK ? sink->end_run(sink, err) : status;
}

void medea_capture_release(medea_capture *capture)
{
    for (size_t i = 0; i < capture->lane_count; i++)
        free(capture->lanes[i].spans.items);
    free(capture->lanes);
    free(capture->processes);
    medea_map_release(&capture->process_ids);
    medea_map_release(&capture->lane_ids);
    medea_span_book_release(&capture->book);
}
