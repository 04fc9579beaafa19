/* The clues of a process's threads in one order of time. They share a clock. */
#ifndef MEDEA_TRACE_MATCH_TIMELINE_H
#define MEDEA_TRACE_MATCH_TIMELINE_H
#include "trace/match/matcher.h"

typedef struct {
    const medea_clue *clue;
    uint32_t location, thread; /* the thread is the location's place in its process */
    bool is_effect;
} medea_timed_clue;

/** Returns an array to free, or NULL if there are none or `blocks->failed` is set. Within one
 * instant, clues that `is_cause` accepts come first, as far as each thread's own order allows. */
medea_timed_clue *medea_clues_merge(medea_blocks *blocks, const medea_clues *by_location,
                                    uint32_t process, bool (*is_cause)(const medea_event *),
                                    size_t *count);

#endif
