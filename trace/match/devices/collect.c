#include "base/sort.h"
#include "trace/match/devices/work.h"
#include <stdlib.h>

static const medea_role *parent_role(const medea_blocks *blocks, uint32_t callpath)
{
    return medea_call_role(
        blocks, &(medea_block_call){.callpath = blocks->run->callpaths[callpath].parent});
}

/* A visit's event comes just before its leave, since activities and calls hold nothing else. */
static const medea_event *event_of(const medea_clues *clues, size_t leave)
{
    const medea_clue *clue = &clues->items[leave];
    return leave > 0 && clue[-1].call == clue->call ? &clue[-1].event : NULL;
}

static void add_activities(const medea_blocks *blocks, const medea_clues *clues, uint32_t location,
                           medea_device_process *out)
{
    int64_t covered_ns = MEDEA_NEVER;
    for (size_t i = 0; i < clues->count; i++) {
        const medea_block_call *call = medea_blocks_call(blocks, location, clues->items[i].call);
        const medea_role *role = medea_call_role(blocks, call);
        const bool is_memory = role->device == MEDEA_DEVICE_COPY;
        /* What lies around activities is an annotation. */
        if (clues->items[i].event.kind != MEDEA_EVENT_LEAVE || call->enter_ns < covered_ns ||
            (!is_memory && role->activity != MEDEA_COMPUTATION &&
             !medea_is_communication(role->activity)))
            continue;
        const medea_event *told = event_of(clues, i);
        told = told && told->kind == MEDEA_EVENT_ACTIVITY ? told : NULL;
        out->activities[out->activity_count++] = (medea_device_activity){
            .start_ns = call->enter_ns,
            .end_ns = covered_ns = call->leave_ns,
            .issued_ns = (int64_t)(told ? told->request : MEDEA_NO_REQUEST),
            .bytes = told ? told->bytes : MEDEA_UNKNOWN_BYTES,
            .location = location,
            .call = clues->items[i].call,
            .callpath = call->callpath,
            .launch = MEDEA_NONE,
            .communicator = told ? told->communicator : MEDEA_NONE,
            .member_count = told ? told->member_count : MEDEA_NONE,
            .meeting = MEDEA_NONE,
            .use = is_memory                             ? MEDEA_DEVICE_MEMORY
                   : role->activity == MEDEA_COMPUTATION ? MEDEA_DEVICE_COMPUTE
                                                         : MEDEA_DEVICE_COMMUNICATION};
    }
}

/* A call of the runtime may call the driver. The outer one stands for both, unless the monitor
 * refers to the inner. */
static void add_calls(const medea_blocks *blocks, const medea_clues *clues, uint32_t location,
                      medea_device_process *out)
{
    uint32_t told_call = MEDEA_NONE; /* the latest outer one that has been added by its event */
    for (size_t i = 0; i < clues->count; i++) {
        const uint32_t index = clues->items[i].call;
        const medea_block_call *call = medea_blocks_call(blocks, location, index);
        const medea_event *event = &clues->items[i].event;
        const uint8_t role = medea_call_role(blocks, call)->device;
        const bool is_leave = event->kind == MEDEA_EVENT_LEAVE;
        if (role < MEDEA_DEVICE_LAUNCH || event->kind == MEDEA_EVENT_ACTIVITY ||
            (is_leave && parent_role(blocks, call->callpath)->device >= MEDEA_DEVICE_LAUNCH))
            continue;
        if (is_leave && index == told_call)
            continue;
        if (!is_leave && parent_role(blocks, call->callpath)->device < MEDEA_DEVICE_LAUNCH)
            told_call = index;
        const bool tells_wait = !is_leave && event->kind != MEDEA_EVENT_LAUNCH;
        out->calls[out->call_count++] = (medea_device_call){
            .enter_ns = call->enter_ns,
            .leave_ns = call->leave_ns,
            .request = is_leave ? MEDEA_NO_REQUEST : event->request,
            .location = location,
            .call = index,
            .callpath = call->callpath,
            .device = tells_wait ? event->device : MEDEA_NONE,
            .stream = event->kind == MEDEA_EVENT_STREAM_WAIT ? event->stream : MEDEA_NONE,
            .awaited_stream = tells_wait ? event->awaited_stream : MEDEA_NONE,
            .activity = MEDEA_NONE,
            .role = role};
    }
}

static int compare_streams(const void *left, const void *right, void *context)
{
    const uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
    const medea_location *locations = context;
    const medea_stream_place *a = &locations[first].stream, *b = &locations[second].stream;
    if (a->device_id != b->device_id)
        return a->device_id < b->device_id ? -1 : 1;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return (first > second) - (first < second);
}

static int compare_activities(const void *left, const void *right)
{
    const medea_device_activity *a = left, *b = right;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    if (a->location != b->location)
        return a->location < b->location ? -1 : 1;
    return (a->call > b->call) - (a->call < b->call);
}

static int compare_calls(const void *left, const void *right)
{
    const medea_device_call *a = left, *b = right;
    if (a->enter_ns != b->enter_ns)
        return a->enter_ns < b->enter_ns ? -1 : 1;
    if (a->location != b->location)
        return a->location < b->location ? -1 : 1;
    return (a->call > b->call) - (a->call < b->call);
}

static void add_queues(const medea_blocks *blocks, const medea_clues *clues,
                       const uint32_t *streams, size_t count, medea_device_process *out)
{
    const medea_location *locations = blocks->run->locations;
    for (size_t i = 0; i < count;) {
        medea_device_queue queue = {locations[streams[i]].stream, (uint32_t)out->activity_count, 0};
        for (; i < count && locations[streams[i]].stream.device_id == queue.place.device_id &&
               locations[streams[i]].stream.number == queue.place.number;
             i++)
            add_activities(blocks, &clues[streams[i]], streams[i], out);
        queue.end = (uint32_t)out->activity_count;
        if (queue.end == queue.first)
            continue;
        medea_sort_stretches(out->activities + queue.first, queue.end - queue.first,
                             sizeof *out->activities, compare_activities);
        out->activities[queue.first].is_first = true;
        out->queues[out->queue_count++] = queue;
    }
}

static bool launches(const medea_device_call *call)
{
    return call->role >= MEDEA_DEVICE_LAUNCH && call->role <= MEDEA_DEVICE_BLOCKING_COPY;
}

static bool pair_by_request(medea_device_process *self)
{
    for (uint32_t i = 0; i < self->call_count; i++) {
        const medea_device_call *call = &self->calls[i];
        if (call->request != MEDEA_NO_REQUEST &&
            (launches(call) || call->role == MEDEA_DEVICE_EVENT_RECORD) &&
            !medea_map_insert(&self->requests, call->request, i))
            return false;
    }
    for (size_t i = 0; i < self->activity_count; i++) {
        const uint64_t *call =
            medea_map_find(&self->requests, (uint64_t)self->activities[i].issued_ns);
        if (call && launches(&self->calls[*call]))
            self->activities[i].launch = (uint32_t)*call;
    }
    return true;
}

static int compare_starts(const void *left, const void *right)
{
    return compare_activities(*(medea_device_activity *const *)left,
                              *(medea_device_activity *const *)right);
}

/* A blocking copy that has returned gives way to an earlier one, of another thread, that has not.
 */
static size_t prefer_open_copy(const medea_device_process *self, size_t latest, int64_t start_ns)
{
    enum { MOST_LOOKED_AT = 64 }; /* keeps the pairing linear */
    const medea_device_call *calls = self->calls;
    if (calls[latest].role != MEDEA_DEVICE_BLOCKING_COPY || calls[latest].leave_ns >= start_ns)
        return latest;
    for (size_t i = latest; i-- > 0 && latest - i <= MOST_LOOKED_AT;)
        if (calls[i].role == MEDEA_DEVICE_BLOCKING_COPY && calls[i].activity == MEDEA_NONE &&
            calls[i].leave_ns >= start_ns)
            return i;
    return latest;
}

/* From the last activity back, each takes the latest call of its kind that is still free and began
 * before it. With a call for each activity, the k-th thus gets the k-th. */
static bool pair_by_order(medea_device_process *self)
{
    medea_device_activity **order =
        (medea_device_activity **)calloc(self->activity_count, sizeof *order);
    if (!order)
        return false;
    for (size_t i = 0; i < self->activity_count; i++)
        order[i] = &self->activities[i];
    medea_sort_stretches((void *)order, self->activity_count, sizeof *order, compare_starts);
    size_t free_calls[2] = {self->call_count, self->call_count};
    for (size_t i = self->activity_count; i-- > 0;) {
        const bool is_memory = order[i]->use == MEDEA_DEVICE_MEMORY;
        size_t *end = &free_calls[is_memory];
        while (*end > 0 && order[i]->launch == MEDEA_NONE) {
            const medea_device_call *call = &self->calls[--*end];
            if (!launches(call) || (call->role != MEDEA_DEVICE_LAUNCH) != is_memory ||
                call->enter_ns > order[i]->start_ns || call->activity != MEDEA_NONE)
                continue;
            order[i]->launch = (uint32_t)prefer_open_copy(self, *end, order[i]->start_ns);
            self->calls[order[i]->launch].activity = (uint32_t)(order[i] - self->activities);
            *end += order[i]->launch != *end;
        }
        self->is_paired_by_order |= order[i]->launch != MEDEA_NONE;
    }
    free((void *)order);
    return true;
}

static void note_launches(medea_device_process *self)
{
    for (uint32_t i = 0; i < self->activity_count; i++) {
        medea_device_activity *activity = &self->activities[i];
        activity->issued_ns = activity->is_first ? MEDEA_NEVER : activity[-1].issued_ns;
        if (activity->launch == MEDEA_NONE)
            continue;
        medea_device_call *call = &self->calls[activity->launch];
        activity->issued_ns = MEDEA_MAX(activity->issued_ns, call->enter_ns);
        if (call->activity == MEDEA_NONE ||
            self->activities[call->activity].end_ns <= activity->end_ns)
            call->activity = i;
    }
}

bool medea_devices_collect(const medea_blocks *blocks, const medea_clues *clues, uint32_t process,
                           medea_device_process *out)
{
    const uint32_t *locations = &blocks->by_process[blocks->process_start[process]];
    const size_t count = blocks->process_start[process + 1] - blocks->process_start[process];
    uint32_t *streams = calloc(count + 1, sizeof *streams);
    size_t stream_count = 0, most[2] = {1, 1};
    for (size_t i = 0; streams && i < count; i++) {
        const bool is_stream = medea_is_stream(&blocks->run->locations[locations[i]]);
        most[is_stream] += clues[locations[i]].count;
        if (is_stream)
            streams[stream_count++] = locations[i];
    }
    out->calls = calloc(most[0], sizeof *out->calls);
    out->activities = calloc(most[1], sizeof *out->activities);
    out->queues = calloc(stream_count + 1, sizeof *out->queues);
    bool ok = streams && out->calls && out->activities && out->queues && most[0] < MEDEA_NONE &&
              most[1] < MEDEA_NONE;
    if (ok) {
        qsort_r(streams, stream_count, sizeof *streams, compare_streams, blocks->run->locations);
        add_queues(blocks, clues, streams, stream_count, out);
        for (size_t i = 0; i < count; i++)
            if (!medea_is_stream(&blocks->run->locations[locations[i]]))
                add_calls(blocks, &clues[locations[i]], locations[i], out);
        medea_sort_stretches(out->calls, out->call_count, sizeof *out->calls, compare_calls);
        ok = pair_by_request(out) &&
             (out->requests.count > 0 || out->activity_count == 0 || pair_by_order(out));
        note_launches(out);
    }
    free(streams);
    return ok;
}

int64_t medea_device_ready_ns(const medea_device_process *process,
                              const medea_device_activity *activity)
{
    if (activity->launch == MEDEA_NONE)
        return MEDEA_NEVER;
    const medea_device_call *call = &process->calls[activity->launch];
    if (activity->is_held_by_call)
        return activity->start_ns;
    if (call->leave_ns <= activity->start_ns && call->role != MEDEA_DEVICE_BLOCKING_COPY)
        return call->leave_ns;
    const bool stood_idle =
        activity->is_first || activity->start_ns - activity[-1].end_ns > MEDEA_KERNEL_GAP_NS;
    return call->role == MEDEA_DEVICE_LAUNCH && stood_idle
               ? activity->start_ns
               : MEDEA_MIN(call->enter_ns, activity->start_ns);
}

void medea_device_work_destroy(medea_device_work *work)
{
    if (!work)
        return;
    for (size_t i = 0; work->processes && i < work->process_count; i++) {
        medea_device_process *process = &work->processes[i];
        void *const owned[] = {process->activities, process->calls, process->queues,
                               process->of_streams.items, process->of_hosts.items};
        for (size_t j = 0; j < MEDEA_COUNT(owned); j++)
            free(owned[j]);
        medea_map_release(&process->requests);
    }
    free(work->processes);
    free(work->takes_part);
    free(work->meetings);
    free(work->members);
    free(work);
}

bool medea_is_bystander(const medea_blocks *blocks, uint32_t location)
{
    const medea_location_blocks *at = &blocks->locations[location];
    return blocks->devices && !blocks->devices->takes_part[location] &&
           medea_is_teamless_thread(blocks, location) &&
           blocks->devices->processes[blocks->run->locations[location].process].activity_count >
               0 &&
           at->send_count + at->receive_count + at->collective_count == 0;
}
