#include "record/archive/mpi_records.h"
#include "record/common/mpi_functions.h"
#include <stdlib.h>

/* Keeps the ids of transfers without a request apart from those with one. */
#define FIRST_TRANSFER_ID (UINT64_C(1) << 48)

static uint32_t high(uint64_t pair)
{
    return (uint32_t)(pair >> 32);
}

static uint32_t low(uint64_t pair)
{
    return (uint32_t)pair;
}

static void write_message(const medea_mpi_records *records, const medea_raw_event *event,
                          uint64_t time)
{
    OTF2_EvtWriter *writer = records->writer;
    const OTF2_CommRef comm = medea_topology_comm(records->topology, event->words[0]);
    const uint64_t bytes = event->words[2], request = event->words[3];
    const uint32_t peer = high(event->words[1]), tag = low(event->words[1]);
    if (comm == OTF2_UNDEFINED_COMM)
        return;
    if (event->kind == MEDEA_RAW_PROBED) {
        OTF2_AttributeList_AddCommRef(records->leave_attributes, MEDEA_ATTRIBUTE_PROBED_COMM, comm);
        OTF2_AttributeList_AddUint32(records->leave_attributes, MEDEA_ATTRIBUTE_PROBED_SENDER,
                                     peer);
        OTF2_AttributeList_AddUint32(records->leave_attributes, MEDEA_ATTRIBUTE_PROBED_TAG, tag);
    } else if (request) {
        (event->kind == MEDEA_RAW_SEND ? OTF2_EvtWriter_MpiIsend : OTF2_EvtWriter_MpiIrecv)(
            writer, NULL, time, peer, comm, tag, bytes, request);
    } else {
        (event->kind == MEDEA_RAW_SEND ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(
            writer, NULL, time, peer, comm, tag, bytes);
    }
}

static void write_failed_polls(const medea_mpi_records *records, const uint64_t *words,
                               uint64_t time)
{
    if (words[4])
        OTF2_EvtWriter_MpiRequestTest(records->writer, NULL, time, words[4]);
    if (words[0] == MEDEA_MPI_Iprobe || words[0] == MEDEA_MPI_Improbe)
        OTF2_AttributeList_AddUint32(records->leave_attributes, MEDEA_ATTRIBUTE_PROBED_SENDER,
                                     OTF2_UNDEFINED_UINT32);
}

static void write_collective(const medea_mpi_records *records, const uint64_t *words, uint64_t time)
{
    const OTF2_CommRef comm = medea_topology_comm(records->topology, words[0]);
    const OTF2_CollectiveOp operation = (OTF2_CollectiveOp)high(words[1]);
    if (comm == OTF2_UNDEFINED_COMM)
        return;
    OTF2_AttributeList *attributes = words[5] ? records->leave_attributes : NULL;
    if (attributes) /* the record empties the list again */
        OTF2_AttributeList_AddGroupRef(attributes, MEDEA_ATTRIBUTE_SOURCES,
                                       medea_topology_group(records->topology, words[5]));
    if (words[4])
        OTF2_EvtWriter_NonBlockingCollectiveComplete(records->writer, attributes, time, operation,
                                                     comm, low(words[1]), words[2], words[3],
                                                     words[4]);
    else
        OTF2_EvtWriter_MpiCollectiveEnd(records->writer, attributes, time, operation, comm,
                                        low(words[1]), words[2], words[3]);
}

static void write_file_event(const medea_mpi_records *records, const medea_raw_event *event,
                             uint64_t time)
{
    OTF2_EvtWriter *writer = records->writer;
    const uint64_t *words = event->words;
    const OTF2_IoHandleRef file = medea_topology_file(records->topology, words[0]);
    if (file == OTF2_UNDEFINED_IO_HANDLE)
        return;
    if (event->kind == MEDEA_RAW_FILE_OPEN) {
        OTF2_EvtWriter_IoCreateHandle(writer, NULL, time, file, (OTF2_IoAccessMode)high(words[1]),
                                      low(words[1]), OTF2_IO_STATUS_FLAG_NONE);
    } else if (event->kind == MEDEA_RAW_FILE_CLOSE) {
        OTF2_EvtWriter_IoDestroyHandle(writer, NULL, time, file);
    } else if (event->kind == MEDEA_RAW_FILE_MEETING) {
        OTF2_AttributeList_AddIoHandleRef(records->leave_attributes,
                                          MEDEA_ATTRIBUTE_COLLECTIVE_FILE, file);
    } else if (event->kind == MEDEA_RAW_IO_COMPLETE) {
        OTF2_EvtWriter_IoOperationComplete(writer, NULL, time, file, words[1], words[2]);
    } else {
        OTF2_EvtWriter_IoOperationBegin(writer, NULL, time, file,
                                        (OTF2_IoOperationMode)high(words[1]), low(words[1]),
                                        words[2], words[3]);
        if (low(words[1]) & OTF2_IO_OPERATION_FLAG_NON_BLOCKING)
            OTF2_EvtWriter_IoOperationIssued(writer, NULL, time, file, words[3]);
    }
}

/* Transfers to one target that end together share an id, so one record completes them all. */
static uint64_t open_transfer(medea_mpi_records *records, OTF2_RmaWinRef window, uint32_t target)
{
    medea_map_entry *open = medea_entry(&records->open_targets, medea_raw_pair(window, target));
    if (!open->number) {
        open->number = FIRST_TRANSFER_ID + records->transfers_begun++;
        if (records->transfer_count == records->transfer_capacity)
            MEDEA_APPEND(records->transfers, records->transfer_capacity)->id = 0;
        records->transfers[records->transfer_count++] =
            (medea_open_transfer){open->number, window, target};
    }
    return open->number;
}

static void complete_transfers(medea_mpi_records *records, OTF2_RmaWinRef window, uint32_t target,
                               uint64_t time)
{
    size_t kept = 0;
    for (size_t i = 0; i < records->transfer_count; i++) {
        const medea_open_transfer open = records->transfers[i];
        if (open.window != window || (target != UINT32_MAX && open.target != target)) {
            records->transfers[kept++] = open;
            continue;
        }
        OTF2_EvtWriter_RmaOpCompleteBlocking(records->writer, NULL, time, window, open.id);
        medea_entry(&records->open_targets, medea_raw_pair(window, open.target))->number = 0;
    }
    records->transfer_count = kept;
}

static void write_transfer(medea_mpi_records *records, OTF2_RmaWinRef window, const uint64_t *words,
                           uint64_t time)
{
    const uint32_t target = low(words[2]);
    const uint64_t sent = words[3], received = words[4];
    const uint64_t id = words[5] ? words[5] : open_transfer(records, window, target);
    if (words[0] == MEDEA_WINDOW_PUT)
        OTF2_EvtWriter_RmaPut(records->writer, NULL, time, window, target, sent, id);
    else if (words[0] == MEDEA_WINDOW_GET)
        OTF2_EvtWriter_RmaGet(records->writer, NULL, time, window, target, received, id);
    else
        OTF2_EvtWriter_RmaAtomic(records->writer, NULL, time, window, target,
                                 (OTF2_RmaAtomicType)words[6], sent, received, id);
}

static void write_window_step(medea_mpi_records *records, const uint64_t *words, uint64_t time)
{
    enum { WHOLLY = OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY };
    OTF2_EvtWriter *writer = records->writer;
    const OTF2_RmaWinRef window = medea_topology_window(records->topology, words[1]);
    const uint32_t target = low(words[2]), no_root = OTF2_COLLECTIVE_ROOT_NONE;
    if (window == OTF2_UNDEFINED_RMA_WIN)
        return;
    switch (words[0]) {
    case MEDEA_WINDOW_COLLECTIVE:
        OTF2_EvtWriter_RmaCollectiveBegin(writer, NULL, time);
        break;
    case MEDEA_WINDOW_CREATED:
        OTF2_EvtWriter_RmaWinCreate(writer, NULL, time, window);
        OTF2_EvtWriter_RmaCollectiveEnd(writer, NULL, time, OTF2_COLLECTIVE_OP_CREATE_HANDLE,
                                        OTF2_RMA_SYNC_LEVEL_NONE, window, no_root, 0, 0);
        break;
    case MEDEA_WINDOW_FENCED:
        complete_transfers(records, window, UINT32_MAX, time);
        OTF2_EvtWriter_RmaCollectiveEnd(writer, NULL, time, OTF2_COLLECTIVE_OP_BARRIER, WHOLLY,
                                        window, no_root, 0, 0);
        break;
    case MEDEA_WINDOW_FREED:
        OTF2_EvtWriter_RmaWinDestroy(writer, NULL, time, window);
        OTF2_EvtWriter_RmaCollectiveEnd(writer, NULL, time, OTF2_COLLECTIVE_OP_DESTROY_HANDLE,
                                        OTF2_RMA_SYNC_LEVEL_PROCESS, window, no_root, 0, 0);
        break;
    case MEDEA_WINDOW_ACCESS_CLOSED:
        complete_transfers(records, window, UINT32_MAX, time);
        /* fall through */
    case MEDEA_WINDOW_EPOCH_OPENED:
    case MEDEA_WINDOW_EXPOSURE_CLOSED:
        OTF2_EvtWriter_RmaGroupSync(
            writer, NULL, time,
            words[0] == MEDEA_WINDOW_EPOCH_OPENED ? OTF2_RMA_SYNC_LEVEL_PROCESS : WHOLLY, window,
            medea_topology_group(records->topology, words[2]));
        break;
    case MEDEA_WINDOW_LOCKED:
        OTF2_EvtWriter_RmaRequestLock(writer, NULL, time, window, target, 0,
                                      words[3] ? OTF2_LOCK_EXCLUSIVE : OTF2_LOCK_SHARED);
        break;
    case MEDEA_WINDOW_UNLOCKED:
        complete_transfers(records, window, target, time);
        OTF2_EvtWriter_RmaReleaseLock(writer, NULL, time, window, target, 0);
        break;
    case MEDEA_WINDOW_FLUSHED:
        complete_transfers(records, window, target, time);
        OTF2_EvtWriter_RmaSync(writer, NULL, time, window, target, OTF2_RMA_SYNC_TYPE_MEMORY);
        break;
    case MEDEA_WINDOW_DONE:
        OTF2_EvtWriter_RmaOpCompleteNonBlocking(writer, NULL, time, window, words[2]);
        break;
    default:
        write_transfer(records, window, words, time);
        break;
    }
}

void medea_mpi_records_write(medea_mpi_records *records, const medea_raw_event *event,
                             uint64_t time_ns)
{
    OTF2_EvtWriter *writer = records->writer;
    const uint64_t *words = event->words;
    switch (event->kind) {
    case MEDEA_RAW_SEND:
    case MEDEA_RAW_RECEIVE:
    case MEDEA_RAW_PROBED:
        write_message(records, event, time_ns);
        break;
    case MEDEA_RAW_POLLS:
        write_failed_polls(records, words, time_ns);
        break;
    case MEDEA_RAW_SEND_COMPLETE:
        OTF2_EvtWriter_MpiIsendComplete(writer, NULL, time_ns, words[0]);
        break;
    case MEDEA_RAW_RECEIVE_POSTED:
        OTF2_EvtWriter_MpiIrecvRequest(writer, NULL, time_ns, words[0]);
        break;
    case MEDEA_RAW_CANCELLED:
        OTF2_EvtWriter_MpiRequestCancelled(writer, NULL, time_ns, words[0]);
        break;
    case MEDEA_RAW_COLLECTIVE_BEGIN:
        if (words[0])
            OTF2_EvtWriter_NonBlockingCollectiveRequest(writer, NULL, time_ns, words[0]);
        else
            OTF2_EvtWriter_MpiCollectiveBegin(writer, NULL, time_ns);
        break;
    case MEDEA_RAW_COLLECTIVE_END:
        write_collective(records, words, time_ns);
        break;
    case MEDEA_RAW_FILE_OPEN:
    case MEDEA_RAW_FILE_CLOSE:
    case MEDEA_RAW_FILE_MEETING:
    case MEDEA_RAW_IO_BEGIN:
    case MEDEA_RAW_IO_COMPLETE:
        write_file_event(records, event, time_ns);
        break;
    case MEDEA_RAW_WINDOW:
        write_window_step(records, words, time_ns);
        break;
    default:
        break;
    }
}

void medea_mpi_records_release(medea_mpi_records *records)
{
    free(records->transfers);
    medea_map_clear(&records->open_targets);
}
