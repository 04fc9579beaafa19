/* Operations that have been started and not yet completed, by their MPI handle. */
#ifndef MEDEA_RECORD_REQUESTS_H
#define MEDEA_RECORD_REQUESTS_H
#include "record/mpi/call.h"

typedef enum {
    MEDEA_REQUEST_SEND,
    MEDEA_REQUEST_RECEIVE,
    MEDEA_REQUEST_COLLECTIVE,
    MEDEA_REQUEST_FILE,
    MEDEA_REQUEST_WINDOW,
} medea_request_kind;

typedef struct {
    medea_request_kind kind;
    bool persistent, active;
    bool lacks_status; /* MPI will not say what it received, so `pair` and `bytes` do */
    uint64_t id;       /* unique in the process; 0 if the start was not recorded */
    uint64_t object;   /* the id of the communicator, file or window */
    uint64_t pair;     /* peer|tag, or operation|root */
    uint64_t bytes, received_bytes;
    uint64_t sources; /* of a neighbourhood collective: the id of their group */
    uint64_t send_id; /* of the receive of MPI_Isendrecv: the send that ends with it */
} medea_request;

/** Returns a new request id, or 0 if `call` is not recorded. */
uint64_t medea_request_new_id(const medea_mpi_call *call);

/** Returns the id of the active request under `handle`, or 0. */
uint64_t medea_request_id(const medea_mpi_call *call, uintptr_t handle);

/** Activates a send, receive or collective, and writes the event that starts it. */
void medea_request_start(medea_mpi_call *call, medea_request *request);

/** Writes the event that ends the request. */
void medea_request_finish(medea_mpi_call *call, const medea_request *request,
                          const MPI_Status *status);

/** Keeps a copy of `request` under an MPI_Request or MPI_Message. */
void medea_request_keep(const medea_mpi_call *call, uintptr_t handle, const medea_request *request);

/** Copies out the request kept under `handle` and forgets it; a persistent one only turns inactive.
 * Returns false if there is none, or it was not active. */
bool medea_request_take(const medea_mpi_call *call, uintptr_t handle, medea_request *request);

#endif
