/*
 * gcc gives the call that starts a parallel region the line of whatever came before it, so that
 * different regions seem to be in one place. The function that holds a region's body has the right
 * line. This library is preloaded just before libomp, and tells the probes of that function.
 */
#include "record/probe/openmp_runtime.h"
#include <dlfcn.h>
#include <stddef.h>

/* The body, and as many integers and pointers as any of these functions has. */
#define PARAMETERS void *body, void *w1, void *w2, void *w3, void *w4, void *w5, void *w6, void *w7
typedef unsigned starter(PARAMETERS);

#pragma weak medea_openmp_announce_body

#define STARTER(name)                                                                              \
    MEDEA_EXPORT starter GOMP_##name;                                                              \
    unsigned GOMP_##name(PARAMETERS)                                                               \
    {                                                                                              \
        static starter *_Atomic known;                                                             \
        starter *start = known;                                                                    \
        if (!start) {                                                                              \
            *(void **)&start = dlsym(RTLD_NEXT, "GOMP_" #name);                                    \
            known = start;                                                                         \
        }                                                                                          \
        if (medea_openmp_announce_body)                                                            \
            medea_openmp_announce_body(body);                                                      \
        return start(body, w1, w2, w3, w4, w5, w6, w7);                                            \
    }

STARTER(parallel)
STARTER(parallel_reductions)
STARTER(parallel_sections)
STARTER(parallel_loop_dynamic)
STARTER(parallel_loop_guided)
STARTER(parallel_loop_runtime)
STARTER(parallel_loop_nonmonotonic_dynamic)
STARTER(parallel_loop_nonmonotonic_guided)
STARTER(parallel_loop_nonmonotonic_runtime)
STARTER(parallel_loop_maybe_nonmonotonic_runtime)
