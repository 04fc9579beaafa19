/* One metric of a run's profile, summed by region and by call path. No event is read. */
#ifndef MEDEA_ANALYSIS_PROFILE_SUMS_H
#define MEDEA_ANALYSIS_PROFILE_SUMS_H
#include "store/store.h"

/** NaN is unknown. A level has its peak in place of a sum, and a minimum its least value. */
typedef struct {
    double visits, inclusive, exclusive;
} medea_amounts;

/** A region or a call path, over the locations where it occurs. */
typedef struct {
    medea_amounts sum; /* a region that calls itself counts once in `inclusive` */
    uint32_t location_count;
    uint32_t visitor_count; /* of those, the ones that run it, and not only its callees */
    uint32_t busiest;       /* the location with the largest exclusive value, */
    double most;            /* and that value */
} medea_profile_entry;

typedef struct {
    medea_profile_entry *regions, *callpaths; /* by id */
    double total;                             /* of all exclusive values */
    uint32_t *preorder; /* the call paths, each before its callees, the heaviest of those first */
    medea_pool pool;
} medea_profile_sums;

/** Hears of each region of each location, in order of locations. */
typedef struct {
    void (*hear)(void *context, uint32_t location, uint32_t region, medea_amounts amounts);
    void *context;
} medea_profile_listener;

static inline bool medea_metric_adds_up(const medea_metric *metric)
{
    return metric->kind == MEDEA_METRIC_TOTAL || metric->kind == MEDEA_METRIC_INCREMENT;
}

static inline bool medea_is_counted(const medea_location *location)
{
    return location->kind != MEDEA_LOCATION_SENSOR && location->state != MEDEA_LOCATION_MISSING;
}

/** How many locations the means of a run are over. */
static inline size_t medea_counted_locations(const medea_run *run)
{
    size_t count = 0;
    for (size_t i = 0; i < run->location_count; i++)
        count += medea_is_counted(&run->locations[i]);
    return count;
}

/** `listener` or `out` may be NULL. Takes linear time, and memory for one location's cells. */
MEDEA_MUST_USE medea_status medea_profile_sum(medea_store *store, const medea_run *run,
                                              uint32_t metric,
                                              const medea_profile_listener *listener,
                                              medea_profile_sums *out, medea_error *err);
void medea_profile_sums_release(medea_profile_sums *sums);

#endif
