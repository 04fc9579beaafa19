/* Which OpenMP runtime the program was built for. gcc's programs load libgomp, which has no
 * interface for tools, and are served by the preloaded libomp instead. */
#ifndef MEDEA_RECORD_OPENMP_RUNTIME_H
#define MEDEA_RECORD_OPENMP_RUNTIME_H
#include "record/probe/log.h"
#include <stdbool.h>
#include <stdint.h>

/** To be called when the runtime starts, with the address of any of its functions. */
void medea_openmp_inspect(uint64_t runtime_function);

bool medea_openmp_is_gnu(void);

/** Whether an address that was given as the program's lies in the runtime itself. */
bool medea_openmp_is_runtime(uint64_t address);

/** Says which function is the body of the parallel region that this thread is about to start. */
MEDEA_EXPORT void medea_openmp_announce_body(const void *body);

/** Returns, once, an address that stands for the announced region as a call site does, or NULL. */
const void *medea_openmp_take_body(void);

/** Warns of what cannot be seen in this program. */
void medea_openmp_note_limits(void);

#endif
