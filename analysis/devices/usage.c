#include "analysis/devices/usage.h"
#include "base/sort.h"
#include <stdlib.h>

typedef struct {
    int64_t start_ns;
    medea_ref activity;
} timed_ref;

/* One device's activities, in order of their starts. */
typedef struct {
    medea_device_usage *usage;
    medea_device_times *times;
    timed_ref *order;
    size_t count;
} sweep;

static int by_start(const void *left, const void *right)
{
    const timed_ref *a = left, *b = right;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    if (a->activity.location != b->activity.location)
        return a->activity.location < b->activity.location ? -1 : 1;
    return (a->activity.index > b->activity.index) - (a->activity.index < b->activity.index);
}

/* Whether a stream was not being recorded at some time in a gap. */
static bool has_pause(const medea_pieces *pieces, uint32_t stream, medea_span gap)
{
    const medea_lane *lane = &pieces->lanes[stream];
    for (size_t i = medea_lane_find(lane, gap.start_ns);
         i < lane->count && medea_lane_start(lane, i) < gap.end_ns; i++)
        if (lane->pieces[i].place == pieces->places->paused)
            return true;
    return false;
}

static void add_starved(medea_device_usage *usage, medea_span span, uint32_t location)
{
    if (medea_reserve(usage->starved, usage->starved_capacity, usage->starved_count + 1))
        usage->starved[usage->starved_count++] = (medea_starved_span){span, location};
    else
        usage->pool.failed = true;
}

/* Adds what the window has of a span to one reason for idling, and returns it. */
static medea_span add_reason(medea_device_times *times, medea_span window, size_t reason,
                             medea_span span)
{
    const double time_ns = (double)medea_span_overlap(window, span.start_ns, span.end_ns);
    times->reasons_ns[reason] += time_ns;
    times->idle_ns += time_ns;
    return medea_span_common(window, span);
}

/* The host is to blame until its launch, and for the usual delay from there to the start. */
static void add_idle(sweep *self, medea_span gap, medea_ref next)
{
    const medea_device_process *process = &self->usage->work->processes[next.location];
    const medea_device_activity *activity = &process->activities[next.index];
    const medea_device_call *launch =
        activity->launch == MEDEA_NONE ? NULL : &process->calls[activity->launch];
    const medea_span window = medea_window_at(self->usage->run->window, activity->location);
    const int64_t launched_ns = !launch ? MEDEA_NEVER
                                : launch->role == MEDEA_DEVICE_LAUNCH
                                    ? medea_device_ready_ns(process, activity)
                                    : MEDEA_MIN(launch->leave_ns, gap.end_ns);
    if (launch && launched_ns > gap.start_ns) {
        const bool is_prompt =
            gap.end_ns - launched_ns <= MEDEA_KERNEL_GAP_NS && !activity->is_held_by_other;
        const medea_span starved = {gap.start_ns,
                                    is_prompt ? gap.end_ns : MEDEA_MIN(launched_ns, gap.end_ns)};
        const medea_span inside = add_reason(self->times, window, MEDEA_IDLE_HOST, starved);
        if (inside.end_ns > inside.start_ns)
            add_starved(self->usage, inside, launch->location);
        gap.start_ns = starved.end_ns;
    }
    const int64_t rest_ns = gap.end_ns - gap.start_ns;
    add_reason(self->times, window,
               activity->is_held_by_other       ? MEDEA_IDLE_STREAM
               : rest_ns <= MEDEA_KERNEL_GAP_NS ? MEDEA_IDLE_GAP
                                                : MEDEA_IDLE_UNKNOWN,
               gap);
}

/* Adds what `span` covers beyond `*covered_ns`. */
static double extend(int64_t *covered_ns, medea_span span)
{
    const int64_t from_ns = MEDEA_MAX(*covered_ns, span.start_ns);
    *covered_ns = MEDEA_MAX(*covered_ns, span.end_ns);
    return (double)MEDEA_MAX(span.end_ns - from_ns, 0);
}

static void add_collective(sweep *self, const medea_device_activity *activity, medea_span span)
{
    const medea_device_usage *usage = self->usage;
    const medea_device_meeting *meeting = &usage->work->meetings[activity->meeting];
    const medea_device_activity *last = medea_device_activity_at(usage->work, meeting->last);
    const double wait_ns = (double)medea_span_overlap(span, activity->start_ns, last->start_ns);
    self->times->partner_wait_ns += wait_ns;
    if (usage->device_of[last->location] != MEDEA_NONE)
        usage->devices[usage->device_of[last->location]].times.caused_wait_ns += wait_ns;
    if (!meeting->is_whole)
        self->times->partial_ns += (double)(span.end_ns - span.start_ns) - wait_ns;
}

/* Each recording window has a span of its own, so a gap with a pause in it is no idle time.
 * The gaps are those of the whole run, so that the parts of a run add up. */
static void divide_time(sweep *self)
{
    medea_device_times *times = self->times;
    int64_t computing_ns = 0, communicating_ns = 0, running_ns = 0, busy_ns = 0, free_ns = 0;
    double kernels_ns = 0, all_ns = 0;
    for (size_t i = 0; i < self->count; i++) {
        const medea_ref ref = self->order[i].activity;
        const medea_device_activity *activity = medea_device_activity_at(self->usage->work, ref);
        const medea_span span = medea_activity_span(self->usage->run, activity);
        const medea_span gap = {free_ns, activity->start_ns};
        if (i > 0 && gap.end_ns > gap.start_ns &&
            !has_pause(self->usage->pieces, activity->location, gap))
            add_idle(self, gap, ref);
        free_ns = MEDEA_MAX(free_ns, activity->end_ns);
        if (!medea_activity_counts(self->usage->run, activity))
            continue;
        times->activity_count++;
        all_ns += extend(&busy_ns, span);
        if (activity->use != MEDEA_DEVICE_MEMORY)
            kernels_ns += extend(&running_ns, span);
        if (activity->use == MEDEA_DEVICE_COMPUTE)
            times->compute_ns += extend(&computing_ns, span);
        if (activity->use == MEDEA_DEVICE_COMMUNICATION) {
            times->communication_ns += extend(&communicating_ns, span);
            add_collective(self, activity, span);
        }
        times->launched_count += activity->launch != MEDEA_NONE;
    }
    times->exposed_communication_ns = kernels_ns - times->compute_ns;
    times->exposed_memory_ns = all_ns - kernels_ns;
    times->span_ns = all_ns + times->idle_ns;
}

/* Gives a row to each device with an activity, and counts those. */
static size_t *list_devices(medea_device_usage *usage)
{
    const medea_run *run = usage->run;
    medea_map rows = {0};
    size_t *counts = medea_pool_take(&usage->pool, run->location_count + 2, sizeof *counts);
    size_t *own = medea_pool_take(&usage->pool, run->location_count, sizeof *own);
    usage->devices = medea_pool_take(&usage->pool, run->location_count, sizeof *usage->devices);
    usage->device_of = medea_pool_take(&usage->pool, run->location_count, sizeof(uint32_t));
    for (size_t i = 0; !usage->pool.failed && i < usage->work->process_count; i++) {
        const medea_device_process *process = &usage->work->processes[i];
        for (size_t j = 0; j < process->activity_count; j++)
            own[process->activities[j].location]++;
    }
    for (uint32_t i = 0; !usage->pool.failed && i < run->location_count; i++) {
        const uint64_t *row =
            own[i] ? medea_map_insert(&rows, run->locations[i].stream.device_id, rows.count) : NULL;
        usage->pool.failed |= own[i] && !row;
        usage->device_of[i] = row ? (uint32_t)*row : MEDEA_NONE;
        if (row && *row == usage->device_count)
            usage->devices[usage->device_count++].location = i;
        if (row)
            counts[*row + 2] += own[i];
    }
    medea_map_release(&rows);
    return usage->pool.failed ? NULL : counts;
}

/* Device d has order[starts[d] .. starts[d + 1]). */
static timed_ref *group_by_device(const medea_device_usage *usage, size_t *starts)
{
    for (size_t i = 0; i < usage->device_count; i++)
        starts[i + 2] += starts[i + 1];
    timed_ref *order = calloc(starts[usage->device_count + 1] + 1, sizeof *order);
    for (uint32_t i = 0; order && i < usage->work->process_count; i++) {
        const medea_device_process *process = &usage->work->processes[i];
        for (uint32_t j = 0; j < process->activity_count; j++) {
            const medea_device_activity *activity = &process->activities[j];
            order[starts[usage->device_of[activity->location] + 1]++] =
                (timed_ref){activity->start_ns, {i, j}};
        }
    }
    return order;
}

static void add_to_total(medea_device_times *total, const medea_device_times *times)
{
    total->span_ns += times->span_ns;
    total->compute_ns += times->compute_ns;
    total->exposed_communication_ns += times->exposed_communication_ns;
    total->exposed_memory_ns += times->exposed_memory_ns;
    total->idle_ns += times->idle_ns;
    total->communication_ns += times->communication_ns;
    for (size_t i = 0; i < MEDEA_IDLE_REASON_COUNT; i++)
        total->reasons_ns[i] += times->reasons_ns[i];
    total->partner_wait_ns += times->partner_wait_ns;
    total->partial_ns += times->partial_ns;
    total->launched_count += times->launched_count;
    total->activity_count += times->activity_count;
}

medea_status medea_device_usage_find(medea_inquiry *inquiry, medea_device_usage *out,
                                     medea_error *err)
{
    *out = (medea_device_usage){.run = inquiry->run};
    bool has_devices = false;
    for (size_t i = 0; i < inquiry->run->location_count; i++)
        has_devices |= inquiry->run->locations[i].kind == MEDEA_LOCATION_DEVICE;
    if (!medea_has_streams(inquiry->run))
        return medea_fail(
            err, MEDEA_ERR_DATA, "%s has no kernels or copies of a GPU%s", inquiry->run->name,
            has_devices ? " on known streams; if release 0.1.0 stored it, import it again" : "");
    medea_status status = medea_inquire(inquiry, MEDEA_PART_CUT | MEDEA_PART_BLOCKS, err);
    if (status != MEDEA_OK)
        return status;
    out->work = inquiry->blocks->devices;
    out->pieces = &inquiry->pieces;
    size_t *starts = out->pieces->length_ns > 0 ? list_devices(out) : NULL;
    timed_ref *order = starts ? group_by_device(out, starts) : NULL;
    sweep self = {.usage = out};
    for (size_t i = 0; order && i < out->device_count; i++) {
        self.times = &out->devices[i].times;
        self.order = order + starts[i];
        self.count = starts[i + 1] - starts[i];
        medea_sort_stretches(self.order, self.count, sizeof *order, by_start);
        divide_time(&self);
        add_to_total(&out->total, self.times);
    }
    if ((starts && !order) || out->pool.failed)
        status = medea_fail_memory(err);
    if (status == MEDEA_OK && out->total.span_ns == 0)
        status = medea_fail(err, MEDEA_ERR_DATA, "no kernel or copy of %s takes any time%s",
                            inquiry->run->name, inquiry->run->window ? " in this window" : "");
    free(order);
    return status;
}

void medea_device_usage_release(medea_device_usage *usage)
{
    free(usage->starved);
    medea_pool_release(&usage->pool);
    *usage = (medea_device_usage){0};
}

static medea_device_loads loads_of(const medea_device_usage *usage)
{
    medea_device_loads loads = {usage->total.compute_ns / (double)usage->device_count, 0, 0};
    for (size_t i = 0; i < usage->device_count; i++) {
        const medea_device_times *times = &usage->devices[i].times;
        loads.most_compute_ns = MEDEA_MAX(loads.most_compute_ns, times->compute_ns);
        loads.most_busy_ns = MEDEA_MAX(loads.most_busy_ns, times->span_ns - times->idle_ns);
    }
    return loads;
}

double medea_device_load_balance(const medea_device_usage *usage)
{
    const medea_device_loads loads = loads_of(usage);
    return loads.most_compute_ns > 0 ? loads.mean_compute_ns / loads.most_compute_ns : NAN;
}

medea_status medea_device_loads_find(medea_inquiry *inquiry, medea_device_loads *out,
                                     medea_error *err)
{
    medea_device_usage usage;
    const medea_status status = medea_device_usage_find(inquiry, &usage, err);
    *out = status == MEDEA_OK ? loads_of(&usage) : (medea_device_loads){0};
    medea_device_usage_release(&usage);
    return status == MEDEA_ERR_DATA ? MEDEA_OK : status;
}
