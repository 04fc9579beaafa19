/* Where the ranks and threads of a trace wait, for how long, and what to do about it. */
#ifndef MEDEA_ANALYSIS_WAITS_WAITS_H
#define MEDEA_ANALYSIS_WAITS_WAITS_H
#include "base/result.h"
#include "trace/inquiry.h"

/**
 * Adds the summary values messages and bytes, and the tables `patterns`, `ranking`, `callpaths`,
 * `locations` and `worst`, with findings and figures. Saves the totals below. The run is a trace.
 */
MEDEA_MUST_USE medea_status medea_waits(medea_inquiry *inquiry, medea_result *result,
                                        medea_error *err);

/** Sums over rows with additive = 1 count no time twice: the others are refinements and users' own
 * patterns. `loss` is "waiting", "overhead" or "idling". */
typedef struct {
    /* In SQL `wait_patterns`, a row per pattern: pattern, parent, loss, additive, seconds, share,
     * instances, known ("all", "part": a lower bound, or "nothing": the numbers are null). */
    medea_table *patterns;

    /* In SQL `waits`, a row per pattern, call path and location where time was lost: pattern, loss,
     * additive, location, callpath_id, callpath, region, seconds, instances. */
    medea_table *cells;
} medea_wait_totals;

/** Loads a trace's saved totals, without reading events, or else computes and saves them.
 * Release `*out` whatever the outcome. */
MEDEA_MUST_USE medea_status medea_wait_totals_load(medea_store *store, const medea_run *run,
                                                   medea_wait_totals *out, medea_error *err);
void medea_wait_totals_release(medea_wait_totals *totals);

#endif
