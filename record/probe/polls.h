/* Failed polls. A run of them lasts as long as nothing else is logged. It is written as a few
 * slices, each with one event for each call site. An event's time is that of its polls and of
 * spinning between them; the program's work between them is left out. */
#ifndef MEDEA_RECORD_POLLS_H
#define MEDEA_RECORD_POLLS_H
#include "record/probe/mpi_call.h"

/** Adds the finished `call` to its thread's run. `awaited` is the handle of the request that it
 * waits for, or 0. If that is new to the run, returns where to put the request's id; else NULL. */
MEDEA_EXPORT uint64_t *medea_polls_add(const medea_mpi_call *call, uintptr_t awaited);

#endif
