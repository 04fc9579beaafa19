/* Communicators, each with an id on which its members agree without exchanging a message. */
#ifndef MEDEA_RECORD_COMMUNICATORS_H
#define MEDEA_RECORD_COMMUNICATORS_H
#include "record/mpi/call.h"

typedef struct {
    uint64_t id; /* 0 if it reaches outside MPI_COMM_WORLD; its traffic is then only timed */
    int rank, size;
    int peers; /* the size of the group that ranks in calls refer to */
    bool is_inter;
} medea_communicator;

/** Defines the predefined communicators of the MPI job `job`. */
void medea_communicators_begin(uint64_t job);

/** Describes `comm`, which must be valid. */
medea_communicator medea_communicator_of(MPI_Comm comm);

/** Defines a communicator with the members of `comm`, all of which must do the same. */
uint64_t medea_communicator_copy(MPI_Comm comm);

/** Defines a group of ranks, if it is new. Returns its id; 0 if it reaches outside the job. */
uint64_t medea_group_id(MPI_Group group);

/** Returns an id that is new each time, and is the same in all processes that ask for `kind` the
 * same number of times. */
uint64_t medea_mpi_next_id(uint64_t kind);

#endif
