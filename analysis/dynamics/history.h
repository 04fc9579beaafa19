/* A run's history: a value per iteration for each call path, location and metric. */
#ifndef MEDEA_ANALYSIS_DYNAMICS_HISTORY_H
#define MEDEA_ANALYSIS_DYNAMICS_HISTORY_H
#include "base/result.h"
#include "base/sink.h"
#include "store/stored_run.h"
#include "trace/regions/regions.h"

#define MEDEA_MOST_HISTORY_VALUES ((size_t)1 << 27)

typedef struct {
    uint32_t location;
    uint32_t callpath; /* MEDEA_NONE outside every region, and for a level */
    uint32_t metric;   /* of the history */
    double *values;    /* exclusive. A level has its peak, or NaN */
} medea_history_series;

/** Starts with `run`, then medea_history_start. */
typedef struct {
    const medea_run *run;
    size_t count;       /* of iterations */
    int64_t *numbers;   /* what the program calls each */
    const char *origin; /* how they were found, as a phrase: "marked as step" */
    double run_seconds; /* of the whole run; 0 if unknown */

    medea_regions activities;
    const char **paths; /* by call path, as text */
    uint32_t *alike; /* by call path: the first that reads the same, which stands for all; for one
                        that is folded, its caller's, which may be MEDEA_NONE */
    bool *is_folded; /* by region: it has no series, and counts as its caller's own */
    medea_metric *metrics; /* the run's, then the wait states */
    size_t metric_count, metric_capacity;
    uint32_t time; /* the metric; MEDEA_NONE if the run has none */

    medea_history_series *series;
    size_t series_count, series_capacity;
    medea_map index;
    bool is_too_large;
    medea_pool pool;
} medea_history;

typedef struct {
    const char *rules;     /* a file of activity rules, or NULL */
    const char *iteration; /* the region whose visits are a trace's iterations, or NULL */
} medea_history_options;

/**
 * The history of a trace or a dynamic profile. Its count is 0 if the run shows no iterations.
 * `result` gets warnings, and may be NULL. Release `*out` whatever the outcome.
 *
 * @retval MEDEA_ERR_DATA it would hold more than MEDEA_MOST_HISTORY_VALUES
 */
MEDEA_MUST_USE medea_status medea_history_load(const medea_stored_run *stored,
                                               const medea_history_options *options,
                                               medea_result *result, medea_history *out,
                                               medea_error *err);
void medea_history_release(medea_history *history);

/** Why a run of that kind has no history, as a sentence without its full stop. */
const char *medea_history_absence(const medea_stored_run *stored);

/* For those who fill one. */

MEDEA_MUST_USE medea_status medea_history_start(medea_history *history, const char *rules,
                                                medea_error *err);

/** Folds the regions that few iterations visit, but for the heaviest. Else a new name in each
 * iteration would take quadratic memory. After the count is set, and before any series is added. */
MEDEA_MUST_USE medea_status medea_history_fold(medea_history *history, medea_store *store,
                                               medea_error *err);

/** Sets the count, and numbers the iterations from 0. Before any series is added. */
void medea_history_resize(medea_history *history, size_t count);

/** The values of a series, which is added if new. NULL if there is no room. */
double *medea_history_values(medea_history *history, uint32_t location, uint32_t callpath,
                             uint32_t metric);

/** Adds a cell's exclusive value to iteration `index`, as its metric accumulates. */
void medea_history_add(medea_history *history, const medea_profile_cell *cell, size_t index);

/** Puts the series in the order of their locations, whichever thread added its own first. */
void medea_history_order(medea_history *history);

/** Says whether everything that was added found room. */
MEDEA_MUST_USE medea_status medea_history_check(const medea_history *history, medea_error *err);

MEDEA_MUST_USE medea_status medea_history_of_trace(medea_history *history,
                                                   const medea_stored_run *stored,
                                                   const medea_history_options *options,
                                                   medea_result *result, medea_error *err);
MEDEA_MUST_USE medea_status medea_history_of_profile(medea_history *history, medea_store *store,
                                                     medea_result *result, medea_error *err);

/* What all locations do together. Each fills values[0..count). */

/** The time of an iteration: the mean over the processes. */
void medea_history_durations(medea_history *history, double *values);

/** How much longer the busiest location works than the mean one. False if only one works. */
bool medea_history_imbalance(medea_history *history, double *values);

/** Whether a call path's own time goes to communication or synchronization. */
bool medea_history_waits_in(const medea_history *history, uint32_t callpath);

/** The name of a call path's region; MEDEA_OUTSIDE for MEDEA_NONE. */
const char *medea_history_region(const medea_history *history, uint32_t callpath);

medea_unit medea_history_unit(const medea_history *history, uint32_t metric);

#endif
