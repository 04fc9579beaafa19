/* Failed polls. A run of them lasts as long as nothing else is logged, and has one event for each
 * call site in it. */
#ifndef MEDEA_RECORD_POLLS_H
#define MEDEA_RECORD_POLLS_H
#include "record/probe/mpi_call.h"

/** Adds the finished `call` to its thread's run. */
MEDEA_EXPORT void medea_polls_add(const medea_mpi_call *call);

#endif
