/* The k-th collective kernel of a communicator meets the k-th on each other device. Kernels that do
 * not name their communicator are grouped by name. Where that, or a recording that began in the
 * middle of a step, leaves the counts or the times at odds, kernels that end together meet. */
#include "trace/match/devices/work.h"
#include <stdlib.h>

enum { ENDING_TOGETHER_NS = 500000 };

typedef struct {
    uint64_t group;
    uint64_t owner; /* the process and the device */
    int64_t start_ns, end_ns;
    medea_ref activity;
} kernel;

typedef struct {
    medea_device_work *work;
    uint32_t device_count, world_size;
    bool failed;
} matching;

static int by_owner(const void *left, const void *right)
{
    const kernel *a = left, *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    if (a->owner != b->owner)
        return a->owner < b->owner ? -1 : 1;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    return (a->activity.index > b->activity.index) - (a->activity.index < b->activity.index);
}

static int by_end(const void *left, const void *right)
{
    const kernel *a = left, *b = right;
    return a->end_ns != b->end_ns ? (a->end_ns > b->end_ns ? 1 : -1) : by_owner(a, b);
}

/* The members are `stride` kernels apart. */
static void add_meeting(matching *self, const kernel *first, size_t count, size_t stride)
{
    medea_device_work *work = self->work;
    self->failed |=
        !medea_reserve(work->meetings, work->meeting_capacity, work->meeting_count + 1) ||
        !medea_reserve(work->members, work->member_capacity, work->member_count + count);
    if (self->failed)
        return;
    const medea_device_activity *any = medea_device_activity_at(work, first->activity);
    const uint32_t needed = any->member_count != MEDEA_NONE ? any->member_count
                            : self->world_size              ? self->world_size
                                                            : MEDEA_MAX(self->device_count, 2);
    const kernel *last = first;
    for (size_t i = 0; i < count; i++) {
        const kernel *member = first + i * stride;
        last = member->start_ns > last->start_ns ? member : last;
        medea_device_activity_at(work, member->activity)->meeting = (uint32_t)work->meeting_count;
        work->members[work->member_count + i] = member->activity;
    }
    /* Without a stated size, a few that end together in a whole job are taken to be a group. */
    const bool is_subgroup =
        any->member_count == MEDEA_NONE && count > 1 && self->world_size <= self->device_count;
    work->meetings[work->meeting_count++] = (medea_device_meeting){
        work->member_count, (uint32_t)count, last->activity, count >= needed || is_subgroup};
    work->member_count += count;
}

static bool overlap(const kernel *first, size_t count, size_t stride)
{
    int64_t start_ns = first->start_ns, end_ns = first->end_ns;
    for (size_t i = 1; i < count; i++) {
        start_ns = MEDEA_MAX(start_ns, first[i * stride].start_ns);
        end_ns = MEDEA_MIN(end_ns, first[i * stride].end_ns);
    }
    return start_ns <= end_ns;
}

/* How many kernels each device has, if the k-th of them belong together; else 0. */
static size_t common_length(const matching *self, const kernel *kernels, size_t count)
{
    size_t length = 1;
    while (length < count && kernels[length].owner == kernels->owner)
        length++;
    for (size_t i = 0; i < count; i += length)
        if (i + length > count || kernels[i + length - 1].owner != kernels[i].owner ||
            (i > 0 && kernels[i - 1].owner == kernels[i].owner))
            return 0;
    if (medea_device_activity_at(self->work, kernels->activity)->communicator != MEDEA_NONE)
        return length;
    size_t overlapping = 0;
    for (size_t k = 0; k < length; k++)
        overlapping += overlap(kernels + k, count / length, length);
    return 10 * overlapping >= 9 * length ? length : 0;
}

static void meet_by_time(matching *self, kernel *kernels, size_t count)
{
    qsort(kernels, count, sizeof *kernels, by_end);
    medea_map meetings = {0}; /* an owner -> the first kernel of its latest meeting */
    for (size_t first = 0, end = 0; first < count && !self->failed; first = end) {
        for (; end < count && kernels[end].start_ns <= kernels[first].end_ns &&
               kernels[end].end_ns - kernels[first].end_ns <= ENDING_TOGETHER_NS;
             end++) {
            uint64_t *latest = medea_map_insert(&meetings, kernels[end].owner, UINT64_MAX);
            self->failed |= !latest;
            if (!latest || *latest == first)
                break;
            *latest = first;
        }
        add_meeting(self, kernels + first, end - first, 1);
    }
    medea_map_release(&meetings);
}

static size_t list_kernels(const medea_run *run, const medea_device_work *work, kernel *out)
{
    size_t count = 0;
    for (uint32_t process = 0; process < work->process_count; process++) {
        for (uint32_t i = 0; i < work->processes[process].activity_count; i++) {
            const medea_device_activity *at = &work->processes[process].activities[i];
            if (at->use != MEDEA_DEVICE_COMMUNICATION)
                continue;
            const uint32_t region =
                at->communicator == MEDEA_NONE ? run->callpaths[at->callpath].region : 0;
            if (out)
                out[count] =
                    (kernel){medea_pair_key(at->communicator, region),
                             medea_pair_key(process, run->locations[at->location].stream.device_id),
                             at->start_ns,
                             at->end_ns,
                             {process, i}};
            count++;
        }
    }
    return count;
}

bool medea_devices_find_meetings(const medea_run *run, medea_device_work *work)
{
    const size_t count = list_kernels(run, work, NULL);
    kernel *kernels = calloc(count + 1, sizeof *kernels);
    if (!kernels)
        return false;
    list_kernels(run, work, kernels);
    qsort(kernels, count, sizeof *kernels, by_owner);
    const double world_size = medea_facts_number(&run->metadata, "world_size");
    matching self = {work,
                     .world_size = world_size >= 1 && world_size < 1e9 ? (uint32_t)world_size : 0};
    for (size_t i = 0; i < work->process_count; i++) {
        const medea_device_process *process = &work->processes[i];
        for (size_t j = 0; j < process->queue_count; j++)
            self.device_count += j == 0 || process->queues[j].place.device_id !=
                                               process->queues[j - 1].place.device_id;
    }
    for (size_t first = 0, end = 0; first < count && !self.failed; first = end) {
        while (end < count && kernels[end].group == kernels[first].group)
            end++;
        const size_t length = common_length(&self, kernels + first, end - first);
        for (size_t k = 0; k < length; k++)
            add_meeting(&self, kernels + first + k, (end - first) / length, length);
        if (length == 0)
            meet_by_time(&self, kernels + first, end - first);
    }
    free(kernels);
    return !self.failed;
}
