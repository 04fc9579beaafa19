/*
 * The MPI entry points. Fortran bindings call PMPI_ functions, so those are intercepted too, and
 * the Fortran entry points only remember the call site. Calls that MPI makes to itself find the
 * thread claimed and pass through.
 */
#include "record/probe/code.h"
#include "record/probe/jumps.h"
#include "record/probe/mpi_call.h"
#include "record/probe/mpi_library.h"
#include "record/probe/sampling.h"
#include <errno.h>

#if __SIZEOF_POINTER__ != 8 || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the recorder needs a 64-bit little-endian processor; configure with -DMEDEA_RECORD=OFF"
#endif

typedef enum {
    PLAIN,
    PROFILING,
    FORTRAN,
    FORTRAN_2008,
    FORTRAN_2008_TS,
    LARGE,
    LARGE_PROFILING,
    LARGE_FORTRAN,
    SPELLINGS
} spelling;
enum { MPI_FAILURE = 1 };

#define NAMES(name, fortran, handler, role)                                                        \
    {"MPI_" #name,                                                                                 \
     "PMPI_" #name,                                                                                \
     "mpi_" #fortran "_",                                                                          \
     "mpi_" #fortran "_f08_",                                                                      \
     "mpi_" #fortran "_f08ts_",                                                                    \
     "MPI_" #name "_c",                                                                            \
     "PMPI_" #name "_c",                                                                           \
     "mpi_" #fortran "_f08ts_large_"},
static const char *const names[][SPELLINGS] = {MEDEA_MPI_FUNCTIONS(NAMES)};

static medea_mpi_target *_Atomic targets[MEDEA_MPI_FUNCTION_COUNT][SPELLINGS];
static medea_mpi_handler *const *_Atomic loaded_handlers;

static medea_mpi_target *target_of(medea_mpi_function function, spelling spelled)
{
    medea_mpi_target *target = targets[function][spelled];
    if (!target)
        targets[function][spelled] = target = medea_mpi_library_find(names[function][spelled]);
    return target;
}

medea_mpi_target *medea_mpi_unrecorded(medea_mpi_function function)
{
    return target_of(function, PROFILING);
}

uint64_t medea_mpi_now(void)
{
    return medea_now();
}

/* An error handler may throw. */
__attribute__((noinline)) static int run_and_release(medea_mpi_handler *handler,
                                                     medea_mpi_call *call)
{
    MEDEA_RELEASE_IF_UNWOUND();
    call->error_number = errno;
    const int result = handler(call);
    errno = call->error_number;
    medea_thread_release();
    return result;
}

__attribute__((noinline)) static int intercept(medea_mpi_call *call, medea_mpi_function function,
                                               spelling spelled, const void *site)
{
    call->target = target_of(function, spelled);
    if (!call->target)
        return MPI_FAILURE;
    bool starts_mpi = function == MEDEA_MPI_Init || function == MEDEA_MPI_Init_thread;
    medea_mpi_handler *const *handlers = loaded_handlers;
    call->thread = handlers || starts_mpi ? medea_thread_claim() : NULL;
    if (!call->thread)
        return medea_mpi_forward(call->target, call->words);
    if (!handlers)
        loaded_handlers = handlers = medea_mpi_library_load_handlers();
    if (!handlers) {
        int result = medea_mpi_forward(call->target, call->words);
        medea_thread_release();
        return result;
    }
    call->function = function;
    call->is_large = spelled >= LARGE;
    call->site = medea_code_meet(
        call->thread, (uintptr_t)(medea_current.fortran_site ? medea_current.fortran_site : site));
    call->site = medea_sampler_site(call->site);
    call->recorded = medea_process_is_recording();
    if (function == MEDEA_MPI_Finalize)
        medea_sampler_read_usage();
    const int result = run_and_release(handlers[function], call);
    if (starts_mpi)
        medea_sampler_read_usage();
    return result;
}

__attribute__((noinline)) static int pass_to_binding(medea_mpi_call *call,
                                                     medea_mpi_function function, spelling spelled,
                                                     const void *site)
{
    medea_mpi_target *target = target_of(function, spelled);
    const void *outer_site = medea_current.fortran_site;
    if (!outer_site)
        medea_current.fortran_site = site;
    int result = target ? medea_mpi_forward(target, call->words) : MPI_FAILURE;
    medea_current.fortran_site = outer_site;
    return result;
}

#define ENTRY(symbol, function, spelled, route)                                                    \
    MEDEA_EXPORT medea_mpi_target symbol;                                                          \
    int symbol(MEDEA_MPI_PARAMETERS)                                                               \
    {                                                                                              \
        medea_mpi_call call;                                                                       \
        call.words[0] = w0, call.words[1] = w1, call.words[2] = w2, call.words[3] = w3;            \
        call.words[4] = w4, call.words[5] = w5, call.words[6] = w6, call.words[7] = w7;            \
        call.words[8] = w8, call.words[9] = w9, call.words[10] = w10, call.words[11] = w11;        \
        call.words[12] = w12, call.words[13] = w13;                                                \
        return route(&call, function, spelled, __builtin_return_address(0));                       \
    }

#define ENTRIES(name, fortran, handler, role)                                                      \
    ENTRY(MPI_##name, MEDEA_MPI_##name, PLAIN, intercept)                                          \
    ENTRY(PMPI_##name, MEDEA_MPI_##name, PROFILING, intercept)                                     \
    ENTRY(mpi_##fortran##_, MEDEA_MPI_##name, FORTRAN, pass_to_binding)                            \
    ENTRY(mpi_##fortran##_f08_, MEDEA_MPI_##name, FORTRAN_2008, pass_to_binding)                   \
    ENTRY(mpi_##fortran##_f08ts_, MEDEA_MPI_##name, FORTRAN_2008_TS, pass_to_binding)

#define ENTRIES_WITH_LARGE(name, fortran, handler, role)                                           \
    ENTRIES(name, fortran, handler, role)                                                          \
    ENTRY(MPI_##name##_c, MEDEA_MPI_##name, LARGE, intercept)                                      \
    ENTRY(PMPI_##name##_c, MEDEA_MPI_##name, LARGE_PROFILING, intercept)                           \
    ENTRY(mpi_##fortran##_f08ts_large_, MEDEA_MPI_##name, LARGE_FORTRAN, pass_to_binding)

MEDEA_MPI_ROWS(ENTRIES, ENTRIES_WITH_LARGE)
