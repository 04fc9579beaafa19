#include "analysis/devices/devices.h"

enum { MOST_DEVICE_BARS = 32, MOST_KERNEL_BARS = 12 };
enum { COMPUTE, COMMUNICATION, MEMORY, LATE_LAUNCH, OTHER_IDLE, PART_COUNT };

static void add_parts(const medea_device_times *times, double weight, size_t bar,
                      double parts[PART_COUNT][MOST_DEVICE_BARS])
{
    const double host_ns = times->reasons_ns[MEDEA_IDLE_HOST];
    const double own_ns[PART_COUNT] = {times->compute_ns, times->exposed_communication_ns,
                                       times->exposed_memory_ns, host_ns, times->idle_ns - host_ns};
    for (size_t part = 0; part < PART_COUNT; part++)
        parts[part][bar] += weight * own_ns[part] / 1e9;
}

static void draw_devices(const medea_device_usage *usage, medea_result *result)
{
    static const char *const labels[PART_COUNT] = {"compute", "exposed communication",
                                                   "exposed copies", "idle: not yet launched",
                                                   "idle: other"};
    static const int colours[PART_COUNT] = {0, 1, 2, 3, MEDEA_COLOUR_GREY};
    const size_t each = (usage->device_count + MOST_DEVICE_BARS - 1) / MOST_DEVICE_BARS;
    const char *names[MOST_DEVICE_BARS];
    double parts[PART_COUNT][MOST_DEVICE_BARS] = {{0}};
    size_t bars = 0;
    for (size_t first = 0; first < usage->device_count; first += each, bars++) {
        const size_t count = MEDEA_MIN(each, usage->device_count - first);
        names[bars] = medea_device_name(usage->run, usage->devices[first].location, &result->pool);
        if (count > 1)
            names[bars] =
                medea_pool_format(&result->pool, "%s and %zu more", names[bars], count - 1);
        for (size_t i = first; i < first + count; i++)
            add_parts(&usage->devices[i].times, 1.0 / (double)count, bars, parts);
    }
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){.name = "time_by_device",
                        .title = "Where each device's time went",
                        .caption = "From its first activity to its last. Communication and copies "
                                   "are exposed where no kernel computes beside them.",
                        .x = {"time", MEDEA_UNIT_SECONDS, .from_zero = true},
                        .y = {.categories = names, .category_count = bars},
                        .leads = true});
    for (size_t part = 0; part < PART_COUNT; part++) {
        double sum = 0;
        for (size_t bar = 0; bar < bars; bar++)
            sum += parts[part][bar];
        if (sum > 0)
            medea_figure_add(figure,
                             &(medea_layer){MEDEA_MARK_STACKED_BARS, labels[part], colours[part],
                                            .count = bars, .y = parts[part]});
    }
}

static void draw_kernels(const medea_device_ranking *ranking, medea_result *result)
{
    const size_t count = MEDEA_MIN(ranking->kernel_count, (size_t)MOST_KERNEL_BARS);
    const char *names[MOST_KERNEL_BARS];
    double times[MEDEA_DEVICE_USE_COUNT][MOST_KERNEL_BARS] = {{0}};
    bool has[MEDEA_DEVICE_USE_COUNT] = {false};
    for (size_t i = 0; i < count; i++) {
        const medea_kernel_row *row = &ranking->kernels[i];
        names[i] = row->name;
        times[row->use][i] = row->total_ns / 1e9;
        has[row->use] = true;
    }
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){.name = "time_by_kernel",
                        .title = "The kernels that take longest",
                        .x = {"time, over all devices", MEDEA_UNIT_SECONDS, .from_zero = true},
                        .y = {.categories = names, .category_count = count}});
    static const char *const labels[] = {"compute", "communication"};
    for (int use = MEDEA_DEVICE_COMPUTE; use <= MEDEA_DEVICE_COMMUNICATION; use++)
        if (has[use])
            medea_figure_add(figure, &(medea_layer){MEDEA_MARK_STACKED_BARS, labels[use], use,
                                                    .count = count, .y = times[use]});
}

void medea_devices_draw(const medea_device_answer *answer, medea_result *result)
{
    if (!result->wants_figures)
        return;
    draw_devices(&answer->usage, result);
    if (answer->ranking.kernel_count > 0)
        draw_kernels(&answer->ranking, result);
}
