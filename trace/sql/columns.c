/* Each table's columns, and the function that gives their values: keep the two in one order. */
#include "trace/sql/columns.h"

static medea_value instant(int64_t time_ns)
{
    return time_ns == MEDEA_NEVER ? medea_null() : medea_real((double)time_ns / 1e9);
}

static medea_value id(uint32_t index)
{
    return index == MEDEA_NONE ? medea_null() : medea_integer(index);
}

static medea_value size(uint64_t bytes)
{
    return bytes > INT64_MAX ? medea_null() : medea_integer(bytes);
}

static medea_value enter_of(const medea_block_call *call)
{
    return call ? instant(call->enter_ns) : medea_null();
}

static medea_value leave_of(const medea_block_call *call)
{
    return call ? instant(call->leave_ns) : medea_null();
}

enum { ENTER, LEAVE, CALLPATH_ID, DURATION, REGION, CALLPATH };

medea_value medea_call_value(const medea_block_row *row, const medea_block_call *call,
                             size_t column)
{
    if (!call || (column >= REGION && call->callpath == MEDEA_NONE))
        return medea_null();
    const medea_run *run = row->blocks->run;
    switch (column) {
    case ENTER:
        return instant(call->enter_ns);
    case LEAVE:
        return instant(call->leave_ns);
    case CALLPATH_ID:
        return id(call->callpath);
    case DURATION:
        return call->leave_ns == MEDEA_NEVER ? medea_null()
                                             : instant(call->leave_ns - call->enter_ns);
    case REGION:
        return medea_string(run->regions[run->callpaths[call->callpath].region].name);
    default:
        return medea_string(row->callpath_texts[call->callpath]);
    }
}

#define MESSAGE_COLUMNS                                                                            \
    MEDEA_CALL_COLUMNS "overtook:text can_wait:id sender:id receiver:id communicator:id tag:id "   \
                       "bytes:bytes send_enter:instant send_leave:instant post_enter:instant "     \
                       "receive_enter:instant receive_leave:instant latency:seconds poster:id"
enum {
    OVERTOOK = MEDEA_CALL_COLUMN_COUNT,
    MESSAGE_CAN_WAIT,
    SENDER,
    RECEIVER,
    MESSAGE_COMMUNICATOR,
    TAG,
    BYTES,
    SEND_ENTER,
    SEND_LEAVE,
    POST_ENTER,
    RECEIVE_ENTER,
    RECEIVE_LEAVE,
    LATENCY,
    POSTER
};

static const medea_block_call *end_call_of(const medea_blocks *blocks, const medea_message_end *end)
{
    return end ? medea_blocks_call(blocks, end->end_location, end->end_call) : NULL;
}

static medea_value message_value(const medea_block_row *row, size_t column, bool at_sender)
{
    static const char *const overtakings[] = {NULL, "same source", "different source", NULL};
    const medea_blocks *blocks = row->blocks;
    const medea_message_end *send = medea_blocks_at(blocks, sends, row->ref);
    const medea_message_end *receive =
        send->partner.index == MEDEA_NONE ? NULL : medea_blocks_at(blocks, receives, send->partner);
    const medea_envelope *envelope = medea_envelope_of(blocks, row->ref.location, send);
    switch (column) {
    case OVERTOOK:
        return medea_string(receive ? overtakings[receive->overtook] : NULL);
    case MESSAGE_CAN_WAIT: {
        const medea_block_call *call = end_call_of(blocks, at_sender ? send : receive);
        return call ? medea_integer(call->can_wait) : medea_null();
    }
    case SENDER:
        return id(row->ref.location);
    case RECEIVER:
        return id(receive ? receive->end_location : medea_blocks_master(blocks, envelope->peer));
    case MESSAGE_COMMUNICATOR:
        return id(envelope->communicator);
    case TAG:
        return id(envelope->tag);
    case BYTES:
        return size(envelope->bytes);
    case SEND_ENTER:
        return enter_of(medea_blocks_call(blocks, row->ref.location, send->start_call));
    case SEND_LEAVE:
        return leave_of(medea_blocks_call(blocks, row->ref.location, send->start_call));
    case POST_ENTER:
        return enter_of(receive
                            ? medea_blocks_call(blocks, send->partner.location, receive->start_call)
                            : NULL);
    case RECEIVE_ENTER:
        return enter_of(end_call_of(blocks, receive));
    case RECEIVE_LEAVE:
        return leave_of(end_call_of(blocks, receive));
    case LATENCY:
        return receive ? instant(receive->time_ns - send->time_ns) : medea_null();
    case POSTER:
        return id(send->partner.location);
    default:
        return medea_call_value(row, end_call_of(blocks, at_sender ? send : receive), column);
    }
}

static medea_value received_value(const medea_block_row *row, size_t column)
{
    return message_value(row, column, false);
}

static medea_value sent_value(const medea_block_row *row, size_t column)
{
    return message_value(row, column, true);
}

#define MEETING_COLUMNS                                                                            \
    "instance:id members:int complete:id first_enter:instant last_enter:instant "                  \
    "last_location:id first_leave:instant "
enum {
    INSTANCE = MEDEA_CALL_COLUMN_COUNT,
    MEMBERS,
    COMPLETE,
    FIRST_ENTER,
    LAST_ENTER,
    LAST_LOCATION,
    FIRST_LEAVE,
    MEETING_COLUMN_END
};

static medea_value meeting_value(const medea_meeting *meeting, size_t column)
{
    if (!meeting)
        return column == COMPLETE ? medea_integer(0) : medea_null();
    switch (column) {
    case INSTANCE:
        return medea_integer(meeting->number);
    case MEMBERS:
        return medea_integer(meeting->whole_count ? meeting->whole_count : meeting->member_count);
    case COMPLETE:
        return medea_integer(meeting->complete);
    case FIRST_ENTER:
        return instant(meeting->first_enter_ns);
    case LAST_ENTER:
        return instant(meeting->last_enter_ns);
    case LAST_LOCATION:
        return id(meeting->last.location);
    default:
        return instant(meeting->first_leave_ns);
    }
}

#define COLLECTIVE_COLUMNS                                                                         \
    MEDEA_CALL_COLUMNS MEETING_COLUMNS                                                             \
        "shape:text operation:text communicator:id root:id bytes_sent:bytes bytes_received:bytes " \
        "can_wait:id blocking:id post_enter:instant awaited_enter:instant awaited_location:id "    \
        "root_enter:instant first_sender_enter:instant first_sender:id"
enum {
    SHAPE = MEETING_COLUMN_END,
    OPERATION,
    COMMUNICATOR,
    ROOT,
    BYTES_SENT,
    BYTES_RECEIVED,
    CAN_WAIT,
    BLOCKING,
    COLLECTIVE_POST_ENTER,
    AWAITED_ENTER,
    AWAITED_LOCATION,
    ROOT_ENTER,
    FIRST_SENDER_ENTER,
    FIRST_SENDER
};

static medea_value start_of(const medea_blocks *blocks, medea_ref member)
{
    return member.index == MEDEA_NONE ? medea_null()
                                      : instant(medea_collective_start_ns(blocks, member));
}

static medea_value collective_value(const medea_block_row *row, size_t column)
{
    const medea_blocks *blocks = row->blocks;
    const medea_collective *member = medea_blocks_at(blocks, collectives, row->ref);
    const medea_block_call *call =
        medea_blocks_call(blocks, member->end_location, member->end_call);
    const medea_meeting *meeting =
        member->meeting == MEDEA_NONE ? NULL : &blocks->collectives.items[member->meeting];
    switch (column) {
    case SHAPE:
        return medea_string(medea_shape_word(member->shape));
    case OPERATION:
        return medea_string(member->shape == MEDEA_SHAPE_FINALIZE
                                ? "finalize"
                                : medea_operation_word(member->operation));
    case COMMUNICATOR:
        return id(member->communicator);
    case ROOT:
        return id(medea_blocks_master(blocks, member->root));
    case BYTES_SENT:
        return size(member->bytes_sent);
    case BYTES_RECEIVED:
        return size(member->bytes_received);
    case CAN_WAIT:
        return medea_integer(member->needs && call && call->can_wait);
    case BLOCKING:
        return medea_integer(member->start_call == member->end_call &&
                             member->end_location == row->ref.location);
    case COLLECTIVE_POST_ENTER:
        return start_of(blocks, row->ref);
    case AWAITED_ENTER:
        return start_of(blocks, member->awaited);
    case AWAITED_LOCATION:
        return id(member->awaited.location);
    case ROOT_ENTER:
        return start_of(blocks, meeting ? meeting->root : MEDEA_NO_REF);
    case FIRST_SENDER_ENTER:
        return start_of(blocks, meeting ? meeting->first_sender : MEDEA_NO_REF);
    case FIRST_SENDER:
        return id(meeting ? meeting->first_sender.location : MEDEA_NONE);
    default:
        return column < MEDEA_CALL_COLUMN_COUNT ? medea_call_value(row, call, column)
                                                : meeting_value(meeting, column);
    }
}

#define BARRIER_COLUMNS                                                                            \
    MEDEA_CALL_COLUMNS MEETING_COLUMNS "kind:text team:id task_time:seconds tasks:id"
enum { BARRIER_KIND = MEETING_COLUMN_END, BARRIER_TEAM, TASK_TIME, TASK_COUNT };

static medea_value barrier_value(const medea_block_row *row, size_t column)
{
    const medea_barrier *barrier = medea_blocks_at(row->blocks, barriers, row->ref);
    if (column < MEDEA_CALL_COLUMN_COUNT)
        return medea_call_value(
            row, medea_blocks_call(row->blocks, row->ref.location, barrier->call), column);
    if (column < MEETING_COLUMN_END)
        return meeting_value(&row->blocks->barriers.items[barrier->meeting], column);
    if (column == BARRIER_KIND)
        return medea_string(barrier->implicit ? "implicit" : "explicit");
    if (column == TASK_COUNT)
        return id(barrier->task_count);
    return column == TASK_TIME ? instant(barrier->task_ns) : id(barrier->team);
}

#define HANDOFF_COLUMNS                                                                            \
    MEDEA_CALL_COLUMNS                                                                             \
    "kind:text lock:id can_wait:id acquired:instant released:instant held:seconds "                \
    "previous_location:id previous_release:instant"
enum {
    LOCK_KIND = MEDEA_CALL_COLUMN_COUNT,
    LOCK,
    LOCK_CAN_WAIT,
    ACQUIRED,
    RELEASED,
    HELD,
    PREVIOUS_LOCATION,
    PREVIOUS_RELEASE
};

static medea_value handoff_value(const medea_block_row *row, size_t column)
{
    static const char *const kinds[] = {"lock", "critical", "mutex", "ordered"};
    const medea_handoff *handoff = medea_blocks_at(row->blocks, handoffs, row->ref);
    const medea_block_call *call = medea_blocks_call(row->blocks, row->ref.location, handoff->call);
    switch (column) {
    case LOCK_KIND:
        return medea_string(kinds[handoff->kind]);
    case LOCK:
        return medea_integer(handoff->lock);
    case LOCK_CAN_WAIT:
        return medea_integer(call->can_wait);
    case ACQUIRED:
        return instant(handoff->acquired_ns);
    case RELEASED:
        return instant(handoff->released_ns);
    case HELD:
        return handoff->released_ns == MEDEA_NEVER
                   ? medea_null()
                   : instant(handoff->released_ns - handoff->acquired_ns);
    case PREVIOUS_LOCATION:
        return id(handoff->previous.location);
    case PREVIOUS_RELEASE:
        return handoff->previous.index == MEDEA_NONE
                   ? medea_null()
                   : instant(
                         medea_blocks_at(row->blocks, handoffs, handoff->previous)->released_ns);
    default:
        return medea_call_value(row, call, column);
    }
}

#define PARALLEL_COLUMNS                                                                           \
    MEDEA_CALL_COLUMNS MEETING_COLUMNS "team:id master:id fork_time:instant join_time:instant"
enum { PARALLEL_TEAM = MEETING_COLUMN_END, MASTER, FORK_TIME, JOIN_TIME };

static medea_value parallel_value(const medea_block_row *row, size_t column)
{
    const medea_parallel *parallel = medea_blocks_at(row->blocks, parallels, row->ref);
    const medea_block_call call = {parallel->enter_ns, parallel->leave_ns,
                                   .callpath = parallel->callpath};
    if (column < MEDEA_CALL_COLUMN_COUNT)
        return medea_call_value(row, &call, column);
    if (column < MEETING_COLUMN_END)
        return meeting_value(&row->blocks->parallels.items[parallel->meeting], column);
    if (column >= FORK_TIME)
        return instant(column == JOIN_TIME ? parallel->join_ns : parallel->fork_ns);
    return id(column == MASTER ? parallel->master : parallel->team);
}

#define IDLING_COLUMNS MEDEA_CALL_COLUMNS "master:id idle:seconds"

static medea_value idling_value(const medea_block_row *row, size_t column)
{
    const medea_idling *idling = medea_blocks_at(row->blocks, idlings, row->ref);
    const medea_block_call call = {idling->first_ns, idling->last_ns, .callpath = idling->callpath};
    if (column < MEDEA_CALL_COLUMN_COUNT)
        return medea_call_value(row, &call, column);
    return column == MEDEA_CALL_COLUMN_COUNT ? id(idling->master) : instant(idling->idle_ns);
}

const medea_block_table medea_block_tables[MEDEA_ROWS_COUNT] = {
    {"messages", MESSAGE_COLUMNS, "overtook", OVERTOOK, 1, received_value},
    {"sends", MESSAGE_COLUMNS, NULL, 0, 0, sent_value},
    {"collectives", COLLECTIVE_COLUMNS, "shape operation", SHAPE, 2, collective_value},
    {"barriers", BARRIER_COLUMNS, "kind", BARRIER_KIND, 1, barrier_value},
    {"lock_handoffs", HANDOFF_COLUMNS, "kind", LOCK_KIND, 1, handoff_value},
    {"parallel_regions", PARALLEL_COLUMNS, NULL, 0, 0, parallel_value},
    {"idle_threads", IDLING_COLUMNS, NULL, 0, 0, idling_value},
};
