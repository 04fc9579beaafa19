/* A data-parallel training run, simulated, and written as PyTorch's profiler would write it.
 *
 * In each step a rank loads a batch and copies it, runs `gemm` and then `wgrad` for each layer,
 * sums each layer's gradients over the ranks, runs `adam`, and waits for its device. */
#ifndef MEDEA_TESTS_TRAINING_RUN_H
#define MEDEA_TESTS_TRAINING_RUN_H
#include <stdbool.h>
#include <stdint.h>

enum { TRAINING_MOST_RANKS = 8 };

typedef enum {
    TRAINING_ONE_STREAM,   /* the collectives run between the kernels */
    TRAINING_STATED_WAITS, /* on a stream of their own, and the trace says what waits for what */
    TRAINING_BARE_WAITS,   /* the same, but it has only the calls of cudaStreamWaitEvent */
    TRAINING_GRAPH,        /* one stream, and one launch for all kernels of a step */
    TRAINING_STYLE_COUNT
} training_style;

/** Times are in microseconds. */
typedef struct {
    int ranks, steps, layers;
    training_style style;
    double load, gemm, wgrad, allreduce;
    int straggler; /* the rank whose `gemm` and `load` take so much longer: */
    double gemm_delay, load_delay;
    double jitter; /* each kernel is longer by up to this share */
    double drift;  /* each step's `gemm` is longer than the one before, by this share */
    uint64_t seed;
} training_plan;

/** In seconds. */
typedef struct {
    double length;
    double collective_wait; /* over all ranks */
    double compute[TRAINING_MOST_RANKS];
} training_truth;

/** Writes a file for each rank into a new `folder`, unless that is NULL. */
training_truth training_simulate(const training_plan *plan, const char *folder);

#endif
