/* What the name of an MPI call tells, for monitors that record nothing but the name. */
#ifndef MEDEA_INGEST_MPI_CALLS_H
#define MEDEA_INGEST_MPI_CALLS_H
#include "base/event.h"
#include "base/run.h"

typedef struct {
    bool is_mpi;
    bool is_collective; /* and blocking */
    medea_operation operation;
    const char *role;
} medea_mpi_call;

/** Looks up a name such as "MPI_Bcast", in any letter case. */
medea_mpi_call medea_mpi_call_named(const char *name);

/** Whether the operation has a root. */
bool medea_mpi_is_rooted(medea_operation operation);

/** Adds a region, with MPI's paradigm and role if it has the name of an MPI call. */
uint32_t medea_mpi_add_region(medea_run *run, medea_region region);

/** Adds a region of a monitor that states paradigms. Score-P's PARALLEL is said to be MPI's, but
 * spans the whole program where no functions are instrumented, so it becomes the user's. */
uint32_t medea_mpi_add_stated_region(medea_run *run, medea_region region);

#endif
