/* MPI's records. Their ranks count within a communicator; events name the run's processes. */
#include "ingest/otf2/stream.h"

/* In the order of OTF2_CollectiveOp. */
static const uint8_t operations[] = {
    MEDEA_OPERATION_BARRIER,   MEDEA_OPERATION_BCAST,          MEDEA_OPERATION_GATHER,
    MEDEA_OPERATION_GATHER,    MEDEA_OPERATION_SCATTER,        MEDEA_OPERATION_SCATTER,
    MEDEA_OPERATION_ALLGATHER, MEDEA_OPERATION_ALLGATHER,      MEDEA_OPERATION_ALLTOALL,
    MEDEA_OPERATION_ALLTOALL,  MEDEA_OPERATION_ALLTOALL,       MEDEA_OPERATION_ALLREDUCE,
    MEDEA_OPERATION_REDUCE,    MEDEA_OPERATION_REDUCE_SCATTER, MEDEA_OPERATION_SCAN,
    MEDEA_OPERATION_EXSCAN,    MEDEA_OPERATION_REDUCE_SCATTER, MEDEA_OPERATION_CREATE,
    MEDEA_OPERATION_DESTROY,   MEDEA_OPERATION_CREATE,         MEDEA_OPERATION_DESTROY,
    MEDEA_OPERATION_CREATE,    MEDEA_OPERATION_DESTROY};

static bool is_in_first_group(otf2_stream *stream, uint32_t index)
{
    const uint64_t *known = medea_map_find(&stream->sides, index);
    if (known)
        return *known;
    const medea_communicator *communicator = &stream->archive->run->communicators[index];
    bool found = false;
    for (size_t i = 0; i < communicator->first_group_size; i++)
        found |= communicator->members[i] == stream->process;
    medea_map_insert(&stream->sides, index, found); /* only a cache: it may fail */
    return found;
}

/* The process that has `rank`, or MEDEA_NONE. */
static uint32_t process_at(otf2_stream *stream, const otf2_definition *defined, uint32_t rank)
{
    const medea_run *run = stream->archive->run;
    const medea_communicator *communicator = &run->communicators[defined->index];
    if (communicator->kind == MEDEA_COMMUNICATOR_SELF)
        return rank == 0 ? stream->process : MEDEA_NONE;
    const uint32_t *members = communicator->members;
    size_t count = communicator->member_count;
    if (defined->communicator.global_ranks) {
        members = defined->communicator.global_ranks;
        count = defined->communicator.global_count;
    } else if (communicator->first_group_size > 0) { /* ranks count in the other group */
        const bool is_first = is_in_first_group(stream, defined->index);
        members += is_first ? communicator->first_group_size : 0;
        count = is_first ? count - communicator->first_group_size : communicator->first_group_size;
    }
    if (rank >= count)
        return MEDEA_NONE;
    return communicator->kind == MEDEA_COMMUNICATOR_TEAM ? run->locations[members[rank]].process
                                                         : members[rank];
}

static const otf2_definition *find_communicator(const otf2_stream *stream, uint32_t id)
{
    const otf2_definition *found = medea_otf2_find(stream->archive, OTF2_DEFINES_COMMUNICATOR, id);
    return found && found->index != MEDEA_NONE ? found : NULL;
}

static OTF2_CallbackCode add_message(otf2_stream *stream, uint64_t tick, medea_event_kind kind,
                                     uint32_t rank, uint32_t id, uint32_t tag, uint64_t bytes,
                                     uint64_t request)
{
    const otf2_definition *communicator = find_communicator(stream, id);
    const uint32_t peer = communicator ? process_at(stream, communicator, rank) : MEDEA_NONE;
    if (peer == MEDEA_NONE)
        return medea_otf2_undefined(stream);
    medea_event *event = medea_otf2_add(stream, tick, kind);
    event->communicator = communicator->index;
    event->peer = peer;
    event->tag = tag;
    event->bytes = bytes;
    event->request = request;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_send(OTF2_RECORD, uint32_t rank, uint32_t id, uint32_t tag,
                                 uint64_t bytes)
{
    return add_message(data, tick, MEDEA_EVENT_SEND, rank, id, tag, bytes, MEDEA_NO_REQUEST);
}

static OTF2_CallbackCode on_isend(OTF2_RECORD, uint32_t rank, uint32_t id, uint32_t tag,
                                  uint64_t bytes, uint64_t request)
{
    return add_message(data, tick, MEDEA_EVENT_SEND, rank, id, tag, bytes, request);
}

static OTF2_CallbackCode on_receive(OTF2_RECORD, uint32_t rank, uint32_t id, uint32_t tag,
                                    uint64_t bytes)
{
    return add_message(data, tick, MEDEA_EVENT_RECEIVE, rank, id, tag, bytes, MEDEA_NO_REQUEST);
}

static OTF2_CallbackCode on_ireceive(OTF2_RECORD, uint32_t rank, uint32_t id, uint32_t tag,
                                     uint64_t bytes, uint64_t request)
{
    return add_message(data, tick, MEDEA_EVENT_RECEIVE, rank, id, tag, bytes, request);
}

static OTF2_CallbackCode add_request(otf2_stream *stream, uint64_t tick, medea_event_kind kind,
                                     uint64_t request)
{
    medea_otf2_add(stream, tick, kind)->request = request;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_send_complete(OTF2_RECORD, uint64_t request)
{
    return add_request(data, tick, MEDEA_EVENT_SEND_COMPLETE, request);
}

static OTF2_CallbackCode on_receive_post(OTF2_RECORD, uint64_t request)
{
    return add_request(data, tick, MEDEA_EVENT_RECEIVE_POST, request);
}

static OTF2_CallbackCode on_cancel(OTF2_RECORD, uint64_t request)
{
    return add_request(data, tick, MEDEA_EVENT_CANCEL, request);
}

static OTF2_CallbackCode on_collective_post(OTF2_RECORD, uint64_t request)
{
    return add_request(data, tick, MEDEA_EVENT_COLLECTIVE_POST, request);
}

static OTF2_CallbackCode on_icollective(OTF2_RECORD, OTF2_CollectiveOp operation, uint32_t id,
                                        uint32_t root, uint64_t sent, uint64_t received,
                                        uint64_t request)
{
    otf2_stream *stream = data;
    const otf2_definition *communicator = find_communicator(stream, id);
    if (!communicator)
        return medea_otf2_undefined(stream);
    medea_event *event = medea_otf2_add(stream, tick, MEDEA_EVENT_COLLECTIVE);
    if (operation < MEDEA_COUNT(operations))
        event->operation = operations[operation];
    event->communicator = communicator->index;
    event->peer = root == OTF2_COLLECTIVE_ROOT_SELF ? stream->process
                                                    : process_at(stream, communicator, root);
    event->bytes = sent;
    event->bytes_received = received;
    event->request = request;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_collective(OTF2_RECORD, OTF2_CollectiveOp operation, uint32_t id,
                                       uint32_t root, uint64_t sent, uint64_t received)
{
    return on_icollective(location, tick, position, data, attributes, operation, id, root, sent,
                          received, MEDEA_NO_REQUEST);
}

static OTF2_CallbackCode on_transfer(OTF2_RECORD, UNUSED uint32_t window, UNUSED uint32_t remote,
                                     UNUSED uint64_t bytes, UNUSED uint64_t request)
{
    otf2_stream *stream = data;
    stream->outcome.transfer_count++;
    return OTF2_CALLBACK_SUCCESS;
}

void medea_otf2_watch_messages(OTF2_EvtReaderCallbacks *all)
{
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(all, on_send);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(all, on_isend);
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(all, on_send_complete);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(all, on_receive_post);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(all, on_receive);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(all, on_ireceive);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(all, on_cancel);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(all, on_collective);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(all, on_collective_post);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(all, on_icollective);
    OTF2_EvtReaderCallbacks_SetRmaPutCallback(all, on_transfer);
    OTF2_EvtReaderCallbacks_SetRmaGetCallback(all, on_transfer);
}
