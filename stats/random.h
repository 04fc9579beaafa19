/* Seeded random numbers that do not depend on how work is divided among threads. */
#ifndef MEDEA_STATS_RANDOM_H
#define MEDEA_STATS_RANDOM_H
#include <gsl/gsl_rng.h>
#include <stdint.h>

/**
 * One stream of random numbers. It needs no freeing, and must not be copied or moved once
 * started. Give each unit of work (a restart, a replicate), not each thread, its own stream.
 */
typedef struct {
    gsl_rng generator;
    uint64_t state[4];
} medea_random;

/**
 * Starts `random` as stream number `stream` of `seed`, and returns it as a generator for
 * gsl_rng_uniform, gsl_rng_uniform_int, gsl_ran_gaussian and the like. Never pass that to
 * gsl_rng_free. Different (seed, stream) pairs are independent. Costs a few nanoseconds.
 */
gsl_rng *medea_random_start(medea_random *random, uint64_t seed, uint64_t stream);

#endif
