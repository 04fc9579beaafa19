/* The iterations of a loop, from nothing but the order and times of its calls. */
#ifndef MEDEA_TRACE_ITERATIONS_REPEATS_H
#define MEDEA_TRACE_ITERATIONS_REPEATS_H
#include "base/map.h"

typedef struct {
    int64_t enter_ns, leave_ns;
    int64_t work_ns; /* the time before it that went to no waiting call */
    uint32_t callpath;
    uint32_t peer; /* that it sends to, or MEDEA_NONE */
    bool computes; /* it is no call that communicates or synchronizes */
} medea_loop_call;

/** Iteration i is the calls from firsts[i] up to firsts[i + 1]. */
typedef struct {
    size_t *firsts;
    size_t count;         /* 0 if nothing repeats */
    size_t usual, length; /* where a usual turn's calls begin, and how many they are */
} medea_repeats;

/**
 * Finds the shortest sequence of calls that, `fewest` times or more, makes up most of `calls` and
 * takes a fair share of the work at most of its turns. Iterations that differ from it, by a rebuild
 * or an output, count too. If it is an inner loop, the one around it is given, however few its
 * turns. `pool` owns the array, and is marked if memory runs out.
 */
medea_repeats medea_repeats_find(const medea_loop_call *calls, size_t count, size_t fewest,
                                 medea_pool *pool);

#endif
