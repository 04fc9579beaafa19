/* Components: the rows of a run's workload, at a granularity, with their parameters. */
#ifndef MEDEA_ANALYSIS_COMPONENTS_COMPONENTS_H
#define MEDEA_ANALYSIS_COMPONENTS_COMPONENTS_H
#include "store/stored_run.h"
#include "trace/regions/regions.h"

#define MEDEA_GRANULARITIES                                                                        \
    "run|location|region|callpath|region-location|routine|routine-location|visit|burst|message|"   \
    "kernel|job|interval|iteration|series"

typedef struct medea_granularity medea_granularity;

/** What a granularity makes its rows from. */
typedef struct {
    medea_store *store;
    const medea_run *run;
    const medea_granularity *granularity;
    medea_regions *activities; /* a stream takes them over, and leaves {0} */
    const medea_map *forks;    /* as in medea_pieces, if they are at hand */
} medea_component_source;

enum { MEDEA_BY_LOCATION = 1, MEDEA_BY_REGION = 2, MEDEA_BY_CALLPATH = 4, MEDEA_BY_ROUTINE = 8 };

struct medea_granularity {
    const char *name;
    const char *noun;  /* for one component */
    const char *kinds; /* of the runs that have them */
    medea_status (*open)(const medea_component_source *source, medea_rows **out, medea_error *err);
    unsigned by; /* what tells apart the components that are sums of the profile */
};

/** A run's kind in a sentence: "a job log". */
const char *medea_kind_phrase(const char *kind);

/** The granularity called `name`, or NULL. */
const medea_granularity *medea_granularity_find(const char *name);

/** The one that suits a run of that kind when the user names none; NULL for a plain table. */
const medea_granularity *medea_granularity_default(const char *kind);

/**
 * Opens the components of `run`. The rows borrow its store and its definitions.
 * `rules` is a file of the user's activity rules, or NULL.
 *
 * @retval MEDEA_ERR_DATA such a run does not have that granularity
 */
MEDEA_MUST_USE medea_status medea_components_open(const medea_stored_run *run,
                                                  const medea_granularity *granularity,
                                                  const char *rules, medea_rows **out,
                                                  medea_error *err);

/** The same as a table, the caller's, for the granularity called `by`. */
MEDEA_MUST_USE medea_status medea_components_load(const medea_stored_run *run, const char *by,
                                                  const char *rules, medea_table **out,
                                                  medea_error *err);

#endif
