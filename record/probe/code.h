/* Addresses of code. The first sight of one notes its module, so that it can be named afterwards
 * even if the module is unloaded or the process killed. */
#ifndef MEDEA_RECORD_CODE_H
#define MEDEA_RECORD_CODE_H
#include "record/probe/thread.h"

#define MEDEA_CODE_EXCLUDED (UINT64_C(1) << 63)

typedef struct {
    uint64_t address, bias, start, end;
    const char *name;
} medea_segment;

/** Returns the loaded segment that holds `address`; its name is NULL if there is none. */
medea_segment medea_code_segment(uint64_t address);

/** Returns the address, with MEDEA_CODE_EXCLUDED if it starts a function that the filter drops. */
MEDEA_EXPORT uint64_t medea_code_classify(uint64_t address);

static inline uint64_t *medea_code_slot(medea_thread *thread, uint64_t address)
{
    return &thread->known_code[(address ^ address >> 12) % MEDEA_CACHE_SLOTS];
}

/** Drops the function at `address` from now on. Other threads may go on with it until they do so.
 */
void medea_code_exclude(medea_thread *thread, uint64_t address);

/** Makes `address` known. Returns false if the filter drops the function that starts there. */
static inline bool medea_code_meet(medea_thread *thread, uint64_t address)
{
    uint64_t *slot = medea_code_slot(thread, address);
    if (__builtin_expect((*slot & ~MEDEA_CODE_EXCLUDED) != address, 0))
        *slot = medea_code_classify(address);
    return *slot == address;
}

#endif
