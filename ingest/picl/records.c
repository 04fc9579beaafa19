#include "ingest/mpi_calls.h"
#include "ingest/picl/trace.h"
#include <string.h>

enum { MOST_OPEN_CALLS = 4096 };

uint32_t medea_picl_mention(picl_trace *trace, medea_map *map, int64_t key)
{
    trace->run->pool.failed |= !medea_map_insert(map, (uint32_t)key, MEDEA_NONE);
    return (uint32_t)key;
}

static picl_lane *lane_of(picl_trace *trace, const picl_record *record)
{
    const uint64_t key = medea_pair_key((uint32_t)record->processor, (uint32_t)record->process);
    const uint64_t *index = medea_reserve(trace->lanes, trace->lane_capacity, trace->lane_count + 1)
                                ? medea_map_insert(&trace->lane_ids, key, trace->lane_count)
                                : NULL;
    if (index && *index == trace->lane_count) {
        trace->lanes[trace->lane_count++] = (picl_lane){
            .processor = record->processor, .process = record->process, .index = (uint32_t)*index};
        medea_picl_mention(trace, &trace->processors, record->processor);
    }
    return index ? &trace->lanes[*index] : NULL;
}

medea_status medea_picl_enter(picl_trace *trace, const picl_record *record, medea_error *err)
{
    picl_lane *lane = lane_of(trace, record);
    if (!lane)
        return medea_fail_memory(err);
    const picl_call *call = medea_picl_call(record->type);
    if (lane->open_count == MOST_OPEN_CALLS)
        return medea_fail(err, MEDEA_ERR_DATA, "over %d calls are open at once", MOST_OPEN_CALLS);
    if (call->kind == PICL_BLOCK || lane->open_count == 0)
        medea_timeline_visit(&trace->timeline, lane->index, MEDEA_EVENT_ENTER, record->time_ns,
                             medea_picl_mention(trace, &trace->regions, record->type));
    lane->is_tracing |= record->type == PICL_TRACING;
    if (call->kind == PICL_BLOCK)
        return MEDEA_OK;
    if (!medea_reserve(lane->open, lane->open_capacity, lane->open_count + 1))
        return medea_fail_memory(err);
    if (lane->open_count == 0)
        lane->visited = record->type;
    picl_entry *entry = &lane->open[lane->open_count++];
    *entry =
        (picl_entry){.call = call, .time_ns = record->time_ns, .data_count = record->data_count};
    for (size_t i = 0; i < record->data_count && i < MEDEA_COUNT(entry->data); i++)
        entry->data[i] = record->data[i];
    return MEDEA_OK;
}

static uint64_t bytes_of(int64_t field)
{
    return field < 0 ? MEDEA_UNKNOWN_BYTES : (uint64_t)field;
}

/* Sends and receives number their requests apart. One without a number is never completed. */
static uint64_t request_of(picl_trace *trace, const int64_t *data, size_t count, bool receives)
{
    return count > 0 ? medea_pair_key(receives, (uint32_t)data[0])
                     : medea_pair_key(2, 0) + trace->unnamed_requests++;
}

/* Fills in bytes, tag and peer. */
static bool describe(picl_trace *trace, const int64_t *data, size_t count, medea_event *event)
{
    if (count < 3 || data[2] == PICL_ALL || data[2] != (int32_t)data[2]) {
        medea_run_repair(trace->run, "no_partner", 1,
                         "line %zu: a send or receive names no single partner, and counts only as "
                         "time",
                         trace->input->line_number);
        return false;
    }
    event->bytes = bytes_of(data[0]);
    event->tag = (uint32_t)data[1];
    event->peer = medea_picl_mention(trace, &trace->processors, data[2]);
    event->communicator = medea_picl_mention(trace, &trace->subsets, PICL_ALL);
    return true;
}

/* With other fields than expected, the call is known only by its name. */
static bool describe_collective(picl_trace *trace, const picl_entry *entry, medea_event *event)
{
    const medea_operation operation = medea_mpi_call_named(entry->call->name).operation;
    const bool is_rooted = medea_mpi_is_rooted(operation);
    const size_t count = operation == MEDEA_OPERATION_BARRIER ? 1 : is_rooted ? 3 : 2;
    if (entry->data_count != count && entry->data_count != count - 1)
        return false;
    event->operation = (uint8_t)operation;
    event->communicator = medea_picl_mention(
        trace, &trace->subsets, entry->data_count == count ? entry->data[count - 1] : PICL_ALL);
    event->peer = is_rooted ? (uint32_t)entry->data[1] : MEDEA_NONE;
    if (count > 1) {
        event->bytes = bytes_of(entry->data[0]);
        event->bytes_received = MEDEA_UNKNOWN_BYTES;
    }
    return true;
}

static void add_communication(picl_trace *trace, const picl_lane *lane, const picl_entry *entry,
                              const picl_record *exit)
{
    const picl_kind kind = entry->call->kind;
    medea_event event = {.time_ns = exit->time_ns, .request = MEDEA_NO_REQUEST};
    bool is_known = kind != PICL_PLAIN;
    if (kind == PICL_SEND_BEGIN || kind == PICL_RECEIVE_BEGIN)
        event.request = request_of(trace, exit->data, exit->data_count, kind == PICL_RECEIVE_BEGIN);
    else if (kind == PICL_SEND_END || kind == PICL_SEND_CANCEL)
        event.request = request_of(trace, entry->data, entry->data_count, false);
    else if (kind == PICL_RECEIVE_END || kind == PICL_RECEIVE_CANCEL)
        event.request = request_of(trace, entry->data, entry->data_count, true);

    if (kind == PICL_SEND || kind == PICL_SEND_BEGIN) {
        event.kind = MEDEA_EVENT_SEND;
        event.time_ns = MEDEA_MIN(entry->time_ns, exit->time_ns);
        is_known = describe(trace, entry->data, entry->data_count, &event);
    } else if (kind == PICL_RECEIVE || kind == PICL_RECEIVE_END) {
        event.kind = MEDEA_EVENT_RECEIVE;
        is_known = describe(trace, exit->data, exit->data_count, &event);
    } else if (kind == PICL_COLLECTIVE) {
        event.kind = MEDEA_EVENT_COLLECTIVE;
        is_known = describe_collective(trace, entry, &event);
    } else {
        event.kind = kind == PICL_SEND_END        ? MEDEA_EVENT_SEND_COMPLETE
                     : kind == PICL_RECEIVE_BEGIN ? MEDEA_EVENT_RECEIVE_POST
                                                  : MEDEA_EVENT_CANCEL;
    }
    if (is_known)
        medea_timeline_add(&trace->timeline, lane->index, event);
}

medea_status medea_picl_leave(picl_trace *trace, const picl_record *record, medea_error *err)
{
    picl_lane *lane = lane_of(trace, record);
    if (!lane)
        return medea_fail_memory(err);
    const picl_call *call = medea_picl_call(record->type);
    lane->is_tracing &= record->type != PICL_TRACING;
    size_t at = 0;
    while (at < lane->open_count && lane->open[at].call != call)
        at++;
    /* Whether a call blocks may only show at its end, and change its type. */
    if (at == lane->open_count && at > 0 && lane->open[at - 1].call->kind == call->kind)
        at--;
    int32_t left = record->type;
    if (at < lane->open_count) {
        add_communication(trace, lane, &lane->open[at], record);
        memmove(lane->open + at, lane->open + at + 1,
                (--lane->open_count - at) * sizeof *lane->open);
        if (lane->open_count > 0)
            return MEDEA_OK;
        left = lane->visited;
    }
    medea_timeline_visit(&trace->timeline, lane->index, MEDEA_EVENT_LEAVE, record->time_ns,
                         medea_picl_mention(trace, &trace->regions, left));
    return MEDEA_OK;
}
