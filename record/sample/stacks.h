/* A thread's call stack, as the id of its innermost frame in the log. */
#ifndef MEDEA_RECORD_STACKS_H
#define MEDEA_RECORD_STACKS_H
#include "record/probe/code.h"
#include "record/sample/state.h"
#include <ucontext.h>

/** Changes when a library is closed. What was known of an address before may be wrong then. */
static inline uint32_t medea_stacks_generation(void)
{
    return (uint32_t)atomic_load_explicit(&medea_code_unloads, memory_order_relaxed);
}

uint64_t medea_stack_of_sample(medea_sampler *sampler, const ucontext_t *context);

/** Where a function of the recorder was called. */
typedef struct {
    uint64_t address, pointer, rbp;
} medea_caller;

#define MEDEA_CALLER()                                                                             \
    ((medea_caller){(uintptr_t)__builtin_return_address(0),                                        \
                    (uintptr_t)__builtin_frame_address(0) + 2 * sizeof(uint64_t),                  \
                    *(const uint64_t *)__builtin_frame_address(0)})

/** Unwinds, and returns the id of a MEDEA_SAMPLES_SITE. Frames inside the call at `site` are left
 * out. Fills `known`, so that the next call from there need not unwind. */
uint64_t medea_stack_of_call(medea_sampler *sampler, medea_caller caller, uint64_t site,
                             medea_known_site *known);

/** The same if the stack is that of an earlier call, which takes a load for each frame; else 0, and
 * `*spare` is for medea_stack_of_call. It needs no claim. */
static inline uint64_t medea_stack_recall(medea_sampler *sampler, uint64_t pointer, uint64_t site,
                                          medea_known_site **spare)
{
    const size_t first = ((site ^ pointer << 16) * UINT64_C(0x9e3779b97f4a7c15) >> 40) %
                         (MEDEA_SITE_SLOTS / MEDEA_SITE_WAYS) * MEDEA_SITE_WAYS;
    const uint32_t generation = medea_stacks_generation();
    for (const medea_known_site *known = &sampler->sites[first];
         known < &sampler->sites[first + MEDEA_SITE_WAYS]; known++) {
        if (known->site != site || known->pointer != pointer || known->generation != generation)
            continue;
        size_t same = 0;
        while (same < known->count && *known->checks[same].slot == known->checks[same].value)
            same++;
        if (same == known->count)
            return known->id;
    }
    size_t way = 0;
    while (way < MEDEA_SITE_WAYS && sampler->sites[first + way].pointer)
        way++;
    *spare =
        &sampler->sites[first +
                        (way < MEDEA_SITE_WAYS ? way : sampler->evictions++ % MEDEA_SITE_WAYS)];
    return 0;
}

#endif
