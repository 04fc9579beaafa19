/*
 * Addresses of code. The first sight of one notes its module, so that it can be named afterwards
 * even if the module is unloaded or the process killed.
 *
 * After a dlclose another module may get the same addresses. So events hold a tagged address, whose
 * upper bits count the modules that were there before.
 */
#ifndef MEDEA_RECORD_CODE_H
#define MEDEA_RECORD_CODE_H
#include "record/probe/thread.h"

#define MEDEA_CODE_EXCLUDED (UINT64_C(1) << 63)
enum { MEDEA_CODE_ADDRESS_BITS = 48 };

typedef struct {
    uint64_t address, bias, start, end;
    const char *name;
    size_t order; /* how many objects were loaded before it */
} medea_segment;

/** Changes whenever an object is unloaded. */
extern _Atomic uint64_t medea_code_unloads;

/** Returns the loaded segment that holds `address`. If there is none its name is NULL, and its
 * order is the number of all objects. */
medea_segment medea_code_segment(uint64_t address);

/** Whether `address` lies in the preloaded library. */
bool medea_code_is_own(const void *address);

/** Returns the tagged address, with MEDEA_CODE_EXCLUDED if the filter drops what starts there. */
MEDEA_EXPORT uint64_t medea_code_classify(medea_thread *thread, uint64_t address);

static inline uint64_t medea_code_untagged(uint64_t tagged)
{
    return tagged & ((UINT64_C(1) << MEDEA_CODE_ADDRESS_BITS) - 1);
}

static inline _Atomic uint64_t *medea_code_slot(medea_thread *thread, uint64_t address)
{
    return &thread->known_code[(address ^ address >> 12) % MEDEA_CACHE_SLOTS];
}

/** Drops a function from now on. Other threads may go on with it until they do so themselves. */
void medea_code_exclude(medea_thread *thread, uint64_t tagged);

/** Returns the tagged address, or 0 if the filter drops the function that starts there. */
static inline uint64_t medea_code_meet(medea_thread *thread, uint64_t address)
{
    uint64_t known = atomic_load_explicit(medea_code_slot(thread, address), memory_order_relaxed);
    if (__builtin_expect(medea_code_untagged(known) != address, 0))
        known = medea_code_classify(thread, address);
    return known & MEDEA_CODE_EXCLUDED ? 0 : known;
}

#endif
