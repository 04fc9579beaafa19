/*
 * What the MPI handlers share. This folder is compiled once for each kind of MPI.
 *
 * A handler runs the call first, and looks at its arguments only if it succeeded: asking MPI about
 * a bad argument would raise an error that the program never caused.
 */
#ifndef MEDEA_RECORD_CALL_H
#define MEDEA_RECORD_CALL_H
#include "record/probe/mpi_call.h"
#include <errno.h>
#include <mpi.h>

typedef union __attribute__((may_alias)) {
    void *pointer;
    int integer;
    int *integers;
    MPI_Count count, *counts;
    const char *text;
    MPI_Comm comm, *comms;
    MPI_Datatype type, *types;
    MPI_File file, *files;
    MPI_Group group;
    MPI_Message *message;
    MPI_Op op;
    MPI_Request request, *requests;
    MPI_Status *statuses;
    MPI_Win window, *windows;
} medea_argument;

#define MEDEA_DECLARE_HANDLER(name, fortran, handler, role) medea_mpi_handler medea_mpi_##handler;
MEDEA_MPI_FUNCTIONS(MEDEA_DECLARE_HANDLER)

/** Writes an event, unless recording is paused. */
#define MEDEA_CALL_WRITE(call, kind, time, ...)                                                    \
    do {                                                                                           \
        if ((call)->recorded)                                                                      \
            MEDEA_WRITE((call)->thread, kind, time, __VA_ARGS__);                                  \
    } while (0)

static inline medea_argument *medea_call_arguments(medea_mpi_call *call)
{
    return (medea_argument *)call->words;
}

static inline int medea_call_forward(medea_mpi_call *call)
{
    errno = call->error_number;
    int result = medea_mpi_forward(call->target, call->words);
    call->leave = medea_mpi_now();
    call->error_number = errno;
    return result;
}

static inline void medea_call_enter(medea_mpi_call *call)
{
    MEDEA_CALL_WRITE(call, MEDEA_RAW_ENTER_MPI, call->enter, medea_mpi_call_word(call), call->site);
}

/** Enters the call and runs it. The enter comes first, to show where a killed job was stuck. */
static inline int medea_call_run(medea_mpi_call *call)
{
    call->enter = medea_mpi_now();
    medea_call_enter(call);
    return medea_call_forward(call);
}

/** Leaves the call, and returns `result`. */
static inline int medea_call_leave(medea_mpi_call *call, int result)
{
    if (call->recorded)
        medea_thread_mark(call->thread, MEDEA_RAW_LEAVE, call->leave);
    return result;
}

/** Runs a poll whose argument `flag` is 0 if nothing happened. Such a call is added to the run of
 * failed polls and gives false. Any other is entered, and is for the caller to leave. `awaited` is
 * the handle of a request without which the poll cannot succeed, or 0. */
bool medea_call_poll(medea_mpi_call *call, int flag, uintptr_t awaited, int *result);

/** Makes argument `index` a real status, `spare` if the program ignores it, and returns it. */
static inline const MPI_Status *medea_call_status(medea_mpi_call *call, int index,
                                                  MPI_Status *spare)
{
    medea_argument *argument = &medea_call_arguments(call)[index];
    if (argument->statuses == MPI_STATUS_IGNORE)
        argument->statuses = spare;
    return argument->statuses;
}

uint64_t medea_mpi_bytes(MPI_Count count, MPI_Datatype type);

/** The bytes of the arguments (count, type) at `index`. */
static inline uint64_t medea_call_bytes(medea_mpi_call *call, int index)
{
    const medea_argument *count = &medea_call_arguments(call)[index];
    return medea_mpi_bytes(call->is_large ? count->count : count->integer, count[1].type);
}

uint64_t medea_mpi_status_bytes(const MPI_Status *status);

/** Guards the tables of communicators, requests and files under MPI_THREAD_MULTIPLE. */
void medea_mpi_lock(void);
void medea_mpi_unlock(void);
void medea_mpi_expect_threads(void);

#endif
