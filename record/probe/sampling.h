/* What the probes tell the sampler, and ask of it. None of it changes errno. */
#ifndef MEDEA_RECORD_SAMPLING_H
#define MEDEA_RECORD_SAMPLING_H
#include <stdint.h>

/** The calling thread now writes its events to the log thread-`number`. */
void medea_sampler_attach(uint64_t number);

/** Returns a call site that also stands for the whole stack; without sampling, `site` itself. */
uint64_t medea_sampler_site(uint64_t site);

/** The same for the begin of a user's region, or 0. It may be begun and ended in helpers, which are
 * told from its true callers by the stack at its end. */
uint64_t medea_sampler_begin_region(uint64_t name);
void medea_sampler_end_region(uint64_t name);

/** Reads the thread's use of its core now, where a run's measured part begins or ends. */
void medea_sampler_read_usage(void);

#endif
