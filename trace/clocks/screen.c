/* Every import pays for this, so it keeps only a time and a channel for each end of a message, and
 * two times for each collective call. Whatever is too involved for that counts as suspect,
 * and is left to the full matching. */
#include "trace/clocks/screen.h"
#include "base/progress.h"
#include "base/ranks.h"
#include <stdlib.h>

/* One location's walk. */
typedef struct {
    const screen *all;
    uint32_t process;
    letter *letters;
    size_t letter_count, letter_capacity;
    members members;
    stamps receipts;
    medea_map requests[2]; /* the open receives and collectives, to their places */
    bool suspect;
} walk;

static uint64_t channel_of(uint32_t sender, const medea_event *event)
{
    return medea_mix(medea_pair_key(sender, event->communicator)) + event->tag;
}

static bool add_stamp(stamps *list, stamp item)
{
    if (!medea_reserve(list->items, list->capacity, list->count + 1))
        return false;
    list->items[list->count++] = item;
    return true;
}

/* The place that the request's posting took, or else `otherwise`. */
static size_t claim(medea_map *requests, uint64_t request, size_t otherwise)
{
    uint64_t *open = request == MEDEA_NO_REQUEST ? NULL : medea_map_find(requests, request);
    const size_t place = open ? *open : otherwise;
    if (open)
        medea_map_remove(requests, request);
    return place;
}

static bool post(medea_map *requests, uint64_t request, size_t place)
{
    uint64_t *open = medea_map_insert(requests, request, 0);
    if (open)
        *open = place;
    return open != NULL;
}

static bool take_receive(walk *self, const medea_event *event)
{
    const size_t count = self->receipts.count;
    if (event->kind == MEDEA_EVENT_RECEIVE_POST)
        return post(&self->requests[0], event->request, count) &&
               add_stamp(&self->receipts, (stamp){.time_ns = MEDEA_NEVER});
    const size_t place = claim(&self->requests[0], event->request, count);
    const stamp receipt = {channel_of(event->peer, event), event->time_ns};
    if (event->kind == MEDEA_EVENT_CANCEL)
        self->suspect |= place == count; /* it takes back a send */
    else if (place == count)
        return add_stamp(&self->receipts, receipt);
    else
        self->receipts.items[place] = receipt;
    return true;
}

static bool take_collective(walk *self, const medea_event *event, const medea_role *role,
                            int64_t enter_ns)
{
    const bool posts = event->kind == MEDEA_EVENT_COLLECTIVE_POST;
    const size_t count = self->members.count;
    const size_t place = posts ? count : claim(&self->requests[1], event->request, count);
    if (!medea_reserve(self->members.items, self->members.capacity, count + 1))
        return false;
    member *at = &self->members.items[place];
    if (place == count)
        self->members.items[self->members.count++] =
            (member){.start_ns = role->mpi ? enter_ns : event->time_ns, .gives = !role->sparse};
    if (posts)
        return post(&self->requests[1], event->request, place);
    const bool is_root = event->peer == self->process;
    at->end_ns = event->time_ns;
    at->communicator = event->communicator;
    at->shape = (uint8_t)medea_operation_shape(event->operation);
    at->gives &= at->shape != (is_root ? MEDEA_SHAPE_ALL_TO_ONE : MEDEA_SHAPE_ONE_TO_ALL);
    at->needs = at->shape != (is_root ? MEDEA_SHAPE_ONE_TO_ALL : MEDEA_SHAPE_ALL_TO_ONE);
    at->sends =
        event->bytes > 0 || at->shape == MEDEA_SHAPE_BARRIER || at->shape == MEDEA_SHAPE_ONE_TO_ALL;
    at->receives = event->bytes_received > 0 || at->shape == MEDEA_SHAPE_BARRIER;
    return true;
}

static bool take_send(walk *self, const medea_event *event)
{
    if (!medea_reserve(self->letters, self->letter_capacity, self->letter_count + 1))
        return false;
    if (event->peer != MEDEA_NONE)
        self->letters[self->letter_count++] =
            (letter){{channel_of(self->process, event), event->time_ns}, event->peer};
    return true;
}

static bool take(walk *self, const medea_event *event, const medea_walk *events)
{
    static const medea_role no_role = {0};
    switch (event->kind) {
    case MEDEA_EVENT_SEND:
        return take_send(self, event);
    case MEDEA_EVENT_RECEIVE_POST:
    case MEDEA_EVENT_RECEIVE:
    case MEDEA_EVENT_CANCEL:
        return take_receive(self, event);
    case MEDEA_EVENT_COLLECTIVE_POST:
    case MEDEA_EVENT_COLLECTIVE:
        if (events->depth == 0)
            return take_collective(self, event, &no_role, 0);
        return take_collective(self, event,
                               &self->all->roles[events->run->callpaths[events->callpath].region],
                               events->stack[events->depth - 1].enter_ns);
    default:
        return true;
    }
}

static medea_status walk_location(walk *self, medea_store *store, uint32_t location,
                                  medea_error *err)
{
    const medea_run *run = self->all->run;
    self->process = run->locations[location].process;
    self->letter_count = 0;
    const medea_status status =
        medea_progress("checking the clocks", location / (double)run->location_count, err);
    if (status != MEDEA_OK || run->locations[location].kind != MEDEA_LOCATION_THREAD ||
        !medea_is_kept(run, location))
        return status;
    medea_walk events;
    medea_walk_open(&events, store, run, location);
    for (const medea_event *event; (event = medea_walk_next(&events));)
        if (event->kind > MEDEA_EVENT_LEAVE)
            events.failed |= !take(self, event, &events);
    medea_map_release(&self->requests[0]);
    medea_map_release(&self->requests[1]);
    return medea_walk_close(&events, err);
}

instance *medea_screen_instance(instances *list, size_t position)
{
    if (!medea_reserve(list->items, list->capacity, position + 1))
        return NULL;
    if (position == list->count)
        list->items[list->count++] =
            (instance){{INT64_MIN, INT64_MIN}, {INT64_MAX, INT64_MAX}, INT64_MAX, false};
    return &list->items[position];
}

/* Members come in order of process, so a scan's instance holds those of lower rank. */
static bool join(screen *self, uint32_t process, const member *joiner)
{
    if (!medea_shape_binds(joiner->shape) || joiner->communicator == MEDEA_NONE ||
        self->run->communicators[joiner->communicator].kind == MEDEA_COMMUNICATOR_SELF)
        return true;
    instances *list = &self->meetings[joiner->communicator];
    list->position = list->process == process ? list->position : 0;
    list->process = process;
    instance *at = medea_screen_instance(list, list->position++);
    if (!at)
        return false;
    at->has_bytes |= joiner->receives;
    for (int by_bytes = 0; by_bytes <= 1; by_bytes++) {
        if (joiner->gives && (!by_bytes || joiner->sends))
            at->latest_start_ns[by_bytes] =
                MEDEA_MAX(at->latest_start_ns[by_bytes], joiner->start_ns);
        if (joiner->needs && (!by_bytes || joiner->receives) && joiner->shape != MEDEA_SHAPE_SCAN)
            at->earliest_end_ns[by_bytes] =
                MEDEA_MIN(at->earliest_end_ns[by_bytes], joiner->end_ns);
    }
    if (joiner->shape == MEDEA_SHAPE_SCAN) {
        self->suspect |= joiner->end_ns < at->latest_start_ns[0];
        at->earliest_scan_end_ns = MEDEA_MIN(at->earliest_scan_end_ns, joiner->end_ns);
    }
    return true;
}

static bool hand_in(screen *self, walk *done)
{
    if (done->letter_count + done->members.count + done->receipts.count == 0)
        return true;
    self->suspect |= done->suspect || self->communicates[done->process]; /* in a second thread */
    self->communicates[done->process] = true;
    free(self->receipts[done->process].items);
    self->receipts[done->process] = done->receipts;
    done->receipts = (stamps){0};
    free(self->members[done->process].items);
    self->members[done->process] = done->members;
    done->members = (members){0};
    bool ok = true;
    for (size_t i = 0; ok && i < done->letter_count; i++)
        ok = add_stamp(&self->inboxes[done->letters[i].receiver], done->letters[i].stamp);
    return ok;
}

static medea_status walk_all(screen *self, medea_store *store, medea_error *err)
{
    medea_status status = MEDEA_OK;
#pragma omp parallel
    {
        walk own = {.all = self};
        medea_error own_error;
        medea_status own_status = MEDEA_OK;
#pragma omp for schedule(dynamic)
        for (uint32_t location = 0; location < self->run->location_count; location++) {
            if (own_status == MEDEA_OK)
                own_status = walk_location(&own, store, location, &own_error);
#pragma omp critical(medea_screen)
            if (own_status != MEDEA_OK)
                status = medea_fail(err, own_status, "%s", own_error.message);
            else if (!hand_in(self, &own))
                status = medea_fail_memory(err);
        }
        free(own.letters);
        free(own.members.items);
        free(own.receipts.items);
    }
    return status;
}

/* Chains each channel's sends through their `channel` fields, then takes them off in order. */
static bool receives_too_early(stamps *inbox, const stamps *receipts)
{
    medea_map heads = {0};
    bool early = false;
    for (size_t i = inbox->count; i-- > 0 && !early;) {
        uint64_t *head = medea_map_insert(&heads, inbox->items[i].channel, UINT64_MAX);
        early = !head; /* the full matching will tell of the lack of memory */
        if (head) {
            inbox->items[i].channel = *head;
            *head = i;
        }
    }
    for (size_t i = 0; i < receipts->count && !early; i++) {
        const stamp *receipt = &receipts->items[i];
        uint64_t *head =
            receipt->time_ns == MEDEA_NEVER ? NULL : medea_map_find(&heads, receipt->channel);
        if (head && *head < inbox->count) {
            early = receipt->time_ns < inbox->items[*head].time_ns;
            *head = inbox->items[*head].channel;
        }
    }
    medea_map_release(&heads);
    return early;
}

static medea_status join_all(screen *self, medea_error *err)
{
    for (uint32_t process = 0; process < self->run->process_count; process++)
        for (size_t i = 0; i < self->members[process].count && !self->suspect; i++)
            if (!join(self, process, &self->members[process].items[i]))
                return medea_fail_memory(err);
    return self->run->keepers ? medea_screen_exchange(self, err) : MEDEA_OK;
}

static bool is_suspect(screen *self)
{
    bool suspect = self->suspect;
    for (size_t i = 0; i < self->run->communicator_count; i++) {
        for (size_t j = 0; j < self->meetings[i].count; j++) {
            const instance *at = &self->meetings[i].items[j];
            suspect |= at->earliest_end_ns[at->has_bytes] < at->latest_start_ns[at->has_bytes];
        }
    }
    const size_t processes = suspect ? 0 : self->run->process_count;
#pragma omp parallel for schedule(dynamic) reduction(|| : suspect)
    for (size_t process = 0; process < processes; process++)
        suspect = suspect || receives_too_early(&self->inboxes[process], &self->receipts[process]);
    return suspect;
}

medea_status medea_clocks_screen(medea_store *store, const medea_run *run, bool *suspect,
                                 medea_error *err)
{
    medea_pool pool = {0};
    screen self = {.run = run,
                   .roles = medea_pool_take(&pool, run->region_count, sizeof(medea_role)),
                   .inboxes = medea_pool_take(&pool, run->process_count, sizeof *self.inboxes),
                   .receipts = medea_pool_take(&pool, run->process_count, sizeof *self.receipts),
                   .members = medea_pool_take(&pool, run->process_count, sizeof *self.members),
                   .communicates = medea_pool_take(&pool, run->process_count, sizeof(bool)),
                   .meetings =
                       medea_pool_take(&pool, run->communicator_count, sizeof *self.meetings)};
    for (size_t i = 0; self.roles && i < run->region_count; i++)
        self.roles[i] = medea_region_role(&run->regions[i]);
    medea_status status =
        pool.failed || !self.roles ? medea_fail_memory(err) : walk_all(&self, store, err);
    if (status == MEDEA_OK)
        status = join_all(&self, err);
    *suspect = status == MEDEA_OK && is_suspect(&self);
    if (run->keepers)
        status = medea_ranks_combine(status, suspect, sizeof *suspect, medea_merge_flags, err);
    for (size_t process = 0; !pool.failed && process < run->process_count; process++) {
        free(self.inboxes[process].items);
        free(self.receipts[process].items);
        free(self.members[process].items);
    }
    for (size_t i = 0; !pool.failed && i < run->communicator_count; i++)
        free(self.meetings[i].items);
    medea_pool_release(&pool);
    return status;
}
