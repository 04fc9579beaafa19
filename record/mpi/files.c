/* MPI-IO. */
#include "record/common/map.h"
#include "record/mpi/communicators.h"
#include "record/mpi/requests.h"
#include <inttypes.h>
#include <otf2/otf2.h>

typedef enum { BLOCKING, IMMEDIATE, SPLIT } manner;

typedef struct {
    OTF2_IoOperationMode mode;
    int count_index; /* the type follows it, and then the status or request */
    manner manner;
    bool is_collective;
} access_kind;

#define BOTH(before, after, ...)                                                                   \
    [MEDEA_MPI_File_##before##read##after] = {OTF2_IO_OPERATION_MODE_READ, __VA_ARGS__},           \
    [MEDEA_MPI_File_##before##write##after] = {OTF2_IO_OPERATION_MODE_WRITE, __VA_ARGS__}

static const access_kind accesses[MEDEA_MPI_FUNCTION_COUNT] = {
    BOTH(, , 2, BLOCKING, false),          BOTH(, _all, 2, BLOCKING, true),
    BOTH(, _at, 3, BLOCKING, false),       BOTH(, _at_all, 3, BLOCKING, true),
    BOTH(, _shared, 2, BLOCKING, false),   BOTH(, _ordered, 2, BLOCKING, true),
    BOTH(i, , 2, IMMEDIATE, false),        BOTH(i, _all, 2, IMMEDIATE, true),
    BOTH(i, _at, 3, IMMEDIATE, false),     BOTH(i, _at_all, 3, IMMEDIATE, true),
    BOTH(i, _shared, 2, IMMEDIATE, false), BOTH(, _all_begin, 2, SPLIT, true),
    BOTH(, _at_all_begin, 3, SPLIT, true), BOTH(, _ordered_begin, 2, SPLIT, true),
};

static medea_map file_ids;

static uint64_t id_of(MPI_File file)
{
    medea_mpi_lock();
    const medea_map_entry *entry = medea_map_find(&file_ids, (uintptr_t)file);
    uint64_t id = entry ? entry->number : 0;
    medea_mpi_unlock();
    return id;
}

static uint64_t describe_mode(int mode)
{
    uint32_t access = mode & MPI_MODE_RDONLY   ? OTF2_IO_ACCESS_MODE_READ_ONLY
                      : mode & MPI_MODE_WRONLY ? OTF2_IO_ACCESS_MODE_WRITE_ONLY
                                               : OTF2_IO_ACCESS_MODE_READ_WRITE;
    return medea_raw_pair(access, (mode & MPI_MODE_CREATE ? OTF2_IO_CREATION_FLAG_CREATE : 0) |
                                      (mode & MPI_MODE_EXCL ? OTF2_IO_CREATION_FLAG_EXCLUSIVE : 0));
}

int medea_mpi_file_open(medea_mpi_call *call)
{
    enum { COMM, PATH, MODE, INFO, FILE_HANDLE };
    const medea_argument *arguments = medea_call_arguments(call);
    int result = medea_call_run(call);
    if (result != MPI_SUCCESS)
        return medea_call_leave(call, result);
    uint64_t comm = medea_communicator_of(arguments[COMM].comm).id;
    uint64_t id = medea_mpi_next_id(comm);
    medea_note("file %" PRIu64 " %" PRIu64 " %s", id, comm, arguments[PATH].text);
    medea_mpi_lock();
    medea_map_entry *entry = medea_map_insert(&file_ids, (uintptr_t)*arguments[FILE_HANDLE].files);
    if (entry)
        entry->number = id;
    medea_mpi_unlock();
    MEDEA_CALL_WRITE(call, MEDEA_RAW_FILE_OPEN, call->leave, id,
                     describe_mode(arguments[MODE].integer));
    return medea_call_leave(call, result);
}

int medea_mpi_file_close(medea_mpi_call *call)
{
    const MPI_File *file = medea_call_arguments(call)[0].files;
    uint64_t id = file ? id_of(*file) : 0;
    int result = medea_call_run(call);
    if (result == MPI_SUCCESS)
        MEDEA_CALL_WRITE(call, MEDEA_RAW_FILE_CLOSE, call->leave, id);
    return medea_call_leave(call, result);
}

int medea_mpi_file_meeting(medea_mpi_call *call)
{
    int result = medea_call_run(call);
    if (result == MPI_SUCCESS)
        MEDEA_CALL_WRITE(call, MEDEA_RAW_FILE_MEETING, call->leave,
                         id_of(medea_call_arguments(call)[0].file));
    return medea_call_leave(call, result);
}

int medea_mpi_file_access(medea_mpi_call *call)
{
    const access_kind *kind = &accesses[call->function];
    MPI_File file = medea_call_arguments(call)[0].file;
    const medea_argument *data = &medea_call_arguments(call)[kind->count_index];
    MPI_Status spare = {0};
    if (kind->manner == BLOCKING)
        medea_call_status(call, kind->count_index + 2, &spare);
    int result = medea_call_run(call);
    if (result != MPI_SUCCESS)
        return medea_call_leave(call, result);

    medea_request request = {.kind = MEDEA_REQUEST_FILE,
                             .active = true,
                             .id = medea_request_new_id(call),
                             .object = id_of(file),
                             .bytes = medea_call_bytes(call, kind->count_index)};
    uint32_t flags = (kind->is_collective ? OTF2_IO_OPERATION_FLAG_COLLECTIVE : 0) |
                     (kind->manner != BLOCKING ? OTF2_IO_OPERATION_FLAG_NON_BLOCKING : 0);
    request.pair = medea_raw_pair(kind->mode, flags);
    MEDEA_CALL_WRITE(call, MEDEA_RAW_IO_BEGIN, call->enter, request.object, request.pair,
                     request.bytes, request.id);
    if (kind->manner == BLOCKING)
        medea_request_finish(call, &request, request.bytes ? data[2].statuses : NULL);
    else if (kind->manner == IMMEDIATE)
        medea_request_keep(call, (uintptr_t)*data[2].requests, &request);
    else /* a file has at most one split access under way */
        medea_request_keep(call, (uintptr_t)file, &request);
    return medea_call_leave(call, result);
}

int medea_mpi_file_access_end(medea_mpi_call *call)
{
    enum { FILE_HANDLE, BUFFER, STATUS };
    MPI_Status spare = {0};
    const MPI_Status *status = medea_call_status(call, STATUS, &spare);
    int result = medea_call_run(call);
    medea_request request;
    if (medea_request_take(call, (uintptr_t)medea_call_arguments(call)[FILE_HANDLE].file, &request))
        medea_request_finish(call, &request, result == MPI_SUCCESS ? status : NULL);
    return medea_call_leave(call, result);
}
