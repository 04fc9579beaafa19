/*
 * A thread's recording. Every probe claims its thread, writes events and releases it; probes that
 * fire in between (from a signal handler, or inside an MPI call) record nothing.
 *
 * Regions go through a stack of frames, so a leave is written exactly if its enter was, whatever
 * the filter, a pause or a longjmp did in between.
 *
 * Probes know nothing of the log. They reach it through medea_thread_write, medea_polls_add and
 * medea_probe_cost_ps alone, and define regions through medea_note.
 */
#ifndef MEDEA_RECORD_THREAD_H
#define MEDEA_RECORD_THREAD_H
#include "record/common/map.h"
#include "record/probe/process.h"
#include "record/probe/profile.h"

enum { MEDEA_CACHE_SLOTS = 1 << 12 };

typedef struct {
    uint64_t key;    /* a function's address, a name's id or a construct */
    uintptr_t stack; /* the stack pointer of the code that is visited, or 0 if there is none */
    bool recorded;
} medea_frame;

typedef struct medea_thread {
    medea_profile *profile; /* takes the events instead of the log; NULL while tracing */
    medea_log log;
    size_t depth; /* may pass MEDEA_MAX_DEPTH; such frames are only counted */
    struct medea_thread *next;
    void *scratch; /* for the MPI handlers; from malloc */
    size_t scratch_bytes;
    unsigned number;       /* of its log */
    _Atomic uint64_t seat; /* see medea_thread_take_seat; 0 for other threads */
    bool is_vacant;        /* it waits for the next thread in that seat */
    medea_map met_code;    /* all addresses that it has met, as of that many unloads */
    uint64_t met_unloads;
    _Atomic uint64_t known_code[MEDEA_CACHE_SLOTS];
    uint64_t known_names[MEDEA_CACHE_SLOTS];
    medea_frame frames[MEDEA_MAX_DEPTH];
} medea_thread;

typedef struct {
    medea_thread *thread;
    const void *fortran_site;
    uintptr_t busy;  /* 0, or where on the stack it was claimed; with `true` no jump releases it */
    bool is_forking; /* threads that it creates just now will take a seat */
} medea_thread_slot;

/** The stack pointer of the function that has called this one. */
#define MEDEA_CALLERS_STACK() ((uintptr_t)__builtin_dwarf_cfa())

extern _Thread_local medea_thread_slot medea_current __attribute__((tls_model("initial-exec")));

medea_thread *medea_thread_begin(void);

/** Says that this thread works at one place of a team. libgomp replaces such threads whenever teams
 * shrink or nest, so a new thread goes on with the recording of the last one in its seat. */
void medea_thread_take_seat(uint64_t seat);

/** Calls `action` for every thread, none of which can end meanwhile. */
void medea_thread_for_each(void (*action)(medea_thread *));

/** Hands over what every thread holds, because the process ends. */
void medea_thread_save_all(void);

/** In a forked child: makes the thread record nothing, for good. */
void medea_thread_disown(void);

/** Returns the calling thread, to be released afterwards, or NULL if it must not record. */
static inline medea_thread *medea_thread_claim(void)
{
    if (medea_current.busy)
        return NULL;
    medea_current.busy = MEDEA_CALLERS_STACK() - 1;
    atomic_signal_fence(memory_order_seq_cst);
    return medea_current.thread ? medea_current.thread : medea_thread_begin();
}

static inline void medea_thread_release(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    medea_current.busy = false;
}

static inline void medea_thread_write(medea_thread *thread, medea_raw_kind kind, uint64_t time,
                                      const uint64_t *words, size_t count)
{
    if (!thread->profile)
        medea_log_event(&thread->log, kind, time, words, count);
    else if (kind == MEDEA_RAW_LEAVE)
        medea_profile_leave(thread->profile, time);
    else
        medea_profile_take(thread->profile, kind, time, words);
}

static inline void medea_thread_mark(medea_thread *thread, medea_raw_kind kind, uint64_t time)
{
    medea_thread_write(thread, kind, time, NULL, 0);
}

#define MEDEA_WRITE(thread, kind, time, ...)                                                       \
    medea_thread_write(thread, kind, time, (const uint64_t[]){__VA_ARGS__},                        \
                       sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

/** Opens a frame. Returns whether the caller is to write its enter event. */
static inline bool medea_thread_push(medea_thread *thread, uint64_t key, uintptr_t stack,
                                     bool wanted)
{
    if (thread->depth >= MEDEA_MAX_DEPTH) {
        if (thread->depth++ == MEDEA_MAX_DEPTH)
            medea_note_warning("regions nested over 65536 deep were not recorded");
        return false;
    }
    bool recorded = wanted && medea_process_is_recording();
    thread->frames[thread->depth] = (medea_frame){key, stack, recorded};
    atomic_signal_fence(memory_order_release);
    thread->depth++;
    return recorded;
}

/** Leaves frames until `depth` are open. */
void medea_thread_unwind(medea_thread *thread, size_t depth, uint64_t time);

/** The same after a probe was cut short at any point. An MPI call that was open is left too. */
void medea_thread_recover(medea_thread *thread, size_t depth);

/** Leaves the innermost frame with `key` and all inside it. Returns false if there is none. */
bool medea_thread_pop_at(medea_thread *thread, uint64_t key, uint64_t time);

/** The same, now. A frame that was not recorded costs no reading of the clock. */
static inline bool medea_thread_pop(medea_thread *thread, uint64_t key)
{
    size_t top = thread->depth - 1;
    if (top >= MEDEA_MAX_DEPTH || thread->frames[top].key != key)
        return medea_thread_pop_at(thread, key, medea_now());
    thread->depth = top;
    if (thread->frames[top].recorded)
        medea_thread_mark(thread, MEDEA_RAW_LEAVE, medea_now());
    return true;
}

/** Ends the innermost OpenMP team if this thread is done with it. record/openmp defines it. */
void medea_openmp_end_stale_team(void);

#endif
