/* Keeping the longest of any number of intervals, in bounded memory. */
#ifndef MEDEA_ANALYSIS_TIMELINE_LONGEST_H
#define MEDEA_ANALYSIS_TIMELINE_LONGEST_H
#include "store/window.h"

/** `what` and `depth` are the caller's. Of two that start together, the less deep comes first. */
typedef struct {
    medea_span span;
    uint32_t what, depth;
} medea_interval;

/** Starts with `most`, and 0 for the rest. Free `items`. */
typedef struct {
    size_t most;
    medea_interval *items;
    size_t count, capacity;
    int64_t shortest_ns; /* of a heap */
    bool is_heap;        /* more were offered than it keeps */
    bool failed;         /* memory ran out */
} medea_longest;

/** For medea_longest_offer. */
void medea_longest_consider(medea_longest *longest, medea_interval interval);

static inline void medea_longest_offer(medea_longest *longest, medea_interval interval)
{
    if (interval.span.end_ns - interval.span.start_ns >= longest->shortest_ns || !longest->is_heap)
        medea_longest_consider(longest, interval);
}

/** Moves the items of `more` into `longest`, and orders all by time. No more can be offered. */
void medea_longest_finish(medea_longest *longest, medea_longest *more);

#endif
