/* Runs lined up for comparison. It reads their profiles and saved results, and the events only of
 * a trace whose waits or efficiency have not been saved yet. */
#ifndef MEDEA_ANALYSIS_COMPARE_LINEUP_H
#define MEDEA_ANALYSIS_COMPARE_LINEUP_H
#include "analysis/compare/breakdown.h"
#include "analysis/profile/sums.h"
#include "base/result.h"
#include "store/stored_run.h"

#define MEDEA_IDLE "(idle)"

/* Times are means over all of a run's locations that are not missing, so that the parts of
 * REGIONS, of CALLPATHS and of ACTIVITIES each add up to the run's time. */
typedef enum {
    MEDEA_LINEUP_TOTAL, /* one part: the run's time */
    MEDEA_LINEUP_REGIONS,
    MEDEA_LINEUP_INCLUSIVE, /* with the parts of REGIONS */
    MEDEA_LINEUP_VISITS,    /* the same */
    MEDEA_LINEUP_CALLPATHS,
    MEDEA_LINEUP_ACTIVITIES,  /* part i is the medea_activity i, and the next MEDEA_IDLE */
    MEDEA_LINEUP_COMPUTATION, /* by location, and no mean: of each process's first thread, or of
                                 each thread of a lone process */
    MEDEA_LINEUP_WAITS,       /* by pattern, without its refinements' own rows */
    MEDEA_LINEUP_FACTORS,     /* by medea_lineup_factor */
    MEDEA_LINEUP_LOSSES,      /* the run's time by what POP's factors make of it */
    MEDEA_LINEUP_DEVICES,     /* a mean over the GPUs, by what they did */
    MEDEA_LINEUP_KERNELS,     /* the same, by readable name */
    MEDEA_LINEUP_COUNT
} medea_lineup_view;

typedef enum {
    MEDEA_FACTOR_PARALLEL,
    MEDEA_FACTOR_LOAD_BALANCE,
    MEDEA_FACTOR_COMMUNICATION,
    MEDEA_FACTOR_SERIALISATION,
    MEDEA_FACTOR_TRANSFER,
    /* No factors, but seconds. */
    MEDEA_FACTOR_USEFUL, /* the mean over the threads */
    MEDEA_FACTOR_WINDOW  /* the span that the factors are of */
} medea_lineup_factor;

typedef struct {
    /* Given, and borrowed. The first side is the baseline. */
    const medea_stored_run *runs;
    const medea_side *sides;
    size_t run_count, side_count;
    const char *rules; /* a file of activity rules, or NULL */
    bool takes_counts; /* profiles without time may be lined up by what they count */

    /* NULL for time. Else the metric that stands for it, such as samples, summed over locations.
     * Only the views up to ACTIVITIES are then filled. */
    const char *counted;
    medea_breakdown views[MEDEA_LINEUP_COUNT];
    medea_pool pool;
} medea_lineup;

/**
 * Fills the views. Release the lineup even after a failure.
 *
 * @retval MEDEA_ERR_DATA a run has no profile or measures no time, or shares no region with the
 * first
 */
MEDEA_MUST_USE medea_status medea_lineup_load(medea_lineup *lineup, medea_result *result,
                                              medea_error *err);
void medea_lineup_release(medea_lineup *lineup);

/** Fills WAITS, FACTORS and LOSSES once the other views are filled. */
MEDEA_MUST_USE medea_status medea_lineup_add_saved(medea_lineup *lineup, medea_result *result,
                                                   medea_error *err);

/** Fills DEVICES and KERNELS if all runs are traces with streams. */
MEDEA_MUST_USE medea_status medea_lineup_add_devices(medea_lineup *lineup, medea_error *err);

static inline medea_unit medea_lineup_unit(const medea_lineup *lineup)
{
    return lineup->counted ? MEDEA_UNIT_NONE : MEDEA_UNIT_SECONDS;
}

/** The column of the amounts, as medea_table_create takes it. */
static inline const char *medea_lineup_column(const medea_lineup *lineup)
{
    return lineup->counted ? "count:real" : "seconds:seconds";
}

/** "1.2 s" or "340 samples". */
const char *medea_lineup_show(const medea_lineup *lineup, double amount, medea_pool *pool);

static inline medea_repeated medea_lineup_at(const medea_lineup *lineup, medea_lineup_view view,
                                             size_t side, uint32_t part)
{
    return medea_breakdown_of_side(&lineup->views[view], &lineup->sides[side], part);
}

static inline medea_repeated medea_lineup_total(const medea_lineup *lineup, size_t side)
{
    return medea_lineup_at(lineup, MEDEA_LINEUP_TOTAL, side, 0);
}

#endif
