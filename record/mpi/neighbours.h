/* A rank's neighbours in the topology of a communicator. */
#ifndef MEDEA_RECORD_NEIGHBOURS_H
#define MEDEA_RECORD_NEIGHBOURS_H
#include "record/mpi/call.h"

/** In the order of a neighbourhood collective's buffers. MPI_PROC_NULL stands beyond an edge. */
typedef struct {
    int count, *ranks;
} medea_neighbour_list;

typedef struct {
    medea_neighbour_list in, out;
    uint64_t sources; /* the id of the group of `in` */
} medea_neighbours;

/** `comm` must have a topology. The result lasts; it is NULL if it cannot be told. */
const medea_neighbours *medea_neighbours_of(MPI_Comm comm);

#endif
