/* Pairs sends with receives: in posting order per communicator, sender, receiver and tag. */
#include "trace/match/meetings.h"
#include "trace/match/steps.h"
#include <omp.h>
#include <stdlib.h>

enum { ROW_GAP = 8 }; /* keeps two threads' counters out of one line of the cache */

/* The sends to each process, those of one sender in the order of their start. */
typedef struct {
    medea_ref *sends;
    size_t *start;
} inboxes;

typedef struct {
    uint32_t sender, communicator, tag;
    uint32_t next_send; /* in the inbox */
    int64_t surplus;    /* of sends over receives */
} channel;

/* One receiving process. */
typedef struct {
    medea_blocks *blocks;
    const medea_ref *sends;
    size_t send_count, paired_count;
    uint32_t *following; /* the next send of the same channel */
    medea_map index;     /* of the channels, by a hash */
    channel *channels;
    size_t channel_count, channel_capacity;
} receiver;

/* The process in whose inbox a send belongs, or MEDEA_NONE. */
static inline uint32_t addressee(const medea_blocks *blocks, medea_ref ref)
{
    const medea_message_end *send = medea_blocks_at(blocks, sends, ref);
    const uint32_t peer = medea_envelope_of(blocks, ref.location, send)->peer;
    return !send->cancelled && medea_blocks_master(blocks, peer) != MEDEA_NONE &&
                   medea_keeps_process(blocks->run, peer)
               ? peer
               : MEDEA_NONE;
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

/* Counts a process's sends by their addressees, or else puts them where `positions` say. */
static bool sort_sends(const medea_blocks *blocks, size_t process, size_t *positions,
                       medea_ref *sorted)
{
    size_t count;
    medea_timed_ref *order = posted(blocks, process, true, &count);
    for (size_t i = 0; order && i < count; i++) {
        const uint32_t peer = addressee(blocks, order[i].ref);
        if (peer != MEDEA_NONE && sorted)
            sorted[positions[peer]] = order[i].ref;
        if (peer != MEDEA_NONE)
            positions[peer]++;
    }
    free(order);
    return order != NULL;
}

/* Each thread takes a stretch of the senders, and has a row of `positions`. */
static bool sort_all_sends(const medea_blocks *blocks, size_t stretches, size_t *positions,
                           medea_ref *sorted)
{
    const size_t processes = blocks->run->process_count;
    bool ok = true;
#pragma omp parallel for reduction(&& : ok) if (stretches > 1)
    for (size_t i = 0; i < stretches; i++)
        for (size_t process = processes * i / stretches; process < processes * (i + 1) / stretches;
             process++)
            ok = ok && sort_sends(blocks, process, positions + i * (processes + ROW_GAP), sorted);
    return ok;
}

static bool deliver(medea_blocks *blocks, inboxes *boxes)
{
    const size_t processes = blocks->run->process_count, width = processes + ROW_GAP;
    const size_t stretches =
        medea_is_worth_threads(blocks->run) ? (size_t)omp_get_max_threads() : 1;
    size_t *positions = calloc(stretches * width, sizeof *positions), total = 0;
    boxes->start = calloc(processes + 1, sizeof *boxes->start);
    bool ok = positions && boxes->start && sort_all_sends(blocks, stretches, positions, NULL);
    for (size_t process = 0; ok && process < processes; process++) {
        for (size_t i = 0; i < stretches; i++) {
            const size_t count = positions[i * width + process];
            positions[i * width + process] = total;
            total += count;
        }
        boxes->start[process + 1] = total;
    }
    boxes->sends = ok ? calloc(total + 1, sizeof *boxes->sends) : NULL;
    ok = boxes->sends && sort_all_sends(blocks, stretches, positions, boxes->sends);
    free(positions);
    return ok;
}

/* Three numbers do not fit one key, so a key that another channel has is passed over. */
static inline channel *channel_of(receiver *in, uint32_t sender, const medea_envelope *envelope)
{
    for (uint64_t key = medea_mix(medea_pair_key(sender, envelope->communicator)) + envelope->tag;;
         key++) {
        const uint64_t *index = medea_map_insert(&in->index, key, in->channel_count);
        if (!index || !medea_reserve(in->channels, in->channel_capacity, *index + 1))
            return NULL;
        channel *found = &in->channels[*index];
        if (*index == in->channel_count)
            in->channels[in->channel_count++] =
                (channel){sender, envelope->communicator, envelope->tag, MEDEA_NONE, 0};
        if (found->sender == sender && found->communicator == envelope->communicator &&
            found->tag == envelope->tag)
            return found;
    }
}

static bool queue_sends(receiver *in)
{
    const medea_blocks *blocks = in->blocks;
    in->following = calloc(in->send_count + 1, sizeof *in->following);
    for (size_t i = in->send_count; in->following && i-- > 0;) {
        const medea_ref ref = in->sends[i];
        if (i >= MEDEA_LOOKAHEAD)
            __builtin_prefetch(medea_blocks_at(blocks, sends, in->sends[i - MEDEA_LOOKAHEAD]));
        channel *queue = channel_of(
            in, blocks->run->locations[ref.location].process,
            medea_envelope_of(blocks, ref.location, medea_blocks_at(blocks, sends, ref)));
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
            const medea_envelope *envelope =
                medea_envelope_of(in->blocks, order[i].ref.location, receive);
            if (envelope->peer == MEDEA_NONE)
                continue;
            channel *queue = channel_of(in, envelope->peer, envelope);
            if (!queue)
                return false;
            queue->surplus -= !pairs;
            if (!pairs || queue->next_send == MEDEA_NONE || (i > first_lost && queue->surplus > 0))
                continue;
            receive->partner = in->sends[queue->next_send];
            medea_blocks_at(in->blocks, sends, receive->partner)->partner = order[i].ref;
            queue->next_send = in->following[queue->next_send];
            in->paired_count++;
        }
    }
    return true;
}

static bool list_unreceived(const receiver *in, medea_location_blocks *master)
{
    size_t capacity = 0;
    for (size_t i = 0; in->paired_count < in->send_count && i < in->send_count; i++) {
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
    medea_map_release(&in.index);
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
