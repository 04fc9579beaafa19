/* Sends, receives and probes. Traffic with MPI_PROC_NULL is timed but is no message. */
#include "record/mpi/communicators.h"
#include "record/mpi/requests.h"

/* The arguments that plain sends and receives have in common. */
enum { BUFFER, COUNT, TYPE, PEER, TAG, COMM, STATUS, REQUEST = STATUS };

static medea_request describe_send(medea_mpi_call *call, MPI_Comm comm)
{
    const medea_argument *arguments = medea_call_arguments(call);
    return (medea_request){
        .kind = MEDEA_REQUEST_SEND,
        .object = medea_communicator_of(comm).id,
        .pair = medea_raw_pair((uint32_t)arguments[PEER].integer, (uint32_t)arguments[TAG].integer),
        .bytes = medea_call_bytes(call, COUNT)};
}

static medea_request describe_receive(MPI_Comm comm)
{
    return (medea_request){.kind = MEDEA_REQUEST_RECEIVE, .object = medea_communicator_of(comm).id};
}

static void record_send(medea_mpi_call *call, MPI_Comm comm)
{
    const medea_argument *arguments = medea_call_arguments(call);
    if (arguments[PEER].integer == MPI_PROC_NULL)
        return;
    medea_request sent = describe_send(call, comm);
    MEDEA_CALL_WRITE(call, MEDEA_RAW_SEND, call->enter, sent.object, sent.pair, sent.bytes);
}

static void record_receive(medea_mpi_call *call, MPI_Comm comm, const MPI_Status *status)
{
    medea_request received = describe_receive(comm);
    medea_request_finish(call, &received, status);
}

int medea_mpi_send(medea_mpi_call *call)
{
    int result = medea_call_run(call);
    if (result == MPI_SUCCESS)
        record_send(call, medea_call_arguments(call)[COMM].comm);
    return medea_call_leave(call, result);
}

/* A message that was too long for its buffer has still been received. */
static bool has_received(int result)
{
    int error_class = result;
    if (result != MPI_SUCCESS)
        PMPI_Error_class(result, &error_class);
    return error_class == MPI_SUCCESS || error_class == MPI_ERR_TRUNCATE;
}

/* For the blocking calls that receive. Their last arguments are the communicator and the status. */
static int receive(medea_mpi_call *call, int comm_index, bool also_sends)
{
    MPI_Status spare;
    const MPI_Status *status = medea_call_status(call, comm_index + 1, &spare);
    int result = medea_call_run(call);
    if (has_received(result)) {
        MPI_Comm comm = medea_call_arguments(call)[comm_index].comm;
        if (also_sends)
            record_send(call, comm);
        record_receive(call, comm, status);
    }
    return medea_call_leave(call, result);
}

int medea_mpi_receive(medea_mpi_call *call)
{
    return receive(call, COMM, false);
}

int medea_mpi_exchange(medea_mpi_call *call)
{
    return receive(call, 10, true);
}

int medea_mpi_exchange_in_place(medea_mpi_call *call)
{
    return receive(call, 7, true);
}

static int post(medea_mpi_call *call, medea_request_kind kind, bool persistent)
{
    const medea_argument *arguments = medea_call_arguments(call);
    int result = medea_call_run(call);
    if (result != MPI_SUCCESS || arguments[PEER].integer == MPI_PROC_NULL)
        return medea_call_leave(call, result);
    MPI_Comm comm = arguments[COMM].comm;
    medea_request request =
        kind == MEDEA_REQUEST_SEND ? describe_send(call, comm) : describe_receive(comm);
    request.persistent = persistent;
    if (request.object) {
        if (!persistent)
            medea_request_start(call, &request);
        medea_request_keep(call, (uintptr_t)*arguments[REQUEST].requests, &request);
    }
    return medea_call_leave(call, result);
}

int medea_mpi_isend(medea_mpi_call *call)
{
    return post(call, MEDEA_REQUEST_SEND, false);
}

int medea_mpi_send_init(medea_mpi_call *call)
{
    return post(call, MEDEA_REQUEST_SEND, true);
}

int medea_mpi_ireceive(medea_mpi_call *call)
{
    return post(call, MEDEA_REQUEST_RECEIVE, false);
}

int medea_mpi_receive_init(medea_mpi_call *call)
{
    return post(call, MEDEA_REQUEST_RECEIVE, true);
}

/* MPICH leaves the status of MPI_Isendrecv unset. A message to itself tells whether this MPI does.
 */
static bool exchange_has_status(void)
{
    typedef int exchange(void *, int, MPI_Datatype, int, int, int, int, MPI_Comm, MPI_Request *);
    typedef int wait(MPI_Request *, MPI_Status *);
    enum { ODD_TAG = 31337 };
    static _Atomic enum { UNTRIED, HAS, LACKS } answer;
    if (answer == UNTRIED) {
        char byte = 0;
        MPI_Comm alone;
        MPI_Request request;
        MPI_Status status = {0};
        PMPI_Comm_split(MPI_COMM_SELF, 0, 0, &alone);
        ((exchange *)(void (*)(void))medea_mpi_unrecorded(MEDEA_MPI_Isendrecv_replace))(
            &byte, 1, MPI_BYTE, 0, ODD_TAG, 0, MPI_ANY_TAG, alone, &request);
        ((wait *)(void (*)(void))medea_mpi_unrecorded(MEDEA_MPI_Wait))(&request, &status);
        PMPI_Comm_free(&alone);
        answer = status.MPI_TAG == ODD_TAG ? HAS : LACKS;
    }
    return answer == HAS;
}

/* Without a status, the message is taken to be as the arguments at `source` ask for it. */
static medea_request describe_exchanged(medea_mpi_call *call, const medea_argument *source,
                                        int count_index)
{
    medea_request request = describe_receive(source[2].comm);
    if (exchange_has_status())
        return request;
    request.lacks_status = true;
    request.pair = medea_raw_pair((uint32_t)source[0].integer, (uint32_t)source[1].integer);
    request.bytes = medea_call_bytes(call, count_index);
    if (source[0].integer == MPI_ANY_SOURCE || source[1].integer == MPI_ANY_TAG) {
        medea_note_warning("this MPI does not say what MPI_Isendrecv received from any source or "
                           "with any tag, so such messages are unknown");
        request.object = 0;
    }
    return request;
}

/* The one request of these calls is kept as their receive, if they have one. */
static int post_exchange(medea_mpi_call *call, int count_index, int source_index)
{
    const medea_argument *arguments = medea_call_arguments(call);
    int result = medea_call_run(call);
    if (result != MPI_SUCCESS)
        return medea_call_leave(call, result);
    MPI_Comm comm = arguments[source_index + 2].comm;
    medea_request send = describe_send(call, comm);
    medea_request receive = describe_exchanged(call, &arguments[source_index], count_index);
    if (send.object && arguments[PEER].integer != MPI_PROC_NULL)
        medea_request_start(call, &send);
    if (receive.object && arguments[source_index].integer != MPI_PROC_NULL)
        medea_request_start(call, &receive);
    receive.send_id = send.id;
    if (send.active || receive.active)
        medea_request_keep(call, (uintptr_t)*arguments[source_index + 3].requests,
                           receive.active ? &receive : &send);
    return medea_call_leave(call, result);
}

int medea_mpi_iexchange(medea_mpi_call *call)
{
    return post_exchange(call, 6, 8);
}

int medea_mpi_iexchange_in_place(medea_mpi_call *call)
{
    return post_exchange(call, COUNT, 5);
}

enum { PROBE_COMM = 2, PROBE_FLAG };

static int record_probe(medea_mpi_call *call, const MPI_Status *status, int result)
{
    if (result == MPI_SUCCESS && status->MPI_SOURCE >= 0)
        MEDEA_CALL_WRITE(call, MEDEA_RAW_PROBED, call->leave,
                         medea_communicator_of(medea_call_arguments(call)[PROBE_COMM].comm).id,
                         medea_raw_pair((uint32_t)status->MPI_SOURCE, (uint32_t)status->MPI_TAG),
                         medea_mpi_status_bytes(status));
    return medea_call_leave(call, result);
}

int medea_mpi_probe(medea_mpi_call *call)
{
    MPI_Status spare = {0};
    const MPI_Status *status = medea_call_status(call, PROBE_COMM + 1, &spare);
    return record_probe(call, status, medea_call_run(call));
}

int medea_mpi_iprobe(medea_mpi_call *call)
{
    MPI_Status spare = {0};
    const MPI_Status *status = medea_call_status(call, PROBE_FLAG + 1, &spare);
    int result;
    return medea_call_poll(call, PROBE_FLAG, 0, &result) ? record_probe(call, status, result)
                                                         : result;
}

/* A matched probe takes the message's place in the order of receives, so it is what posts one. */
static int post_matched(medea_mpi_call *call, int message_index, int result)
{
    const medea_argument *arguments = medea_call_arguments(call);
    if (result == MPI_SUCCESS && *arguments[message_index].message != MPI_MESSAGE_NO_PROC) {
        medea_request request = describe_receive(arguments[PROBE_COMM].comm);
        if (request.object) {
            medea_request_start(call, &request);
            medea_request_keep(call, (uintptr_t)*arguments[message_index].message, &request);
        }
    }
    return medea_call_leave(call, result);
}

int medea_mpi_mprobe(medea_mpi_call *call)
{
    enum { MESSAGE = 3 };
    return post_matched(call, MESSAGE, medea_call_run(call));
}

int medea_mpi_improbe(medea_mpi_call *call)
{
    int result;
    return medea_call_poll(call, PROBE_FLAG, 0, &result)
               ? post_matched(call, PROBE_FLAG + 1, result)
               : result;
}

enum { MATCHED_MESSAGE = 3, MATCHED_STATUS, MATCHED_REQUEST = MATCHED_STATUS };

static bool take_matched(medea_mpi_call *call, medea_request *request)
{
    const MPI_Message *message = medea_call_arguments(call)[MATCHED_MESSAGE].message;
    return message && medea_request_take(call, (uintptr_t)*message, request);
}

int medea_mpi_mreceive(medea_mpi_call *call)
{
    medea_request request;
    bool is_known = take_matched(call, &request);
    MPI_Status spare;
    const MPI_Status *status = medea_call_status(call, MATCHED_STATUS, &spare);
    int result = medea_call_run(call);
    if (is_known && has_received(result))
        medea_request_finish(call, &request, status);
    return medea_call_leave(call, result);
}

int medea_mpi_imreceive(medea_mpi_call *call)
{
    medea_request request;
    bool is_known = take_matched(call, &request);
    int result = medea_call_run(call);
    if (is_known && result == MPI_SUCCESS)
        medea_request_keep(call, (uintptr_t)*medea_call_arguments(call)[MATCHED_REQUEST].requests,
                           &request);
    return medea_call_leave(call, result);
}
