/* libgomp's entry points, and the runtime that each call belongs to. */
#include "record/openmp/gomp.h"
#include "record/probe/code.h"
#include "record/probe/shield.h"

#define SYMBOL(function, handler) {.name = "GOMP_" #function},
#define LOCK_SYMBOLS(function, handler)                                                            \
    {"omp_" #function, "OMP_3.0"}, {"omp_" #function "_", "OMP_3.0"},                              \
        {"omp_" #function, "OMP_1.0"}, {"omp_" #function "_", "OMP_1.0"},

/* clang-format off */
static const medea_symbol symbols[MEDEA_GOMP_FUNCTION_COUNT] = {
    MEDEA_GOMP_FORKS(SYMBOL)
    MEDEA_GOMP_CALLS(SYMBOL)
    MEDEA_GOMP_LOCKS(LOCK_SYMBOLS)
    {.name = "GOMP_doacross_wait"},
    {.name = "GOMP_doacross_ull_wait"},
    {"omp_fulfill_event", "OMP_5.0.1"},
    {"omp_fulfill_event_", "OMP_5.0.1"},
    {.name = "omp_get_thread_num"},
    {.name = "omp_get_num_threads"},
    {.name = "omp_get_max_threads"},
    {.name = "__kmpc_fork_call"}};
/* clang-format on */

static medea_interface libgomp = {.symbols = symbols, .count = MEDEA_GOMP_FUNCTION_COUNT};

_Atomic bool medea_gomp_runs_on_libomp;

static _Thread_local struct {
    medea_binding *runtime;
    const void *site;
} last __attribute__((tls_model("initial-exec")));

const void *medea_gomp_last_site(void)
{
    return last.site;
}

void *medea_gomp_target(medea_binding *runtime, medea_gomp_function function)
{
    return medea_interface_target(&libgomp, runtime, function);
}

#define WORD medea_gomp_word
#define PARAMETERS                                                                                 \
    WORD w0, WORD w1, WORD w2, WORD w3, WORD w4, WORD w5, WORD w6, WORD w7, WORD w8, WORD w9,      \
        WORD w10, WORD w11

typedef uint64_t entry_point(PARAMETERS);

uint64_t medea_gomp_forward(const medea_gomp_call *call)
{
    entry_point *target;
    *(void **)&target = medea_gomp_target(call->runtime, call->function);
    const medea_gomp_word *w = call->words;
    return target(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11]);
}

unsigned medea_gomp_ask(medea_binding *runtime, medea_gomp_function function)
{
    unsigned (*target)(void);
    *(void **)&target = medea_gomp_target(runtime, function);
    return target();
}

/* A process may hold both runtimes, so LLVM's function must come from where gcc's do. */
static bool is_libomp(medea_binding *runtime)
{
    static void *_Atomic known;
    void *llvm_fork = runtime ? runtime->targets[MEDEA_GOMP_llvm_fork] : NULL;
    if (!llvm_fork)
        return false;
    void *gcc_fork = runtime->targets[MEDEA_GOMP_parallel];
    if (gcc_fork == known)
        return true;
    medea_shield_raise();
    const bool is_same = medea_code_segment((uintptr_t)llvm_fork).start ==
                         medea_code_segment((uintptr_t)gcc_fork).start;
    medea_shield_lower();
    if (is_same)
        known = gcc_fork;
    else
        runtime->targets[MEDEA_GOMP_llvm_fork] = NULL;
    return is_same;
}

/*
 * Inside a team, calls go to the team's runtime: a worker that asked the loader would never get an
 * answer if the team was forked by a library's constructor. Elsewhere the caller decides, unless it
 * has no runtime; the call was then the last act of a function that it had called.
 */
static medea_binding *runtime_of(medea_gomp_function function, const void *caller, bool forks)
{
    const medea_gomp_member *part = forks ? NULL : medea_gomp_own_part();
    if (part)
        return part->runtime;
    medea_binding *runtime = medea_interface_bind(&libgomp, caller);
    if (!forks && last.runtime && !(runtime && runtime->targets[function]))
        return last.runtime;
    return last.runtime = runtime;
}

bool medea_gomp_prepare(medea_gomp_call *call, medea_gomp_function function, const void *caller)
{
    const bool forks = function < MEDEA_GOMP_parallel_end;
    if (forks)
        caller = medea_gomp_site_of(call->words[0]);
    call->function = function;
    call->runtime = runtime_of(function, caller, forks);
    /* A body whose last act is this call seems to have been called by the recorder. */
    call->site =
        medea_code_is_own(caller) && medea_openmp.running ? medea_openmp.running->site : caller;
    if (!is_libomp(call->runtime))
        return medea_openmp_is_wanted();
    if (forks && !medea_gomp_runs_on_libomp)
        medea_gomp_runs_on_libomp = true;
    last.site = call->site;
    return false;
}

__attribute__((noinline)) static uint64_t intercept(medea_gomp_call *call,
                                                    medea_gomp_function function,
                                                    medea_gomp_handler *handler, const void *caller)
{
    return medea_gomp_prepare(call, function, caller) ? handler(call) : medea_gomp_forward(call);
}

#define ENTRY(symbol, function, handler)                                                           \
    MEDEA_EXPORT entry_point symbol;                                                               \
    uint64_t symbol(PARAMETERS)                                                                    \
    {                                                                                              \
        medea_gomp_call call = {.words = {w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11}};      \
        return intercept(&call, function, medea_gomp_##handler, __builtin_return_address(0));      \
    }

#define GOMP_ENTRY(name, handler) ENTRY(GOMP_##name, MEDEA_GOMP_##name, handler)

/* With libgomp's versions (symbols.map), so that clang's programs are not bound to these. */
#define VERSIONED(symbol, function, handler)                                                       \
    ENTRY(medea_##function, MEDEA_GOMP_##function, handler)                                        \
    __asm__(".symver medea_" #function ", " symbol);

#define LOCK_ENTRIES(name, handler)                                                                \
    VERSIONED("omp_" #name "@@OMP_3.0", name, handler)                                             \
    VERSIONED("omp_" #name "_@@OMP_3.0", name##_fortran, handler)                                  \
    VERSIONED("omp_" #name "@OMP_1.0", name##_old, handler)                                        \
    VERSIONED("omp_" #name "_@OMP_1.0", name##_fortran_old, handler)

MEDEA_GOMP_FORKS(GOMP_ENTRY)
MEDEA_GOMP_CALLS(GOMP_ENTRY)
MEDEA_GOMP_LOCKS(LOCK_ENTRIES)
VERSIONED("omp_fulfill_event@@OMP_5.0.1", fulfill_event, fulfill_event)
VERSIONED("omp_fulfill_event_@@OMP_5.0.1", fulfill_event_fortran, fulfill_event)
