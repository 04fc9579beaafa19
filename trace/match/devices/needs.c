#include "trace/match/devices/work.h"
#include <stdlib.h>

enum {
    /* A host or a stream goes on this soon after what it waited for has ended. */
    WAKING_NS = 100000,
    /* The clocks of a host and its device may be this far apart. */
    SKEW_NS = 10000,
    /* A call that only queues a copy is shorter; one that queues a kernel, than the second. */
    LONG_COPY_CALL_NS = 20000,
    LONG_LAUNCH_NS = 100000,
    /* Drivers hold a launch back when about a thousand are pending. */
    FULL_QUEUE = 256,
    /* A wait that does not name its stream looks at no more than so many. */
    MOST_QUEUES = 1024
};

typedef struct {
    medea_device_process *process;
    const medea_device_activity *activities;
    medea_map latest_launches; /* a host thread -> the activity that it launched last */
    medea_map open_waits; /* a host thread -> its first stream wait since then, of those that name
                             no stream */
    bool *has_need;       /* by activity */
    bool failed;
} search;

static void add(search *self, medea_device_needs *needs, uint32_t waiter, uint32_t activity)
{
    if (activity == MEDEA_NONE)
        return;
    self->failed |= !medea_reserve(needs->items, needs->capacity, needs->count + 1);
    if (!self->failed)
        needs->items[needs->count++] = (medea_device_need){waiter, activity};
}

/* The first activity of a queue that was launched after `time_ns`, or else the queue's end. */
static uint32_t first_after(const search *self, const medea_device_queue *queue, int64_t time_ns)
{
    uint32_t low = queue->first, high = queue->end;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (self->activities[middle].issued_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The last that was launched by `issued_ns` and had ended by `ended_ns`, or MEDEA_NONE. The queue
 * is drained if that is all that was launched. */
static uint32_t last_done(const search *self, const medea_device_queue *queue, int64_t issued_ns,
                          int64_t ended_ns, bool *is_drained)
{
    const uint32_t end = first_after(self, queue, issued_ns);
    uint32_t low = queue->first, high = end;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (self->activities[middle].end_ns <= ended_ns)
            low = middle + 1;
        else
            high = middle;
    }
    /* Activities whose launches are not in the trace may have come later. */
    *is_drained = low == end || self->activities[low].launch == MEDEA_NONE;
    return low > queue->first ? low - 1 : MEDEA_NONE;
}

static const medea_device_queue *queues_end(const search *self)
{
    return self->process->queues + MEDEA_MIN(self->process->queue_count, (size_t)MOST_QUEUES);
}

static bool is_named(const medea_device_queue *queue, uint32_t device, uint32_t stream)
{
    return (device == MEDEA_NONE || queue->place.device == device) &&
           (stream == MEDEA_NONE || queue->place.number == stream);
}

static uint32_t later_of(const search *self, uint32_t a, uint32_t b)
{
    return a == MEDEA_NONE ||
                   (b != MEDEA_NONE && self->activities[b].end_ns > self->activities[a].end_ns)
               ? b
               : a;
}

/* When the place in the stream that a wait is for was marked. */
static int64_t marked_ns(const search *self, const medea_device_call *wait)
{
    const uint64_t *record = medea_map_find(&self->process->requests, wait->request);
    return record ? MEDEA_MIN(self->process->calls[*record].enter_ns, wait->enter_ns)
                  : wait->enter_ns;
}

/* A wait that does not name its stream was for what ended last during the call, if that drained its
 * stream or the call ended right then. It is also for the thread's own last launch, if that is
 * done.
 */
static void add_host_wait(search *self, uint32_t index)
{
    const medea_device_call *call = &self->process->calls[index];
    const bool is_stated = call->role == MEDEA_DEVICE_SYNC || call->awaited_stream != MEDEA_NONE;
    const int64_t issued_ns = marked_ns(self, call), ended_ns = call->leave_ns + SKEW_NS;
    uint32_t latest = MEDEA_NONE;
    for (const medea_device_queue *queue = self->process->queues; queue < queues_end(self);
         queue++) {
        bool is_drained = false;
        const uint32_t done = is_named(queue, call->device, call->awaited_stream)
                                  ? last_done(self, queue, issued_ns, ended_ns, &is_drained)
                                  : MEDEA_NONE;
        if (done == MEDEA_NONE)
            continue;
        const int64_t end_ns = self->activities[done].end_ns;
        if (is_stated && is_drained)
            add(self, &self->process->of_hosts, index, done);
        else if (end_ns > call->enter_ns && (is_drained || call->leave_ns - end_ns <= WAKING_NS) &&
                 (end_ns <= call->leave_ns || call->leave_ns - call->enter_ns > WAKING_NS))
            latest = later_of(self, latest, done);
    }
    add(self, &self->process->of_hosts, index, latest);
    const uint64_t *own = medea_map_find(&self->latest_launches, call->location);
    if (!is_stated && own && *own != latest && self->activities[*own].end_ns <= call->leave_ns)
        add(self, &self->process->of_hosts, index, (uint32_t)*own);
}

/* A copy from pageable memory may go on for a little after its call has returned. */
static void add_copy_wait(search *self, uint32_t index)
{
    const medea_device_call *call = &self->process->calls[index];
    const medea_device_activity *copy = &self->activities[call->activity];
    const int64_t length_ns = call->leave_ns - call->enter_ns;
    if (call->role == MEDEA_DEVICE_COPY_LAUNCH && length_ns < LONG_COPY_CALL_NS)
        return;
    if (copy->end_ns <= call->leave_ns || copy->start_ns < call->enter_ns + length_ns / 2)
        add(self, &self->process->of_hosts, index, call->activity);
    else if (!copy->is_first && copy[-1].end_ns <= call->leave_ns &&
             (call->role == MEDEA_DEVICE_BLOCKING_COPY || copy[-1].end_ns > call->enter_ns))
        add(self, &self->process->of_hosts, index, call->activity - 1);
}

static const medea_device_queue *queue_of(const search *self, uint32_t activity)
{
    const medea_device_queue *queue = self->process->queues;
    for (size_t span = self->process->queue_count; span > 1; span -= span / 2)
        queue += queue[span / 2].first <= activity ? span / 2 : 0;
    return queue;
}

/* Returns whether a long launch was held back until its stream had room. */
static bool add_queue_wait(search *self, uint32_t index)
{
    const medea_device_call *call = &self->process->calls[index];
    if (call->leave_ns - call->enter_ns < LONG_LAUNCH_NS)
        return false;
    const medea_device_queue *queue = queue_of(self, call->activity);
    bool is_drained;
    const uint32_t done = last_done(self, queue, call->enter_ns - 1, call->leave_ns, &is_drained);
    if (done == MEDEA_NONE || self->activities[done].end_ns <= call->enter_ns ||
        first_after(self, queue, call->enter_ns - 1) - done < FULL_QUEUE)
        return false;
    add(self, &self->process->of_hosts, index, done);
    return true;
}

static void add_stream_need(search *self, uint32_t waiter, uint32_t awaited, bool is_stated)
{
    if (awaited == MEDEA_NONE)
        return;
    add(self, &self->process->of_streams, waiter, awaited);
    self->has_need[waiter] = true;
    self->process->inferred_count += !is_stated;
}

/* What `waiter` found done in the other streams, of what had been launched by `issued_ns`. */
static uint32_t done_elsewhere(const search *self, uint32_t waiter, int64_t issued_ns,
                               const medea_device_call *wait)
{
    const int64_t start_ns = self->activities[waiter].start_ns;
    uint32_t latest = MEDEA_NONE;
    for (const medea_device_queue *queue = self->process->queues; queue < queues_end(self);
         queue++) {
        if ((queue->first <= waiter && waiter < queue->end) ||
            (wait && !is_named(queue, MEDEA_NONE, wait->awaited_stream)))
            continue;
        bool is_drained;
        const uint32_t done = last_done(self, queue, issued_ns, start_ns, &is_drained);
        if (is_drained || !wait)
            latest = later_of(self, latest, done);
    }
    return latest;
}

static void add_stream_wait(search *self, uint32_t index)
{
    const medea_device_call *wait = &self->process->calls[index];
    if (wait->stream == MEDEA_NONE) {
        uint64_t *open = medea_map_insert(&self->open_waits, wait->location, index);
        self->failed |= !open;
        if (open)
            *open = index;
        return;
    }
    for (const medea_device_queue *queue = self->process->queues; queue < queues_end(self);
         queue++) {
        const uint32_t waiter = is_named(queue, wait->device, wait->stream)
                                    ? first_after(self, queue, wait->enter_ns - 1)
                                    : queue->end;
        if (waiter < queue->end)
            add_stream_need(self, waiter, done_elsewhere(self, waiter, marked_ns(self, wait), wait),
                            wait->awaited_stream != MEDEA_NONE);
    }
}

/* A wait that names no stream is for the next launch of its thread. A collective kernel also waits
 * for what its thread launched just before it: the data. */
static void add_launch(search *self, uint32_t index)
{
    const medea_device_call *call = &self->process->calls[index];
    const medea_device_activity *activity = &self->activities[call->activity];
    const uint64_t *open = medea_map_find(&self->open_waits, call->location);
    uint64_t *latest = medea_map_insert(&self->latest_launches, call->location, call->activity);
    self->failed |= !latest;
    if (open) {
        const medea_device_call *wait = &self->process->calls[*open];
        add_stream_need(self, call->activity,
                        done_elsewhere(self, call->activity, marked_ns(self, wait), wait), false);
        medea_map_remove(&self->open_waits, call->location);
    }
    if (latest && activity->use == MEDEA_DEVICE_COMMUNICATION && !self->has_need[call->activity] &&
        queue_of(self, (uint32_t)*latest) != queue_of(self, call->activity) &&
        self->activities[*latest].end_ns <= activity->start_ns)
        add_stream_need(self, call->activity, (uint32_t)*latest, false);
    if (latest)
        *latest = call->activity;
    if (!add_queue_wait(self, index) && call->role != MEDEA_DEVICE_LAUNCH)
        add_copy_wait(self, index);
}

/* When an activity's own stream and its launch let it start. */
static int64_t free_ns(const search *self, const medea_device_activity *activity)
{
    const int64_t ready_ns = medea_device_ready_ns(self->process, activity);
    return activity->is_first ? ready_ns : MEDEA_MAX(ready_ns, activity[-1].end_ns);
}

/* An activity that started late for no known reason, and right after one in another stream ended,
 * waited for that. So it is inside a graph, whose edges no monitor records. */
static void explain_late_starts(search *self)
{
    medea_device_process *process = self->process;
    int64_t *needed_ns = calloc(process->activity_count, sizeof *needed_ns);
    self->failed |= !needed_ns;
    for (size_t i = 0; needed_ns && i < process->of_streams.count; i++) {
        const medea_device_need *need = &process->of_streams.items[i];
        needed_ns[need->waiter] =
            MEDEA_MAX(needed_ns[need->waiter], self->activities[need->activity].end_ns);
    }
    for (uint32_t i = 0; needed_ns && i < process->activity_count; i++) {
        medea_device_activity *activity = &process->activities[i];
        const int64_t own_ns = free_ns(self, activity), known_ns = MEDEA_MAX(own_ns, needed_ns[i]);
        activity->is_held_by_other = self->has_need[i] && needed_ns[i] > own_ns;
        if (activity->start_ns - known_ns <= MEDEA_KERNEL_GAP_NS / 3)
            continue;
        const uint32_t other = done_elsewhere(
            self, i, activity->launch == MEDEA_NONE ? INT64_MAX : activity->issued_ns, NULL);
        if (other != MEDEA_NONE && self->activities[other].end_ns > known_ns &&
            activity->start_ns - self->activities[other].end_ns <= WAKING_NS) {
            add_stream_need(self, i, other, false);
            activity->is_held_by_other = true;
        }
    }
    free(needed_ns);
}

/* A call that copies may first start the runtime, or stage the data. That is the host's work. */
static void find_held_copies(medea_device_process *process)
{
    for (const medea_device_call *call = process->calls;
         call < process->calls + process->call_count; call++) {
        if (call->activity == MEDEA_NONE || call->role == MEDEA_DEVICE_LAUNCH)
            continue;
        medea_device_activity *copy = &process->activities[call->activity];
        copy->is_held_by_call = !copy->is_held_by_other && copy->start_ns <= call->leave_ns &&
                                copy->start_ns - call->enter_ns > WAKING_NS &&
                                (copy->is_first || copy[-1].end_ns <= call->enter_ns);
    }
}

bool medea_devices_find_needs(medea_device_process *process)
{
    search self = {process, process->activities,
                   .has_need = calloc(process->activity_count + 1, sizeof(bool))};
    self.failed = !self.has_need;
    for (uint32_t i = 0; !self.failed && i < process->call_count; i++) {
        const medea_device_call *call = &process->calls[i];
        if (call->activity != MEDEA_NONE)
            add_launch(&self, i);
        else if (call->role == MEDEA_DEVICE_STREAM_WAIT)
            add_stream_wait(&self, i);
        else if (call->role >= MEDEA_DEVICE_SYNC || call->role == MEDEA_DEVICE_BLOCKING_COPY)
            add_host_wait(&self, i);
    }
    if (!self.failed && process->queue_count > 1)
        explain_late_starts(&self);
    find_held_copies(process);
    medea_map_release(&self.latest_launches);
    medea_map_release(&self.open_waits);
    free(self.has_need);
    return !self.failed;
}
