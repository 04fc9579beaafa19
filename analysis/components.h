/* Components: the rows of a run's workload, at a granularity, with their parameters. */
#ifndef MEDEA_ANALYSIS_COMPONENTS_H
#define MEDEA_ANALYSIS_COMPONENTS_H
#include "analysis/activity.h"
#include "store/store.h"

#define MEDEA_GRANULARITIES "run|location|region|callpath|region-location|visit|burst|message|job|interval"

typedef struct {
    const char *name;
    const char *noun;  /* for one component */
    const char *kinds; /* of the runs that have them, between blanks */
    medea_status (*open)(medea_store *store, const medea_run *run,
                         const medea_activities *activities, medea_rows **out, medea_error *err);
} medea_granularity;

/** The granularity called `name`, or NULL. */
const medea_granularity *medea_granularity_find(const char *name);

/** The one that suits a run of that kind when the user names none; NULL for a plain table. */
const medea_granularity *medea_granularity_default(const char *kind);

/**
 * Opens the components of `run`, whose kind is `kind`. The rows borrow `store` and `run`.
 * `rules` is a file of the user's activity rules, or NULL.
 *
 * @retval MEDEA_ERR_DATA such a run does not have that granularity
 */
MEDEA_MUST_USE medea_status medea_components_open(medea_store *store, const medea_run *run,
                                                  const char *kind,
                                                  const medea_granularity *granularity,
                                                  const char *rules, medea_rows **out,
                                                  medea_error *err);

#endif
