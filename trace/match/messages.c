/* Pairs sends with receives: in posting order per communicator, sender, receiver and tag. */
#include "trace/match/meetings.h"
#include "trace/match/steps.h"
#include <stdlib.h>

/* The sends to each process, those of one sender in the order of their start. */
typedef struct {
    medea_ref *sends;
    size_t *start;
} inboxes;

typedef struct {
    uint32_t next_send; /* in the inbox */
    int64_t surplus;    /* of sends over receives */
} channel;

/* One receiving process. */
typedef struct {
    medea_blocks *blocks;
    const medea_ref *sends;
    size_t send_count;
    uint32_t *following; /* the next send of the same channel */
    medea_map sources, tags;
    channel *channels;
    size_t channel_count, channel_capacity;
} receiver;

static bool is_deliverable(const medea_blocks *blocks, const medea_message_end *send)
{
    return !send->cancelled && medea_blocks_master(blocks, send->peer) != MEDEA_NONE &&
           medea_keeps_process(blocks->run, send->peer);
}

/* The sends or receives of a process in the order of posting, to be freed; NULL without memory. */
static medea_timed_ref *posted(const medea_blocks *blocks, size_t process, bool sends,
                               size_t *count)
{
    const uint32_t first = blocks->process_start[process], end = blocks->process_start[process + 1];
    size_t total = 0, threads = 0;
    for (uint32_t i = first; i < end; i++) {
        const medea_location_blocks *at = &blocks->locations[blocks->by_process[i]];
        const size_t own = sends ? at->send_count : at->receive_count;
        total += own;
        threads += own > 0;
    }
    medea_timed_ref *order = malloc((total + 1) * sizeof *order);
    *count = 0;
    for (uint32_t i = first; order && i < end; i++) {
        const uint32_t location = blocks->by_process[i];
        const medea_location_blocks *at = &blocks->locations[location];
        const medea_message_end *ends = sends ? at->sends : at->receives;
        for (uint32_t j = 0; j < (sends ? at->send_count : at->receive_count); j++) {
            const bool timed = threads > 1 && !sends && ends[j].start_call != MEDEA_NONE;
            order[(*count)++] = (medea_timed_ref){
                timed ? at->calls[ends[j].start_call].enter_ns : ends[j].time_ns, {location, j}};
        }
    }
    if (order && threads > 1)
        medea_timed_refs_sort(order, *count);
    return order;
}

static void count_sends(const medea_blocks *blocks, size_t *counts)
{
    for (size_t location = 0; location < blocks->run->location_count; location++) {
        const medea_location_blocks *at = &blocks->locations[location];
        for (size_t i = 0; i < at->send_count; i++)
            if (is_deliverable(blocks, &at->sends[i]))
                counts[at->sends[i].peer]++;
    }
}

static bool deliver(medea_blocks *blocks, inboxes *boxes)
{
    const size_t processes = blocks->run->process_count;
    /* Filling moves each start + 1 from the beginning of its box to the end. */
    boxes->start = calloc(processes + 2, sizeof *boxes->start);
    if (!boxes->start)
        return false;
    count_sends(blocks, boxes->start + 2);
    for (size_t process = 0; process < processes; process++)
        boxes->start[process + 2] += boxes->start[process + 1];
    boxes->sends = calloc(boxes->start[processes + 1] + 1, sizeof *boxes->sends);
    for (size_t process = 0; boxes->sends && process < processes; process++) {
        size_t count;
        medea_timed_ref *order = posted(blocks, process, true, &count);
        if (!order)
            return false;
        for (size_t i = 0; i < count; i++) {
            const medea_message_end *send = medea_blocks_at(blocks, sends, order[i].ref);
            if (is_deliverable(blocks, send))
                boxes->sends[boxes->start[send->peer + 1]++] = order[i].ref;
        }
        free(order);
    }
    return boxes->sends != NULL;
}

static channel *channel_of(receiver *in, uint32_t sender, const medea_message_end *end)
{
    const uint64_t *source = medea_map_insert(
        &in->sources, medea_pair_key(sender, end->communicator), in->sources.count);
    const uint64_t *index =
        source ? medea_map_insert(&in->tags, medea_pair_key((uint32_t)*source, end->tag),
                                  in->channel_count)
               : NULL;
    if (!index || !medea_reserve(in->channels, in->channel_capacity, in->channel_count + 1))
        return NULL;
    if (*index == in->channel_count)
        in->channels[in->channel_count++] = (channel){MEDEA_NONE, 0};
    return &in->channels[*index];
}

static bool queue_sends(receiver *in)
{
    in->following = calloc(in->send_count + 1, sizeof *in->following);
    for (size_t i = in->send_count; in->following && i-- > 0;) {
        const medea_ref ref = in->sends[i];
        channel *queue = channel_of(in, in->blocks->run->locations[ref.location].process,
                                    medea_blocks_at(in->blocks, sends, ref));
        if (!queue)
            return false;
        in->following[i] = queue->next_send;
        queue->next_send = (uint32_t)i;
        queue->surplus++;
    }
    return in->following != NULL;
}

static bool is_unfinished(const medea_message_end *receive)
{
    return receive->end_call == MEDEA_NONE;
}

/* A receive without a recorded completion took some message. After it, a channel's order can be
 * trusted only if none of its sends is left over. */
static bool pair(receiver *in, const medea_timed_ref *order, size_t count)
{
    size_t first_lost = 0;
    while (first_lost < count &&
           !is_unfinished(medea_blocks_at(in->blocks, receives, order[first_lost].ref)))
        first_lost++;
    for (int pairs = first_lost == count; pairs <= 1; pairs++) {
        for (size_t i = 0; i < count; i++) {
            medea_message_end *receive = medea_blocks_at(in->blocks, receives, order[i].ref);
            if (receive->peer == MEDEA_NONE)
                continue;
            channel *queue = channel_of(in, receive->peer, receive);
            if (!queue)
                return false;
            queue->surplus -= !pairs;
            if (!pairs || queue->next_send == MEDEA_NONE || (i > first_lost && queue->surplus > 0))
                continue;
            receive->partner = in->sends[queue->next_send];
            medea_blocks_at(in->blocks, sends, receive->partner)->partner = order[i].ref;
            queue->next_send = in->following[queue->next_send];
        }
    }
    return true;
}

static bool list_unreceived(const receiver *in, medea_location_blocks *master)
{
    size_t capacity = 0;
    for (size_t i = 0; i < in->send_count; i++) {
        if (medea_blocks_at(in->blocks, sends, in->sends[i])->partner.index != MEDEA_NONE)
            continue;
        if (!medea_reserve(master->unreceived, capacity, master->unreceived_count + 1))
            return false;
        master->unreceived[master->unreceived_count++] = in->sends[i];
    }
    return true;
}

static bool match_process(medea_blocks *blocks, const inboxes *boxes, uint32_t process)
{
    const uint32_t master = medea_blocks_master(blocks, process);
    if (master == MEDEA_NONE || !medea_keeps_process(blocks->run, process))
        return true;
    receiver in = {.blocks = blocks,
                   .sends = boxes->sends + boxes->start[process],
                   .send_count = boxes->start[process + 1] - boxes->start[process]};
    size_t count;
    medea_timed_ref *order = posted(blocks, process, false, &count);
    bool ok = order && queue_sends(&in) && pair(&in, order, count) &&
              list_unreceived(&in, &blocks->locations[master]);
    free(order);
    free(in.following);
    free(in.channels);
    medea_map_release(&in.sources);
    medea_map_release(&in.tags);
    return ok;
}

bool medea_messages_pair(medea_blocks *blocks)
{
    inboxes boxes = {0};
    bool ok = deliver(blocks, &boxes);
    const size_t processes = ok ? blocks->run->process_count : 0;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok) if (medea_is_worth_threads(blocks->run))
    for (size_t process = 0; process < processes; process++)
        ok = ok && match_process(blocks, &boxes, (uint32_t)process);
    free(boxes.sends);
    free(boxes.start);
    return ok;
}
