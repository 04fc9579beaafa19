/* Records of I/O. A collective call on a file is also a collective of the ranks that opened it. */
#include "ingest/otf2/stream.h"

/* Keeps the ids of I/O operations apart from those of MPI's requests. */
#define IO_REQUEST (UINT64_C(1) << 62)

static uint64_t io_key(uint32_t handle, uint64_t request)
{
    return medea_mix(request) + handle;
}

static OTF2_CallbackCode on_close(OTF2_RECORD, uint32_t handle)
{
    const uint32_t file = medea_otf2_index(data, OTF2_DEFINES_FILE_HANDLE, handle);
    if (file != MEDEA_NONE)
        medea_otf2_add_meeting(data, tick, MEDEA_OPERATION_FILE, file);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_open(OTF2_RECORD, uint32_t handle, UNUSED OTF2_IoAccessMode mode,
                                 UNUSED OTF2_IoCreationFlag creation,
                                 UNUSED OTF2_IoStatusFlag status)
{
    return on_close(location, tick, position, data, attributes, handle);
}

static OTF2_CallbackCode on_begin(OTF2_RECORD, uint32_t handle, OTF2_IoOperationMode mode,
                                  OTF2_IoOperationFlag flags, UNUSED uint64_t bytes,
                                  uint64_t request)
{
    otf2_stream *stream = data;
    uint64_t *kept = medea_map_insert(&stream->io_modes, io_key(handle, request), 0);
    if (!kept)
        return medea_otf2_no_memory(stream);
    if (medea_otf2_index(stream, OTF2_DEFINES_FILE_HANDLE, handle) == MEDEA_NONE)
        flags = 0;
    *kept = medea_pair_key(flags, mode);
    if (flags & OTF2_IO_OPERATION_FLAG_COLLECTIVE && flags & OTF2_IO_OPERATION_FLAG_NON_BLOCKING)
        medea_otf2_add(stream, tick, MEDEA_EVENT_COLLECTIVE_POST)->request = request ^ IO_REQUEST;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_complete(OTF2_RECORD, uint32_t handle, uint64_t bytes, uint64_t request)
{
    otf2_stream *stream = data;
    const uint64_t *kept = medea_map_find(&stream->io_modes, io_key(handle, request));
    if (!kept)
        return medea_otf2_undefined(stream);
    const uint32_t flags = (uint32_t)(*kept >> 32), mode = (uint32_t)*kept;
    if (mode != OTF2_IO_OPERATION_MODE_FLUSH && bytes <= INT64_MAX) { /* else the call failed */
        medea_event *event = medea_otf2_add(stream, tick, MEDEA_EVENT_IO);
        *(mode == OTF2_IO_OPERATION_MODE_READ ? &event->bytes_received : &event->bytes) = bytes;
    }
    if (flags & OTF2_IO_OPERATION_FLAG_COLLECTIVE) {
        medea_event *event =
            medea_otf2_add_meeting(stream, tick, MEDEA_OPERATION_FILE,
                                   medea_otf2_index(stream, OTF2_DEFINES_FILE_HANDLE, handle));
        if (flags & OTF2_IO_OPERATION_FLAG_NON_BLOCKING)
            event->request = request ^ IO_REQUEST;
    }
    medea_map_remove(&stream->io_modes, io_key(handle, request));
    return OTF2_CALLBACK_SUCCESS;
}

void medea_otf2_watch_io(OTF2_EvtReaderCallbacks *all)
{
    OTF2_EvtReaderCallbacks_SetIoCreateHandleCallback(all, on_open);
    OTF2_EvtReaderCallbacks_SetIoDestroyHandleCallback(all, on_close);
    OTF2_EvtReaderCallbacks_SetIoOperationBeginCallback(all, on_begin);
    OTF2_EvtReaderCallbacks_SetIoOperationCompleteCallback(all, on_complete);
}
