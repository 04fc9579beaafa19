/* Traces of random MPI programs, for tests that compare two ways to one answer. */
#ifndef MEDEA_TESTS_RANDOM_PROGRAM_H
#define MEDEA_TESTS_RANDOM_PROGRAM_H
#include "trace_builder.h"

/**
 * Fills a trace of 3 to 16 ranks with blocking and non-blocking messages, small and large, every
 * kind of collective on several kinds of communicator, and OpenMP teams. No effect precedes its
 * cause. With `has_gaps`, some messages and collectives lack a partner, and some are cancelled.
 */
void play_random_program(test_trace *trace, uint64_t seed, bool has_gaps);

#endif
