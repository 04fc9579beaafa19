/* MPI calls, their collectives and call sites, and the communication records. */
#include "ingest/mpi_calls.h"
#include "ingest/paraver/trace.h"
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CALL = 50000001, /* point to point, collective, other, one-sided, files */
    LAST_CALL = 50000005,
    BYTES_SENT = 50100001,
    BYTES_RECEIVED = 50100002,
    IS_ROOT = 50100003,
    COMMUNICATOR = 50100004
};

/* Extrae's numbers, for a trace that has lost its labels. */
static const char *const calls[] = {[1] = "Send",  "Recv",
                                    "Isend",       "Irecv",
                                    "Wait",        "Waitall",
                                    "Bcast",       "Barrier",
                                    "Reduce",      "Allreduce",
                                    "Alltoall",    "Alltoallv",
                                    "Gather",      "Gatherv",
                                    "Scatter",     "Scatterv",
                                    "Allgather",   "Allgatherv",
                                    "Comm_rank",   "Comm_size",
                                    "Comm_create", "Comm_dup",
                                    "Comm_split",  "Comm_group",
                                    "Comm_free",   [30] = "Scan",
                                    "Init",        "Finalize",
                                    "Bsend",       "Ssend",
                                    "Rsend",       "Ibsend",
                                    "Issend",      "Irsend",
                                    "Test",        "Cancel",
                                    "Sendrecv",    "Sendrecv_replace",
                                    "Cart_create"};

static uint32_t add_call(paraver_trace *trace, uint32_t type, int64_t value)
{
    medea_pool *pool = &trace->run->pool;
    const char *name = medea_paraver_label(trace, type, value);
    if (!name && value > 0 && value < (int64_t)MEDEA_COUNT(calls) && calls[value])
        name = medea_pool_format(pool, "MPI_%s", calls[value]);
    if (!name)
        name = medea_pool_format(pool, "MPI_call_%lld", (long long)value);
    return medea_mpi_add_region(trace->run, (medea_region){.name = name, .paradigm = "mpi"});
}

static void begin_call(paraver_trace *trace, paraver_thread *thread, uint32_t type, int64_t value)
{
    /* The slot holds the region and, above it, the operation. */
    uint64_t *known =
        medea_paraver_slot(trace, &trace->regions, medea_paraver_key(type, value), UINT64_MAX);
    if (*known == UINT64_MAX) {
        const uint32_t region = add_call(trace, type, value);
        const medea_mpi_call call =
            medea_mpi_call_named(region == MEDEA_NONE ? "" : trace->run->regions[region].name);
        *known = medea_pair_key(call.is_collective ? call.operation : 0, region);
    }
    thread->collective.operation = (uint8_t)(*known >> 32);
    medea_paraver_enter(trace, thread, FIRST_CALL, (uint32_t)*known);
    trace->has_mpi = trace->has_regions = true;
}

/* Only the root says who the root is. The others find it later by the instance, kept in `tag`. */
static void end_call(paraver_trace *trace, paraver_thread *thread)
{
    medea_event event = thread->collective;
    if (event.operation && thread->has_communicator) {
        event.kind = MEDEA_EVENT_COLLECTIVE;
        event.request = MEDEA_NO_REQUEST;
        event.tag = (uint32_t)(*medea_paraver_slot(
            trace, &trace->collective_counts, medea_pair_key(event.communicator, thread->process),
            0))++;
        if (thread->is_root)
            medea_paraver_slot(trace, &trace->roots, medea_pair_key(event.communicator, event.tag),
                               thread->process);
        medea_paraver_emit(trace, thread, event);
    }
    if (thread->in_mpi) {
        thread->collective = (medea_event){0};
        thread->is_root = thread->has_communicator = false;
        medea_paraver_leave(trace, thread, FIRST_CALL);
    }
}

uint32_t medea_paraver_communicator(paraver_trace *trace, uint32_t application, uint32_t id,
                                    const uint32_t *members, size_t count)
{
    uint64_t *index = medea_paraver_slot(trace, &trace->communicators,
                                         medea_pair_key(application, id), MEDEA_NONE);
    if (*index == MEDEA_NONE)
        *index = medea_run_add_communicator(
            trace->run,
            &(medea_communicator){medea_pool_format(&trace->run->pool, "communicator %u", id),
                                  MEDEA_COMMUNICATOR_PROCESSES, members, count, 0});
    return (uint32_t)*index;
}

bool medea_paraver_mpi(paraver_trace *trace, paraver_thread *thread, uint32_t type, int64_t value)
{
    if (type >= FIRST_CALL && type <= LAST_CALL) {
        end_call(trace, thread);
        thread->in_mpi = value != 0;
        if (thread->in_mpi)
            begin_call(trace, thread, type, value);
    } else if (type == BYTES_SENT) {
        thread->collective.bytes = value < 0 ? MEDEA_UNKNOWN_BYTES : (uint64_t)value;
    } else if (type == BYTES_RECEIVED) {
        thread->collective.bytes_received = value < 0 ? MEDEA_UNKNOWN_BYTES : (uint64_t)value;
    } else if (type == IS_ROOT) {
        thread->is_root = value != 0;
    } else if (type == COMMUNICATOR) {
        thread->has_communicator = true;
        thread->collective.communicator = medea_paraver_communicator(
            trace, trace->processes[thread->process].application, (uint32_t)value, NULL, 0);
    } else {
        return false;
    }
    return true;
}

/* A line is labelled "71 (file.c, program)", and a long file name "71 (sho..rt) [71 (file.c)]". */
uint32_t medea_paraver_site(paraver_trace *trace, const paraver_notes *notes)
{
    uint64_t *index = medea_paraver_slot(
        trace, &trace->sites, medea_pair_key(notes->caller, notes->caller_line), MEDEA_NONE);
    if (*index != MEDEA_NONE)
        return (uint32_t)*index;
    const char *function = medea_paraver_label(trace, PARAVER_CALLER, notes->caller);
    const char *line = medea_paraver_label(trace, PARAVER_CALLER_LINE, notes->caller_line);
    medea_site site = {.function = function ? medea_paraver_full_name(trace, function) : NULL};
    const char *file = line ? strrchr(line, '(') : NULL;
    if (file && (site.line = (uint32_t)strtoul(line, NULL, 10)) > 0)
        site.file =
            medea_pool_format(&trace->run->pool, "%.*s", (int)strcspn(file + 1, ",)"), file + 1);
    const bool is_unresolved = notes->caller <= 2;
    *index = function && !is_unresolved ? medea_run_add_site(trace->run, &site) : 0;
    return (uint32_t)*index;
}

/* A record pairs a send with its receive but names no communicator, and the store pairs by order
 * within a channel. So a message that overtakes the last one of its channel moves to another layer,
 * which is a communicator of its own. */
static uint32_t layer_of(paraver_trace *trace, const paraver_message *message)
{
    const uint64_t pair = medea_pair_key(message->sender->process, message->receiver->process);
    for (uint32_t layer = 0; layer < MEDEA_COUNT(trace->layers); layer++) {
        const size_t count = trace->channels.count;
        const uint64_t key = medea_mix(pair) + medea_pair_key(layer, message->tag);
        if (!medea_reserve(trace->channel_ends, trace->channel_capacity, count + 1))
            break;
        const uint64_t index = *medea_paraver_slot(trace, &trace->channels, key, count);
        paraver_channel *last = &trace->channel_ends[index];
        if (index == count ||
            !((message->send_ns > last->send_ns && message->post_ns < last->post_ns) ||
              (message->send_ns < last->send_ns && message->post_ns > last->post_ns))) {
            *last = (paraver_channel){message->send_ns, message->post_ns};
            return layer;
        }
    }
    return 0;
}

static uint32_t communicator_of(paraver_trace *trace, const paraver_message *message)
{
    const uint32_t layer = layer_of(trace, message);
    if (!trace->layers[layer])
        trace->layers[layer] =
            1 + medea_run_add_communicator(
                    trace->run,
                    &(medea_communicator){
                        .name = medea_pool_format(&trace->run->pool, "messages %u", layer + 1)});
    return trace->layers[layer] - 1;
}

void medea_paraver_message(paraver_trace *trace, const paraver_message *message)
{
    const uint32_t from = (uint32_t)(message->sender - trace->threads);
    const uint32_t to = (uint32_t)(message->receiver - trace->threads);
    if (from != to && message->sender->process == message->receiver->process) {
        medea_run_repair(trace->run, "local_links", 1,
                         "line %zu: links between threads of one process, such as dependencies and "
                         "device transfers, do not count as messages",
                         trace->input->line_number);
        return;
    }
    medea_event event = {.time_ns = message->send_ns,
                         .kind = MEDEA_EVENT_SEND,
                         .communicator = communicator_of(trace, message),
                         .peer = message->receiver->process,
                         .tag = message->tag,
                         .bytes = message->bytes,
                         .request = 2 * trace->message_count++};
    medea_timeline_attach(&trace->timeline, from, event);
    const bool is_posted = message->post_ns < message->receive_ns;
    event.request = is_posted ? event.request + 1 : MEDEA_NO_REQUEST;
    if (is_posted)
        medea_timeline_attach(&trace->timeline, to,
                              (medea_event){.time_ns = message->post_ns,
                                            .kind = MEDEA_EVENT_RECEIVE_POST,
                                            .request = event.request});
    event.time_ns = MEDEA_MAX(message->post_ns, message->receive_ns);
    event.kind = MEDEA_EVENT_RECEIVE;
    event.peer = message->sender->process;
    medea_timeline_attach(&trace->timeline, to, event);
}
