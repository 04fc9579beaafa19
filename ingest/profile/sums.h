/* What the profile formats share: cells that add up as they arrive, in any order. */
#ifndef MEDEA_INGEST_PROFILE_SUMS_H
#define MEDEA_INGEST_PROFILE_SUMS_H
#include "base/sink.h"
#include "ingest/field.h"

/** Starts as {0}. Memory grows with the distinct cells, not with the additions. */
typedef struct {
    medea_profile_cell *cells;
    size_t count, capacity;
    medea_map trees;  /* (location, metric) to a dense number */
    medea_map places; /* (that number, call path) to the cell */
    bool failed;
} medea_sums;

/** Adds to a cell of the whole run. One of the two values may be NaN, but then always. An index of
 * MEDEA_NONE, left by an earlier lack of memory, counts as a failure. */
void medea_sums_add(medea_sums *sums, uint32_t location, uint32_t callpath, uint32_t metric,
                    double inclusive, double exclusive);

/** Gives the cells to the sink, and ends the run. */
MEDEA_MUST_USE medea_status medea_sums_end_run(const medea_sums *sums, medea_sink *sink,
                                               medea_error *err);
void medea_sums_release(medea_sums *sums);

/** The region called `name`, added if it is new. MEDEA_NONE without memory. */
uint32_t medea_profile_region(medea_run *run, medea_field name);

/** The call path on which `parent` calls `region`, added if it is new. */
static inline uint32_t medea_profile_call(medea_run *run, uint32_t parent, uint32_t region)
{
    return medea_run_add_callpath(run, (medea_callpath){parent, region, 0});
}

/** Adds the only location of a profile that does not tell its threads apart. */
uint32_t medea_profile_whole_program(medea_run *run);

#endif
