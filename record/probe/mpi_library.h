/* Finding the MPI that the program really uses. The first two keep errno. */
#ifndef MEDEA_RECORD_MPI_LIBRARY_H
#define MEDEA_RECORD_MPI_LIBRARY_H
#include "record/probe/mpi_call.h"

/** Returns the function that `name` would be without the recorder, or NULL. */
medea_mpi_target *medea_mpi_library_find(const char *name);

/** Loads the handlers for this MPI, one per medea_mpi_function. Else warns and returns NULL. */
medea_mpi_handler *const *medea_mpi_library_load_handlers(void);

/** Sets loaded code's weak references to functions that this MPI lacks back to 0. */
void medea_mpi_library_hide_absent(void);

#endif
