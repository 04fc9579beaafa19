/* One quantity of several runs, divided among named parts that are aligned across the runs. */
#ifndef MEDEA_ANALYSIS_COMPARE_BREAKDOWN_H
#define MEDEA_ANALYSIS_COMPARE_BREAKDOWN_H
#include "base/map.h"
#include "stats/repetitions.h"

/** Runs that repeat one configuration: `count` in a row, from the run numbered `first`. */
typedef struct {
    const char *name;
    size_t first, count;
} medea_side;

/** Starts as {0}. After memory runs out, `failed` is set and additions are ignored. */
typedef struct {
    medea_names parts;
    struct medea_breakdown_run *runs;
    size_t run_count, run_capacity;
    bool failed;
} medea_breakdown;

/** The number of the part called `name`, which is added if new; MEDEA_NONE without memory. */
uint32_t medea_breakdown_part(medea_breakdown *breakdown, const char *name);

/** Adds `value` to a part of a run. NaN makes the part unknown for that run. */
void medea_breakdown_add(medea_breakdown *breakdown, size_t run, uint32_t part, double value);

/** NaN if the run lacks the part, or it is unknown. */
double medea_breakdown_value(const medea_breakdown *breakdown, size_t run, uint32_t part);

bool medea_breakdown_is_unknown(const medea_breakdown *breakdown, const medea_side *side,
                                uint32_t part);

/** A part over a side's runs. Those that lack it count as 0; if all do, or it is unknown in any,
 * there is no value. */
medea_repeated medea_breakdown_of_side(const medea_breakdown *breakdown, const medea_side *side,
                                       uint32_t part);

void medea_breakdown_release(medea_breakdown *breakdown);

#endif
