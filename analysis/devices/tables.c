#include "analysis/devices/devices.h"
#include "base/sort.h"
#include <string.h>

static medea_value seconds(double time_ns)
{
    return medea_real(time_ns / 1e9);
}

/* A location's name begins with that of its process, such as "rank 3". */
const char *medea_device_name(const medea_run *run, uint32_t stream, medea_pool *pool)
{
    const medea_location *at = &run->locations[stream];
    const size_t word = strcspn(at->name, " ");
    const size_t digits = at->name[word] ? strspn(at->name + word + 1, "0123456789") : 0;
    if (run->process_count > 1 && digits > 0)
        return medea_pool_format(pool, "GPU %u of %.*s", at->stream.device,
                                 (int)(word + 1 + digits), at->name);
    return medea_pool_format(pool, "GPU %u", at->stream.device);
}

static void add_devices(const medea_device_usage *usage, medea_result *result)
{
    medea_table *devices = medea_result_table(
        result, "devices", "Each device's time", MEDEA_SHOW_HEAD,
        "device:id process:id span:seconds compute:seconds exposed_communication:seconds "
        "exposed_memory:seconds idle:seconds communication:seconds collective_wait:seconds");
    medea_table *idle = medea_result_table(
        result, "idle", "Why each device was idle", MEDEA_SHOW_HEAD,
        "device:id process:id late_launch:seconds other_stream:seconds between_kernels:seconds "
        "unknown:seconds");
    for (const medea_device_row *row = usage->devices; row < usage->devices + usage->device_count;
         row++) {
        const medea_location *at = &usage->run->locations[row->location];
        const medea_device_times *times = &row->times;
        const bool is_wait_known = times->partial_ns == 0 || times->partner_wait_ns > 0;
        const bool is_launch_known =
            times->launched_count > 0 || times->reasons_ns[MEDEA_IDLE_HOST] > 0;
        MEDEA_ROW(devices, medea_integer(at->stream.device), medea_integer(at->process),
                  seconds(times->span_ns), seconds(times->compute_ns),
                  seconds(times->exposed_communication_ns), seconds(times->exposed_memory_ns),
                  seconds(times->idle_ns), seconds(times->communication_ns),
                  seconds(is_wait_known ? times->partner_wait_ns : NAN));
        MEDEA_ROW(idle, medea_integer(at->stream.device), medea_integer(at->process),
                  seconds(is_launch_known ? times->reasons_ns[MEDEA_IDLE_HOST] : NAN),
                  seconds(times->reasons_ns[MEDEA_IDLE_STREAM]),
                  seconds(times->reasons_ns[MEDEA_IDLE_GAP]),
                  seconds(times->reasons_ns[MEDEA_IDLE_UNKNOWN]));
    }
}

static void add_kernels(const medea_device_answer *answer, medea_result *result)
{
    const medea_device_ranking *ranking = &answer->ranking;
    medea_table *table = medea_result_table(
        result, "kernels", "Kernels", MEDEA_SHOW_HEAD,
        "kernel:text kind:text launches:int seconds:seconds share:share mean:seconds max:seconds");
    medea_table *names =
        medea_result_table(result, "kernel_names", "The kernels' whole names", MEDEA_SHOW_DETAIL,
                           "kernel:text variants:int region:text");
    for (size_t i = 0; i < ranking->kernel_count; i++) {
        const medea_kernel_row *row = &ranking->kernels[i];
        MEDEA_ROW(table, medea_string(row->name),
                  medea_string(row->use == MEDEA_DEVICE_COMPUTE ? "compute" : "communication"),
                  medea_integer(row->count), seconds(row->total_ns),
                  medea_real(row->total_ns / ranking->kernel_ns),
                  seconds(row->total_ns / row->count), seconds(row->longest_ns));
        MEDEA_ROW(names, medea_string(row->name), medea_integer(row->variant_count),
                  medea_string(answer->usage.run->regions[row->region].name));
    }
}

static void add_operators(const medea_device_answer *answer, medea_result *result)
{
    const medea_device_ranking *ranking = &answer->ranking;
    medea_table *table = medea_result_table(
        result, "operators", "The device's time, by the operator or range that launched the work",
        MEDEA_SHOW_HEAD,
        "operator:text seconds:seconds share:share inclusive:seconds launches:int");
    for (size_t i = 0; i < ranking->operator_count; i++) {
        const medea_operator_row *row = &ranking->operators[i];
        MEDEA_ROW(table, medea_string(answer->usage.run->regions[row->region].name),
                  seconds(row->own_ns), medea_real(row->own_ns / ranking->activity_ns),
                  seconds(row->inclusive_ns), medea_integer(row->count));
    }
}

static medea_value size(uint64_t bytes)
{
    return bytes > INT64_MAX ? medea_null() : medea_integer(bytes);
}

static void add_copies(const medea_device_answer *answer, medea_result *result)
{
    medea_table *table = medea_result_table(
        result, "copies", "Copies and fills, by size", MEDEA_SHOW_HEAD,
        "copy:text smallest:bytes largest:bytes copies:int bytes:size seconds:seconds "
        "bytes_per_second:size");
    for (size_t i = 0; i < answer->ranking.copy_count; i++) {
        const medea_copy_row *row = &answer->ranking.copies[i];
        MEDEA_ROW(table, medea_string(answer->usage.run->regions[row->region].name),
                  size(row->least_bytes), size(row->most_bytes), medea_integer(row->count),
                  medea_real(row->bytes), seconds(row->total_ns),
                  medea_real(row->total_ns > 0 ? 1e9 * row->bytes / row->total_ns : NAN));
    }
}

static void add_idle_paths(const medea_device_answer *answer, medea_result *result)
{
    const medea_places *places = answer->usage.pieces->places;
    const size_t count = places->count;
    medea_pool pool = {0};
    const char **texts = medea_place_paths(places, &pool);
    size_t *order = medea_pool_take(&pool, count, sizeof *order);
    medea_table *table = medea_result_table(
        result, "idle_callpaths", "Where the host was while a device waited for its next launch",
        MEDEA_SHOW_HEAD, "region:text seconds:seconds inclusive:seconds callpath:text");
    if (!pool.failed)
        medea_order_descending(answer->idle.own_ns, count, order);
    for (size_t i = 0; !pool.failed && i < count; i++) {
        const uint32_t place = (uint32_t)order[i];
        if (answer->idle.inclusive_ns[place] > 0)
            MEDEA_ROW(table, medea_string(medea_place_name(places, place, &pool)),
                      seconds(answer->idle.own_ns[place]),
                      seconds(answer->idle.inclusive_ns[place]), medea_string(texts[place]));
    }
    result->pool.failed |= pool.failed;
    medea_pool_release(&pool);
}

medea_status medea_devices(medea_inquiry *inquiry, medea_result *result, medea_error *err)
{
    medea_device_answer answer = {0};
    medea_status status = medea_device_usage_find(inquiry, &answer.usage, err);
    if (status == MEDEA_OK &&
        (!medea_idle_paths_find(&answer.usage, &answer.idle) ||
         !medea_device_ranking_make(inquiry->blocks->roles, &answer.usage, &answer.ranking)))
        status = medea_fail_memory(err);
    if (status == MEDEA_OK) {
        medea_devices_tell(&answer, result);
        medea_devices_draw(&answer, result);
        add_devices(&answer.usage, result);
        add_idle_paths(&answer, result);
        add_kernels(&answer, result);
        add_operators(&answer, result);
        add_copies(&answer, result);
    }
    medea_device_usage_release(&answer.usage);
    return status;
}
