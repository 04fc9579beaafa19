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

uint32_t medea_otf2_process_at(otf2_stream *stream, const otf2_definition *defined, uint32_t rank)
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
    const uint32_t peer =
        communicator ? medea_otf2_process_at(stream, communicator, rank) : MEDEA_NONE;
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

static OTF2_CallbackCode on_test(OTF2_RECORD, uint64_t request)
{
    return add_request(data, tick, MEDEA_EVENT_TEST, request);
}

OTF2_CallbackCode medea_otf2_add_group(otf2_stream *stream, uint64_t tick, medea_event_kind kind,
                                       uint32_t communicator, uint32_t group_id)
{
    const otf2_archive *archive = stream->archive;
    const otf2_definition *group = medea_otf2_find(archive, OTF2_DEFINES_GROUP, group_id);
    if (!group)
        return medea_otf2_undefined(stream);
    const bool is_self = group->group.type == OTF2_GROUP_TYPE_COMM_SELF;
    for (size_t i = 0; i < group->group.count; i++)
        if (group->group.members[i] >= archive->rank_count)
            return medea_otf2_undefined(stream);
    for (size_t i = 0; i < MEDEA_MAX(group->group.count, 1); i++) {
        medea_event *event = medea_otf2_add(stream, tick, kind);
        event->communicator = communicator;
        event->peer = i < group->group.count ? archive->ranks[group->group.members[i]]
                      : is_self              ? stream->process
                                             : MEDEA_NONE;
    }
    return OTF2_CALLBACK_SUCCESS;
}

medea_event *medea_otf2_add_meeting(otf2_stream *stream, uint64_t tick, medea_operation operation,
                                    uint32_t communicator)
{
    medea_event *event = medea_otf2_add(stream, tick, MEDEA_EVENT_COLLECTIVE);
    event->operation = (uint8_t)operation;
    event->communicator = communicator;
    event->peer = MEDEA_NONE;
    event->request = MEDEA_NO_REQUEST;
    return event;
}

/* The value of an attribute whose type is some 32-bit number or reference. */
static bool find_attribute(const OTF2_AttributeList *list, uint32_t id, OTF2_Type wanted,
                           uint32_t *out)
{
    OTF2_Type type;
    OTF2_AttributeValue value;
    if (id == MEDEA_NONE || !OTF2_AttributeList_TestAttributeByID(list, id) ||
        OTF2_AttributeList_GetAttributeByID(list, id, &type, &value) != OTF2_SUCCESS ||
        type != wanted)
        return false;
    *out = value.uint32;
    return true;
}

void medea_otf2_add_outcome(otf2_stream *stream, uint64_t tick,
                            const OTF2_AttributeList *attributes)
{
    const otf2_archive *archive = stream->archive;
    uint32_t id = MEDEA_NONE, rank, tag = 0;
    if (find_attribute(attributes, archive->probed_sender_attribute, OTF2_TYPE_UINT32, &rank)) {
        find_attribute(attributes, archive->probed_comm_attribute, OTF2_TYPE_COMM, &id);
        find_attribute(attributes, archive->probed_tag_attribute, OTF2_TYPE_UINT32, &tag);
        const otf2_definition *communicator = find_communicator(stream, id);
        medea_event *event = medea_otf2_add(stream, tick, MEDEA_EVENT_PROBE);
        event->communicator = communicator ? communicator->index : MEDEA_NONE;
        event->peer = communicator ? medea_otf2_process_at(stream, communicator, rank) : MEDEA_NONE;
        event->tag = tag;
    } else if (find_attribute(attributes, archive->file_attribute, OTF2_TYPE_IO_HANDLE, &id)) {
        const uint32_t file = medea_otf2_index(stream, OTF2_DEFINES_FILE_HANDLE, id);
        if (file != MEDEA_NONE)
            medea_otf2_add_meeting(stream, tick, MEDEA_OPERATION_FILE, file);
    }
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
    medea_operation known =
        operation < MEDEA_COUNT(operations) ? operations[operation] : MEDEA_OPERATION_OTHER;
    uint32_t sources;
    if (find_attribute(attributes, stream->archive->sources_attribute, OTF2_TYPE_GROUP, &sources)) {
        known = MEDEA_OPERATION_NEIGHBOURS;
        uint64_t *uses = medea_map_insert(&stream->listed, communicator->index, 0);
        if (!uses)
            return medea_otf2_no_memory(stream);
        if ((*uses)++ == 0)
            medea_otf2_add_group(stream, tick, MEDEA_EVENT_NEIGHBOUR, communicator->index, sources);
    }
    medea_event *event = medea_otf2_add_meeting(stream, tick, known, communicator->index);
    event->peer = root == OTF2_COLLECTIVE_ROOT_SELF
                      ? stream->process
                      : medea_otf2_process_at(stream, communicator, root);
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
    OTF2_EvtReaderCallbacks_SetMpiRequestTestCallback(all, on_test);
}
