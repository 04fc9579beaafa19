/* The instances of the patterns, summed and ranked: what the tables, findings and figures share. */
#ifndef MEDEA_ANALYSIS_WAITS_RANKING_H
#define MEDEA_ANALYSIS_WAITS_RANKING_H
#include "base/result.h"
#include "trace/account/account.h"
#include "trace/patterns/engine.h"

typedef enum { MEDEA_KNOWN_ALL, MEDEA_KNOWN_PART, MEDEA_KNOWN_NOTHING } medea_known;

typedef struct {
    double seconds; /* NaN if nothing is known */
    uint64_t instances;
    medea_known known;
    uint32_t depth; /* of refinement */
} medea_pattern_sum;

/** One pattern in one call path, over all locations. */
typedef struct {
    uint32_t pattern, callpath;
    int64_t severity_ns, most_ns;
    uint64_t instances;
    uint32_t location_count, most_location; /* which has most_ns of it */
} medea_hot_spot;

typedef struct {
    const medea_run *run;
    const medea_blocks *blocks;
    const medea_catalogue *catalogue;
    const medea_found_waits *found;
    const medea_account *account;

    medea_pattern_sum *sums; /* by pattern */
    uint32_t *order;         /* the patterns, costliest first, each followed by its refinements */
    medea_hot_spot *spots;   /* costliest first */
    size_t spot_count;
    double lost_seconds[MEDEA_LOSS_IDLING + 1];
    bool partial[MEDEA_LOSS_IDLING + 1]; /* more may have been lost than is known */
    double thread_seconds;               /* all of the account */
    const char **callpath_texts;
    uint32_t *shared_paths;
    medea_pool pool;
} medea_ranking;

/** Fills in the rest from the first five members. False without memory; release it either way. */
bool medea_ranking_make(medea_ranking *self);
void medea_ranking_release(medea_ranking *self);

/** The master's call path for the same code as a worker's, which starts at the parallel region;
 * any other path itself. Hot spots have these. */
static inline uint32_t medea_ranking_shared_path(const medea_ranking *self, uint32_t callpath)
{
    return callpath == MEDEA_NONE ? callpath : self->shared_paths[callpath];
}

/** A call path's text; MEDEA_NONE has one too. */
const char *medea_ranking_callpath(const medea_ranking *self, uint32_t callpath);

/** "solve.c:41" for the call, else "in solve, solve.c:12" for its nearest known caller, or NULL. */
const char *medea_ranking_source(medea_ranking *self, uint32_t callpath);

/** The tables of medea_wait_totals. NULL or failed without memory. */
medea_table *medea_ranking_patterns(const medea_ranking *self);
medea_table *medea_ranking_cells(const medea_ranking *self);

/** With `has_unknown`, much time may hide more waiting. */
void medea_ranking_add_headline(const medea_ranking *self, bool has_unknown, medea_result *result);
void medea_ranking_add_findings(medea_ranking *self, medea_result *result);
void medea_ranking_add_tables(medea_ranking *self, medea_result *result);
void medea_ranking_add_figures(medea_ranking *self, medea_result *result);

#endif
