/*
 * An intercepted MPI call, as the preloaded library hands it to the handlers for one kind of MPI.
 *
 * Every parameter of MPI is an integer or a pointer, and 64-bit Linux passes each in one register
 * or stack word. So one signature forwards any function of any MPI, and the preloaded library need
 * not know which MPI a command will turn out to use.
 */
#ifndef MEDEA_RECORD_MPI_CALL_H
#define MEDEA_RECORD_MPI_CALL_H
#include "record/common/mpi_functions.h"
#include "record/probe/thread.h"

/* MPI_Rget_accumulate has 13 parameters, and in Fortran one more. */
enum { MEDEA_MPI_WORDS = 14 };
#define MEDEA_MPI_PARAMETERS                                                                       \
    void *w0, void *w1, void *w2, void *w3, void *w4, void *w5, void *w6, void *w7, void *w8,      \
        void *w9, void *w10, void *w11, void *w12, void *w13

typedef int medea_mpi_target(MEDEA_MPI_PARAMETERS);

typedef struct {
    void *words[MEDEA_MPI_WORDS];
    medea_mpi_target *target;
    medea_mpi_function function;
    medea_thread *thread;
    uint64_t site, enter, leave;
    bool recorded;
    bool is_large;    /* its counts are MPI_Count */
    int error_number; /* errno as MPI left it */
} medea_mpi_call;

/** The function as raw logs name it. */
static inline uint64_t medea_mpi_call_word(const medea_mpi_call *call)
{
    return (uint64_t)call->function | (call->is_large ? MEDEA_MPI_LARGE : 0);
}

/** Runs the call and records it. Returns what MPI returned. */
typedef int medea_mpi_handler(medea_mpi_call *call);

static inline int medea_mpi_forward(medea_mpi_target *target, void *const *w)
{
    return target(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12],
                  w[13]);
}

/** medea_now, for the handlers' libraries. */
MEDEA_EXPORT uint64_t medea_mpi_now(void);

/** Returns the MPI library's own PMPI function. */
MEDEA_EXPORT medea_mpi_target *medea_mpi_unrecorded(medea_mpi_function function);

#endif
