/* Each way of jumping says where on the stack it lands, and all that was deeper is over. */
#undef _FORTIFY_SOURCE /* it renames longjmp */
#include "record/probe/jumps.h"
#include "record/probe/interface.h"
#include "record/probe/thread.h"
#include <setjmp.h>
#include <string.h>

/* Whether the stack address lies between the jump and its target. The difference wraps round for a
 * signal handler whose own stack lies above the thread's. */
static bool is_passed(uintptr_t stack, uintptr_t from, uintptr_t to)
{
    return stack - from < to - from;
}

/* A user's region has no place on the stack, and ends only with a function round it. */
static size_t depth_after(const medea_thread *thread, uintptr_t from, uintptr_t to)
{
    size_t depth = thread->depth;
    for (size_t i = depth < MEDEA_MAX_DEPTH ? depth : MEDEA_MAX_DEPTH; i-- > 0;) {
        const uintptr_t stack = thread->frames[i].stack;
        if (stack && !is_passed(stack, from, to))
            break;
        if (stack)
            depth = i;
    }
    return depth;
}

static void land(uintptr_t from, uintptr_t to)
{
    medea_thread *thread = medea_current.thread;
    const uintptr_t claim = medea_current.busy;
    if (!thread || claim == true || (claim && !is_passed(claim, from, to)))
        return;
    medea_current.busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    const size_t depth = depth_after(thread, from, to);
    if (claim)
        medea_thread_recover(thread, depth);
    else
        medea_thread_unwind(thread, depth, medea_now());
    medea_thread_release();
}

_Unwind_Reason_Code medea_jumps_personality(int version, _Unwind_Action actions,
                                            _Unwind_Exception_Class kind,
                                            struct _Unwind_Exception *exception,
                                            struct _Unwind_Context *context)
{
    (void)version, (void)kind, (void)exception, (void)context;
    medea_thread *thread = medea_current.thread;
    if (actions & _UA_CLEANUP_PHASE && thread) {
        medea_thread_recover(thread, thread->depth);
        medea_thread_release();
    }
    return _URC_CONTINUE_UNWIND;
}

/* clang's hooks, and those of C, do not run when an exception passes. */
MEDEA_EXPORT void *__cxa_begin_catch(void *exception);

void *__cxa_begin_catch(void *exception)
{
    static const medea_symbol symbol = {.name = "__cxa_begin_catch"};
    static medea_interface runtime = {.symbols = &symbol, .count = 1};
    land(0, MEDEA_CALLERS_STACK());
    void *(*target)(void *);
    *(void **)&target = medea_interface_target(
        &runtime, medea_interface_bind(&runtime, __builtin_return_address(0)), 0);
    return target(exception);
}

/* Where glibc keeps the stack pointer in a jmp_buf. It is stored xor a secret, and then rotated. */
#if defined(__x86_64__)
enum { STACK_WORD = 6, ROTATION = 17 };
#elif defined(__aarch64__)
enum { STACK_WORD = 13, ROTATION = 0 };
#else
enum { STACK_WORD = -1, ROTATION = 0 };
#endif

static uintptr_t secret;

static uintptr_t stack_of(const jmp_buf place)
{
    uintptr_t word;
    memcpy(&word, (const uintptr_t *)(const void *)place + STACK_WORD, sizeof word);
    return (word >> ROTATION | word << (-ROTATION & 63)) ^ secret;
}

__attribute__((noinline)) static uintptr_t callers_stack(void)
{
    __asm__ volatile("");
    return MEDEA_CALLERS_STACK();
}

enum { LONGJMP, BSD_LONGJMP, SIGLONGJMP, CHECKED_LONGJMP, JUMP_COUNT };
static const medea_symbol jump_symbols[JUMP_COUNT] = {
    {.name = "longjmp"}, {.name = "_longjmp"}, {.name = "siglongjmp"}, {.name = "__longjmp_chk"}};
static medea_interface jumps = {.symbols = jump_symbols, .count = JUMP_COUNT};

/* A signal handler is no place to ask the loader. */
__attribute__((constructor)) static void prepare(void)
{
    medea_interface_bind(&jumps, NULL);
    jmp_buf here;
    if (STACK_WORD >= 0 && _setjmp(here) == 0)
        secret = stack_of(here) ^ callers_stack();
}

/* On another processor only the recorder itself is known to be left. */
static _Noreturn void jump(size_t how, jmp_buf place, int value)
{
    const uintptr_t from = MEDEA_CALLERS_STACK();
    if (STACK_WORD >= 0)
        land(from, stack_of(place));
    else if (medea_current.busy)
        land(from, medea_current.busy + 1);
    void (*target)(jmp_buf, int);
    *(void **)&target = medea_interface_target(&jumps, medea_interface_bind(&jumps, NULL), how);
    target(place, value);
    __builtin_unreachable();
}

#define JUMP(name, how)                                                                            \
    MEDEA_EXPORT _Noreturn void medea_##name(jmp_buf place, int value) __asm__(#name);             \
    void medea_##name(jmp_buf place, int value)                                                    \
    {                                                                                              \
        jump(how, place, value);                                                                   \
    }

JUMP(longjmp, LONGJMP)
JUMP(_longjmp, BSD_LONGJMP)
JUMP(siglongjmp, SIGLONGJMP)
JUMP(__longjmp_chk, CHECKED_LONGJMP)
