/* Finding every instance of a catalogue's patterns in a trace's edges and building blocks. */
#ifndef MEDEA_TRACE_PATTERNS_ENGINE_H
#define MEDEA_TRACE_PATTERNS_ENGINE_H
#include "trace/match/blocks.h"
#include "trace/patterns/catalogue.h"
#include "trace/patterns/matches.h"

enum { MEDEA_WORST_WAITS = 10 };

/** One instance of a pattern. It lies within one call. */
typedef struct {
    int64_t start_ns, end_ns;
    int64_t cause_ns;        /* when the partner did what was awaited, or MEDEA_NEVER */
    uint32_t cause_location; /* MEDEA_NONE if the time is no partner's fault */
    uint32_t location;
    uint32_t callpath; /* MEDEA_NONE outside every visit */
    uint16_t pattern;  /* in the catalogue, whose `loss` tells waiting from overhead */
    bool is_scattered; /* it lies between other work in its call, and only its end is exact */
} medea_wait;

typedef struct {
    uint32_t pattern, callpath;
    int64_t severity_ns;
    uint64_t instances;
} medea_wait_total;

typedef struct {
    /* By pattern, within the window. A pattern's totals include those of its refinements. */
    medea_wait_total *totals;
    size_t total_count;

    /* In order of their start, over the whole run: the instances of the built-in patterns that
     * refine no other, but for idling. Waits of one call do not overlap. */
    medea_wait *waits;
    size_t wait_count;
} medea_location_waits;

typedef struct {
    medea_location_waits *locations;
    size_t location_count;
    medea_wait worst[MEDEA_WORST_WAITS]; /* longest first; no built-in refinement or idling */
    size_t worst_count;

    /* By a worker's call path of a parallel region: the one by which masters reach that region;
     * itself if they have several. Else MEDEA_NONE. */
    uint32_t *master_paths;

    medea_matches **own; /* of each user's pattern, by location, until the search; else NULL */
    size_t pattern_count;
} medea_found_waits;

/**
 * Starts `*out`, and runs the user's own patterns. Release `*out` whatever the outcome.
 *
 * @retval MEDEA_ERR_DATA a user's pattern is wrong; the message names its file
 */
MEDEA_MUST_USE medea_status medea_patterns_begin(medea_store *store, const medea_blocks *blocks,
                                                 const medea_catalogue *catalogue,
                                                 medea_found_waits *out, medea_error *err);

/** Then runs the built-in ones, dividing the locations among threads, and sums all. */
MEDEA_MUST_USE medea_status medea_patterns_search(medea_store *store, const medea_blocks *blocks,
                                                  const medea_catalogue *catalogue,
                                                  medea_found_waits *found, medea_error *err);
void medea_found_waits_release(medea_found_waits *found);

/** Puts `wait` among the `*count` longest, if it is one of them. */
void medea_rank_wait(medea_wait *worst, size_t *count, const medea_wait *wait);

static inline void medea_note_master_path(medea_found_waits *found, uint32_t own, uint32_t masters)
{
    uint32_t *known = &found->master_paths[own];
    *known = *known == MEDEA_NONE || *known == masters ? masters : own;
}

#endif
