/* Records of MPI's one-sided communication. Windows of devices and of SHMEM have no index. */
#include "ingest/otf2/stream.h"

static const otf2_definition *find_window(const otf2_stream *stream, uint32_t id)
{
    const otf2_definition *found = medea_otf2_find(stream->archive, OTF2_DEFINES_WINDOW, id);
    return found && found->index != MEDEA_NONE ? found : NULL;
}

/* Returns NULL if the window is not MPI's. */
static medea_event *add(otf2_stream *stream, uint64_t tick, medea_event_kind kind, uint32_t id,
                        uint32_t target)
{
    const otf2_definition *window = find_window(stream, id);
    if (!window)
        return NULL;
    medea_event *event = medea_otf2_add(stream, tick, kind);
    event->communicator = window->index;
    event->peer = medea_otf2_process_at(stream, window, target);
    return event;
}

static OTF2_CallbackCode on_collective(OTF2_RECORD, OTF2_CollectiveOp operation,
                                       UNUSED OTF2_RmaSyncLevel level, uint32_t id,
                                       UNUSED uint32_t root, UNUSED uint64_t sent,
                                       UNUSED uint64_t received)
{
    const otf2_definition *window = find_window(data, id);
    const bool creates = operation == OTF2_COLLECTIVE_OP_CREATE_HANDLE ||
                         operation == OTF2_COLLECTIVE_OP_CREATE_HANDLE_AND_ALLOCATE;
    if (window)
        medea_otf2_add_meeting(data, tick,
                               operation == OTF2_COLLECTIVE_OP_BARRIER ? MEDEA_OPERATION_FENCE
                               : creates                               ? MEDEA_OPERATION_CREATE
                                                                       : MEDEA_OPERATION_DESTROY,
                               window->index);
    return OTF2_CALLBACK_SUCCESS;
}

/* Score-P writes one that synchronizes nothing for each MPI_Win_test that fails. */
static OTF2_CallbackCode on_group_sync(OTF2_RECORD, OTF2_RmaSyncLevel level, uint32_t id,
                                       uint32_t group)
{
    const otf2_definition *window = find_window(data, id);
    return window && level != OTF2_RMA_SYNC_LEVEL_NONE
               ? medea_otf2_add_group(data, tick, MEDEA_EVENT_WINDOW_SYNC, window->index, group)
               : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_lock(OTF2_RECORD, uint32_t id, uint32_t target, UNUSED uint64_t lock,
                                 OTF2_LockType type)
{
    medea_event *event = add(data, tick, MEDEA_EVENT_WINDOW_LOCK, id, target);
    if (event)
        event->tag = type == OTF2_LOCK_EXCLUSIVE;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_unlock(OTF2_RECORD, uint32_t id, uint32_t target, UNUSED uint64_t lock)
{
    add(data, tick, MEDEA_EVENT_WINDOW_UNLOCK, id, target);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode add_access(otf2_stream *stream, uint64_t tick, uint32_t id,
                                    uint32_t target, uint64_t sent, uint64_t received,
                                    uint64_t request)
{
    if (medea_otf2_begin_copy(stream, tick, target, sent, received))
        return OTF2_CALLBACK_SUCCESS;
    stream->accesses[request % OTF2_KEPT_ACCESSES] = (otf2_access){request, id, target};
    medea_event *event = add(stream, tick, MEDEA_EVENT_WINDOW_ACCESS, id, target);
    if (event) {
        event->bytes = sent;
        event->bytes_received = received;
    }
    stream->outcome.transfer_count += !event;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_put(OTF2_RECORD, uint32_t id, uint32_t target, uint64_t bytes,
                                uint64_t request)
{
    return add_access(data, tick, id, target, bytes, 0, request);
}

static OTF2_CallbackCode on_get(OTF2_RECORD, uint32_t id, uint32_t target, uint64_t bytes,
                                uint64_t request)
{
    return add_access(data, tick, id, target, 0, bytes, request);
}

static OTF2_CallbackCode on_atomic(OTF2_RECORD, uint32_t id, uint32_t target,
                                   UNUSED OTF2_RmaAtomicType type, uint64_t sent, uint64_t received,
                                   uint64_t request)
{
    return add_access(data, tick, id, target, sent, received, request);
}

static OTF2_CallbackCode on_sync(OTF2_RECORD, uint32_t id, uint32_t target,
                                 UNUSED OTF2_RmaSyncType type)
{
    add(data, tick, MEDEA_EVENT_WINDOW_ACCESS, id, target);
    return OTF2_CALLBACK_SUCCESS;
}

/* A call may complete many transfers, but one event for each target says all that is needed. */
static OTF2_CallbackCode on_complete(OTF2_RECORD, uint32_t id, uint64_t request)
{
    otf2_stream *stream = data;
    if (medea_otf2_end_copy(stream, tick))
        return OTF2_CALLBACK_SUCCESS;
    const otf2_access *access = &stream->accesses[request % OTF2_KEPT_ACCESSES];
    const uint32_t target =
        access->request == request && access->window == id ? access->target : MEDEA_NONE;
    const otf2_definition *window = find_window(stream, id);
    const medea_event *last = stream->count > 0 ? &stream->events[stream->count - 1] : NULL;
    if (window && !(last && last->kind == MEDEA_EVENT_WINDOW_ACCESS &&
                    last->peer == medea_otf2_process_at(stream, window, target)))
        add(stream, tick, MEDEA_EVENT_WINDOW_ACCESS, id, target);
    return OTF2_CALLBACK_SUCCESS;
}

void medea_otf2_watch_windows(OTF2_EvtReaderCallbacks *all)
{
    OTF2_EvtReaderCallbacks_SetRmaCollectiveEndCallback(all, on_collective);
    OTF2_EvtReaderCallbacks_SetRmaGroupSyncCallback(all, on_group_sync);
    OTF2_EvtReaderCallbacks_SetRmaRequestLockCallback(all, on_lock);
    OTF2_EvtReaderCallbacks_SetRmaReleaseLockCallback(all, on_unlock);
    OTF2_EvtReaderCallbacks_SetRmaPutCallback(all, on_put);
    OTF2_EvtReaderCallbacks_SetRmaGetCallback(all, on_get);
    OTF2_EvtReaderCallbacks_SetRmaAtomicCallback(all, on_atomic);
    OTF2_EvtReaderCallbacks_SetRmaSyncCallback(all, on_sync);
    OTF2_EvtReaderCallbacks_SetRmaOpCompleteBlockingCallback(all, on_complete);
    OTF2_EvtReaderCallbacks_SetRmaOpCompleteNonBlockingCallback(all, on_complete);
    OTF2_EvtReaderCallbacks_SetRmaOpCompleteRemoteCallback(all, on_complete);
}
