/* Critical sections, locks, and ordered and doacross loops on libgomp. */
#include "record/openmp/gomp.h"
#include "record/openmp/mutex.h"
#include <stdarg.h>

/* The nestable locks that one thread holds at once; more than these go unrecorded. */
enum { MAX_NEST_LOCKS = 8 };

static _Thread_local struct {
    struct nest_lock {
        uint64_t lock, depth;
    } held[MAX_NEST_LOCKS];
    unsigned dimensions; /* of a doacross loop outside any team */
} own __attribute__((tls_model("initial-exec")));

static uint64_t acquire(medea_gomp_call *call, medea_mutex_kind kind, uint64_t lock)
{
    medea_mutex_request(call->site);
    const uint64_t result = medea_gomp_forward(call);
    medea_mutex_acquired(kind, lock);
    return result;
}

static uint64_t release(medea_gomp_call *call, medea_mutex_kind kind, uint64_t lock)
{
    medea_mutex_release(kind, lock, call->site);
    const uint64_t result = medea_gomp_forward(call);
    medea_mutex_released(kind);
    return result;
}

static uint64_t lock_of_critical(const medea_gomp_call *call)
{
    const bool is_named = call->function == MEDEA_GOMP_critical_name_start ||
                          call->function == MEDEA_GOMP_critical_name_end;
    return is_named ? call->words[0].number
                    : (uintptr_t)medea_gomp_target(call->runtime, MEDEA_GOMP_critical_start);
}

uint64_t medea_gomp_critical_start(medea_gomp_call *call)
{
    return acquire(call, MEDEA_MUTEX_CRITICAL, lock_of_critical(call));
}

uint64_t medea_gomp_critical_end(medea_gomp_call *call)
{
    return release(call, MEDEA_MUTEX_CRITICAL, lock_of_critical(call));
}

uint64_t medea_gomp_set_lock(medea_gomp_call *call)
{
    return acquire(call, MEDEA_MUTEX_LOCK, call->words[0].number);
}

uint64_t medea_gomp_test_lock(medea_gomp_call *call)
{
    medea_mutex_request(call->site);
    const uint64_t result = medea_gomp_forward(call);
    if ((uint32_t)result)
        medea_mutex_acquired(MEDEA_MUTEX_LOCK, call->words[0].number);
    return result;
}

uint64_t medea_gomp_unset_lock(medea_gomp_call *call)
{
    return release(call, MEDEA_MUTEX_LOCK, call->words[0].number);
}

static struct nest_lock *find_held(uint64_t lock)
{
    for (size_t i = 0; i < MAX_NEST_LOCKS; i++)
        if (own.held[i].lock == lock)
            return &own.held[i];
    return NULL;
}

/* Only the outermost acquisition can wait, and only the last release lets another thread in. */
static uint64_t take_nest_lock(medea_gomp_call *call, bool may_fail)
{
    const uint64_t lock = call->words[0].number;
    medea_mutex_request(call->site);
    const uint64_t result = medea_gomp_forward(call);
    if (may_fail && !(uint32_t)result)
        return result;
    struct nest_lock *held = find_held(lock);
    if (held) {
        held->depth++;
    } else if ((held = find_held(0))) {
        *held = (struct nest_lock){lock, 1};
        medea_mutex_acquired(MEDEA_MUTEX_NEST_LOCK, lock);
    }
    return result;
}

uint64_t medea_gomp_set_nest_lock(medea_gomp_call *call)
{
    return take_nest_lock(call, false);
}

uint64_t medea_gomp_test_nest_lock(medea_gomp_call *call)
{
    return take_nest_lock(call, true);
}

uint64_t medea_gomp_unset_nest_lock(medea_gomp_call *call)
{
    struct nest_lock *held = find_held(call->words[0].number);
    if (!held || --held->depth > 0)
        return medea_gomp_forward(call);
    held->lock = 0;
    return release(call, MEDEA_MUTEX_NEST_LOCK, call->words[0].number);
}

/* In libgomp a thread keeps its turn past the end of the ordered block, until its chunk is over. */
uint64_t medea_gomp_ordered_start(medea_gomp_call *call)
{
    medea_gomp_member *part = medea_gomp_own_part();
    const uint64_t lock = part && !part->has_turn ? medea_mutex_of_turn() : 0;
    if (part)
        part->has_turn = true;
    return acquire(call, MEDEA_MUTEX_ORDERED, lock);
}

uint64_t medea_gomp_ordered_end(medea_gomp_call *call)
{
    return release(call, MEDEA_MUTEX_ORDERED, 0);
}

/* A chunk without an ordered block still awaits its turn here, before it hands the turn on. That
 * wait is the same as GOMP_ordered_start's, which is called first so that its end is seen. */
uint64_t medea_gomp_ordered_next(medea_gomp_call *call)
{
    medea_gomp_member *part = medea_gomp_own_part();
    if (!part)
        return medea_gomp_forward(call);
    if (!part->has_turn) {
        medea_openmp_enter(MEDEA_OMP_ORDERED, part->member.work_site);
        medea_gomp_ask(call->runtime, MEDEA_GOMP_ordered_start);
        medea_mutex_mark(MEDEA_RAW_ACQUIRE, medea_mutex_of_turn());
        medea_openmp_leave(MEDEA_OMP_ORDERED);
    }
    part->has_turn = false;
    medea_mutex_mark(MEDEA_RAW_RELEASE, medea_mutex_of_turn());
    return medea_gomp_forward(call);
}

static unsigned *own_dimensions(void)
{
    medea_gomp_member *part = medea_gomp_own_part();
    return part ? &part->dimensions : &own.dimensions;
}

uint64_t medea_gomp_doacross_start(medea_gomp_call *call)
{
    *own_dimensions() = (unsigned)call->words[0].number;
    return medea_gomp_loop_start(call);
}

static uint64_t hash_iteration(const uint64_t *numbers)
{
    uint64_t hash = 0;
    for (unsigned i = 0, count = *own_dimensions(); i < count; i++)
        hash = medea_hash_number(hash, numbers[i]);
    return hash;
}

uint64_t medea_gomp_doacross_post(medea_gomp_call *call)
{
    medea_openmp_doacross(MEDEA_RAW_DOACROSS_POST, hash_iteration(call->words[0].pointer));
    return medea_gomp_forward(call);
}

/* A wait has an argument for each loop of the nest. Fortran's arrays have at most 15 dimensions. */
enum { MAX_DIMENSIONS = 32 };
#define EIGHT(n) (n)[0], (n)[1], (n)[2], (n)[3], (n)[4], (n)[5], (n)[6], (n)[7]

/* When the loop's start was not seen, the number of arguments is unknown. Reading too many is as
 * harmless as for the other entry points. */
static void await_iteration(medea_gomp_function function, const void *caller, uint64_t first,
                            va_list others)
{
    medea_gomp_call call = {0};
    const bool is_recorded = medea_gomp_prepare(&call, function, caller);
    uint64_t numbers[MAX_DIMENSIONS] = {first};
    const unsigned count = is_recorded ? *own_dimensions() : MAX_DIMENSIONS;
    for (unsigned i = 1; i < count && i < MAX_DIMENSIONS; i++)
        numbers[i] = va_arg(others, uint64_t);
    void (*target)(uint64_t, ...);
    *(void **)&target = medea_gomp_target(call.runtime, function);
    if (is_recorded)
        medea_openmp_enter(MEDEA_OMP_DOACROSS, call.site);
    target(EIGHT(numbers), EIGHT(numbers + 8), EIGHT(numbers + 16), EIGHT(numbers + 24));
    if (is_recorded && count <= MAX_DIMENSIONS)
        medea_openmp_doacross(MEDEA_RAW_DOACROSS_WAIT, hash_iteration(numbers));
    if (is_recorded)
        medea_openmp_leave(MEDEA_OMP_DOACROSS);
}

#define WAIT_ENTRY(name)                                                                           \
    MEDEA_EXPORT void GOMP_##name(uint64_t first, ...);                                            \
    void GOMP_##name(uint64_t first, ...)                                                          \
    {                                                                                              \
        va_list others;                                                                            \
        va_start(others, first);                                                                   \
        await_iteration(MEDEA_GOMP_##name, __builtin_return_address(0), first, others);            \
        va_end(others);                                                                            \
    }

WAIT_ENTRY(doacross_wait)
WAIT_ENTRY(doacross_ull_wait)
