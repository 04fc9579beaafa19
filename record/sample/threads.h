/* Starting and stopping the samplers of a process. Not for a signal handler. */
#ifndef MEDEA_RECORD_SAMPLED_THREADS_H
#define MEDEA_RECORD_SAMPLED_THREADS_H
#include "record/sample/state.h"

/** Whether samples were asked for, so that calls get their stacks. */
extern bool medea_takes_stacks;

/** Stops all timers for good, because the program wants their signal. */
void medea_samplers_yield(void);

/** The current node of the calling thread's profile, or 0. */
uint64_t medea_sampler_node(void);

/** The calling thread's sampler, unless the thread is in MPI or the recorder, or is paused. */
medea_sampler *medea_sampler_in_program(void);

#endif
