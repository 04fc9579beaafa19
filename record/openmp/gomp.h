/*
 * gcc's runtime, libgomp, has no interface for tools. The recorder stands in front of the functions
 * that gcc's code calls, and hands every call on with the same effect.
 *
 * Their parameters are all integers or pointers, so one signature forwards any of them, as for MPI.
 */
#ifndef MEDEA_RECORD_GOMP_H
#define MEDEA_RECORD_GOMP_H
#include "record/openmp/team.h"
#include "record/probe/interface.h"

#define MEDEA_GOMP_REMARK                                                                          \
    "gcc's OpenMP code shows no static loops, single or master, and the barriers that end them "   \
    "count as explicit"

#define MEDEA_GOMP_SCHEDULES(X, before, after, handler)                                            \
    X(before##static##after, handler)                                                              \
    X(before##dynamic##after, handler)                                                             \
    X(before##guided##after, handler)                                                              \
    X(before##runtime##after, handler)

#define MEDEA_GOMP_ALL_SCHEDULES(X, before, after, handler)                                        \
    MEDEA_GOMP_SCHEDULES(X, before, after, handler)                                                \
    X(before##nonmonotonic_dynamic##after, handler)                                                \
    X(before##nonmonotonic_guided##after, handler)                                                 \
    X(before##nonmonotonic_runtime##after, handler)                                                \
    X(before##maybe_nonmonotonic_runtime##after, handler)

#define MEDEA_GOMP_LOOPS(X, loop)                                                                  \
    X(loop##start, loop_start)                                                                     \
    MEDEA_GOMP_ALL_SCHEDULES(X, loop, _start, loop_start)                                          \
    X(loop##ordered_start, loop_start)                                                             \
    MEDEA_GOMP_SCHEDULES(X, loop##ordered_, _start, loop_start)                                    \
    MEDEA_GOMP_SCHEDULES(X, loop##ordered_, _next, ordered_next)                                   \
    X(loop##doacross_start, doacross_start)                                                        \
    MEDEA_GOMP_SCHEDULES(X, loop##doacross_, _start, doacross_start)

/* X(name without GOMP_, handler). These take the function that holds a region's body first. */
#define MEDEA_GOMP_FORKS(X)                                                                        \
    X(parallel, parallel)                                                                          \
    X(parallel_reductions, parallel_reductions)                                                    \
    X(parallel_sections, parallel_sections)                                                        \
    MEDEA_GOMP_ALL_SCHEDULES(X, parallel_loop_, , parallel_loop)                                   \
    X(parallel_start, parallel_start)                                                              \
    X(parallel_sections_start, parallel_sections_start)                                            \
    MEDEA_GOMP_SCHEDULES(X, parallel_loop_, _start, parallel_loop_start)

#define MEDEA_GOMP_CALLS(X)                                                                        \
    X(parallel_end, parallel_end)                                                                  \
    MEDEA_GOMP_LOOPS(X, loop_)                                                                     \
    MEDEA_GOMP_LOOPS(X, loop_ull_)                                                                 \
    X(loop_end, loop_end)                                                                          \
    X(loop_end_cancel, loop_end)                                                                   \
    X(loop_end_nowait, loop_end_nowait)                                                            \
    X(sections_start, sections_start)                                                              \
    X(sections2_start, sections_start)                                                             \
    X(sections_end, sections_end)                                                                  \
    X(sections_end_cancel, sections_end)                                                           \
    X(sections_end_nowait, sections_end_nowait)                                                    \
    X(workshare_task_reduction_unregister, reduction_end)                                          \
    X(single_copy_start, copy_start)                                                               \
    X(single_copy_end, barrier)                                                                    \
    X(barrier, barrier)                                                                            \
    X(barrier_cancel, barrier)                                                                     \
    X(critical_start, critical_start)                                                              \
    X(critical_name_start, critical_start)                                                         \
    X(critical_end, critical_end)                                                                  \
    X(critical_name_end, critical_end)                                                             \
    X(ordered_start, ordered_start)                                                                \
    X(ordered_end, ordered_end)                                                                    \
    X(doacross_post, doacross_post)                                                                \
    X(doacross_ull_post, doacross_post)                                                            \
    X(task, task)                                                                                  \
    X(taskloop, taskloop)                                                                          \
    X(taskloop_ull, taskloop)                                                                      \
    X(taskwait, taskwait)                                                                          \
    X(taskwait_depend, taskwait)                                                                   \
    X(taskgroup_end, taskgroup_end)

/* X(name without omp_, handler). Each exists for C and Fortran, and in two versions. */
#define MEDEA_GOMP_LOCKS(X)                                                                        \
    X(set_lock, set_lock)                                                                          \
    X(test_lock, test_lock)                                                                        \
    X(unset_lock, unset_lock)                                                                      \
    X(set_nest_lock, set_nest_lock)                                                                \
    X(test_nest_lock, test_nest_lock)                                                              \
    X(unset_nest_lock, unset_nest_lock)

#define MEDEA_GOMP_ID(name, handler) MEDEA_GOMP_##name,
#define MEDEA_GOMP_LOCK_IDS(name, handler)                                                         \
    MEDEA_GOMP_##name, MEDEA_GOMP_##name##_fortran, MEDEA_GOMP_##name##_old,                       \
        MEDEA_GOMP_##name##_fortran_old,

/* clang-format off */
typedef enum {
    MEDEA_GOMP_FORKS(MEDEA_GOMP_ID)
    MEDEA_GOMP_CALLS(MEDEA_GOMP_ID)
    MEDEA_GOMP_LOCKS(MEDEA_GOMP_LOCK_IDS)
    MEDEA_GOMP_doacross_wait,
    MEDEA_GOMP_doacross_ull_wait,
    MEDEA_GOMP_fulfill_event,
    MEDEA_GOMP_fulfill_event_fortran,
    MEDEA_GOMP_thread_number, /* the recorder only calls these */
    MEDEA_GOMP_team_size,
    MEDEA_GOMP_next_team_size,
    MEDEA_GOMP_llvm_fork,
    MEDEA_GOMP_FUNCTION_COUNT
} medea_gomp_function;
/* clang-format on */

/* GOMP_taskloop has 11 parameters. One more leaves room for a later version. */
enum { MEDEA_GOMP_WORDS = 12 };

/** A bool or an int has only its low bytes set. */
typedef union {
    uint64_t number;
    void *pointer;
    void (*body)(void *);
    void (*copier)(void *, void *);
} medea_gomp_word;

typedef struct {
    medea_gomp_word words[MEDEA_GOMP_WORDS];
    medea_gomp_function function;
    medea_binding *runtime;
    const void *site;
} medea_gomp_call;

/** A thread's part in a team of libgomp. */
typedef struct medea_gomp_member {
    medea_member member; /* first, so that medea_openmp.member points to both */
    medea_binding *runtime;
    unsigned dimensions; /* of the current doacross loop */
    bool has_turn;       /* in the current ordered loop */
    void *started;       /* the region, if this thread is to end it by GOMP_parallel_end */
} medea_gomp_member;

/** Runs the call and records it. Returns what the runtime returned. */
typedef uint64_t medea_gomp_handler(medea_gomp_call *call);

#define MEDEA_GOMP_DECLARE(name, handler) medea_gomp_handler medea_gomp_##handler;
MEDEA_GOMP_FORKS(MEDEA_GOMP_DECLARE)
MEDEA_GOMP_CALLS(MEDEA_GOMP_DECLARE)
MEDEA_GOMP_LOCKS(MEDEA_GOMP_DECLARE)
medea_gomp_handler medea_gomp_fulfill_event;

/** Fills in all but the words, for a call from `caller`. Returns whether it is to be recorded. */
bool medea_gomp_prepare(medea_gomp_call *call, medea_gomp_function function, const void *caller);

void *medea_gomp_target(medea_binding *runtime, medea_gomp_function function);
uint64_t medea_gomp_forward(const medea_gomp_call *call);

/** Forwards the call inside a visit of `construct`. */
uint64_t medea_gomp_visit(medea_gomp_call *call, medea_construct construct);

/** Calls a function that has no parameters. */
unsigned medea_gomp_ask(medea_binding *runtime, medea_gomp_function function);

/** This thread's part in its innermost team, if that is one of libgomp; else NULL. */
medea_gomp_member *medea_gomp_own_part(void);

/** gcc gives a call the line of whatever came before it, but a body has that of its directive. */
static inline const void *medea_gomp_site_of(medea_gomp_word body)
{
    return (const char *)body.pointer + 1;
}

/** conda and others serve gcc's code with libomp, which reports it through OMPT. These are whether
 * that has happened, and the site of the call that this thread has last handed on to it. */
extern _Atomic bool medea_gomp_runs_on_libomp;
const void *medea_gomp_last_site(void);

#endif
