/* Collective operations. */
#ifndef MEDEA_RECORD_COLLECTIVES_H
#define MEDEA_RECORD_COLLECTIVES_H
#include "record/mpi/call.h"

/** Records the finished `call` as a collective that made a handle on the communicator `parent`.
 * `handle` is its request, or NULL if it was blocking. */
void medea_collective_record_creation(medea_mpi_call *call, uint64_t parent,
                                      const MPI_Request *handle);

#endif
