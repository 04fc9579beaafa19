/* Patterns: the built-in ones and a user's, read from files of one format (docs/patterns.md). */
#ifndef MEDEA_TRACE_PATTERNS_CATALOGUE_H
#define MEDEA_TRACE_PATTERNS_CATALOGUE_H
#include "base/fail.h"
#include "base/map.h"

typedef enum {
    MEDEA_LOSS_WAITING,  /* for a partner that is late */
    MEDEA_LOSS_OVERHEAD, /* in the MPI library or the OpenMP runtime */
    MEDEA_LOSS_IDLING    /* of threads without work; summed by call path, not an interval */
} medea_loss;

typedef struct {
    const char *name, *title, *group, *description, *advice;
    const char *query;
    const char *file, *text; /* where it is from, and all of it */
    size_t query_line;
    uint32_t parent; /* the pattern that it refines, or MEDEA_NONE */
    uint32_t unless; /* a pattern whose calls it leaves alone, or MEDEA_NONE */
    uint32_t needs;  /* a medea_evidence, or MEDEA_NONE */
    medea_loss loss;
    bool built_in;
} medea_pattern;

/** A pattern comes after those that it names, and the built-in ones come first. */
typedef struct {
    medea_pattern *patterns;
    size_t count;
    medea_pool pool;
} medea_catalogue;

/**
 * Reads the built-in patterns, and one from each of `files` (of a folder, every *.pattern).
 * Release `*out` whatever the outcome.
 *
 * @retval MEDEA_ERR_DATA a mistake, with its file, line and cause
 */
MEDEA_MUST_USE medea_status medea_catalogue_load(const char *const *files, size_t file_count,
                                                 medea_catalogue *out, medea_error *err);
void medea_catalogue_release(medea_catalogue *catalogue);

/** The index of the pattern called `name`, or MEDEA_NONE. */
uint32_t medea_catalogue_find(const medea_catalogue *catalogue, const char *name);

/** A pattern's name for a list, with a dot before it for each pattern that it refines. */
const char *medea_pattern_label(const medea_catalogue *catalogue, uint32_t index, medea_pool *pool);

/** "waiting", "overhead" or "idling". */
const char *medea_loss_word(medea_loss loss);

/** Whether its time counts towards a run's total: no other such pattern finds the same time. */
static inline bool medea_pattern_adds_up(const medea_pattern *pattern)
{
    return pattern->built_in && pattern->parent == MEDEA_NONE;
}

#endif
