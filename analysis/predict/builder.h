/* What the parts of building an application model share. A series is an array by run. Nothing fails
 * one by one: the model's pool is checked at the end. */
#ifndef MEDEA_ANALYSIS_PREDICT_BUILDER_H
#define MEDEA_ANALYSIS_PREDICT_BUILDER_H
#include "analysis/predict/application.h"
#include "analysis/predict/observed.h"

enum { MEDEA_MOST_COUNTS = 2000, MEDEA_MOST_SUBTASKS = 100, MEDEA_MOST_STEPS = 200 };

#define MEDEA_QUICKEST_SHARE (1.0 / 3) /* of the repetitions, which count as undisturbed */

/** How a count was measured. */
typedef struct {
    const double *means, *peaks; /* series */
    bool are_times;
    double doubt; /* the relative width of its interval, well beyond the runs */
} medea_count_source;

typedef struct {
    const medea_space *space;
    const medea_observed *observed;
    medea_application *model;
    /* By run: it gives counts; they go with its times; its whole time is one that users will see.
     */
    bool *counted, *costed, *timed;
    bool *all_costed, *all_timed;               /* the same with the slower repetitions */
    bool has_counts;                            /* the counted runs have more than calls */
    const bool *included;                       /* by run: it is not held out */
    double (*points)[MEDEA_SCALING_PARAMETERS]; /* by run */
    double far[MEDEA_SCALING_PARAMETERS];
    medea_count_source *sources; /* by count */
    medea_map known;             /* (node, what was seen) to count */
    medea_pool *pool;            /* the model's */
} medea_builder;

enum { MEDEA_FEWEST_POINTS = 3 };

/** The configurations that have a `chosen` run. */
size_t medea_builder_count_points(const medea_builder *self, const bool *chosen);

/* Set `counted`, `costed` and `timed`; narrow the last two; and say what that left out. */
void medea_builder_choose_runs(medea_builder *self);
void medea_builder_drop_disturbed(medea_builder *self);
void medea_builder_tell_choice(const medea_builder *self, medea_result *result);

/** An array of zeros by run, or by configuration; NULL if memory runs out. */
double *medea_builder_series(const medea_builder *self);

/** A node's means or peaks. NULL if memory runs out. */
double *medea_builder_readings(const medea_builder *self, uint32_t node, medea_seen seen,
                               bool peaks);

/** Whether a counted run saw any of that. */
bool medea_builder_has(const medea_builder *self, uint32_t node, medea_seen seen);

/** The median of a configuration's `chosen` runs; NaN if it has none. */
double medea_builder_median(const medea_builder *self, const double *series, const bool *chosen,
                            size_t side);

/** The largest value of the `chosen` runs; NaN if one of them is. */
double medea_builder_largest(const medea_builder *self, const double *series, const bool *chosen);

/** The model of the `chosen` runs' values that are not NaN, or of all such; their mean if they are
 * too few. */
void medea_builder_fit(const medea_builder *self, const double *series, const bool *chosen,
                       medea_scaling_model *out);

/** The same with the unlikely formulas too, of values that have at least this relative noise. */
void medea_builder_search(const medea_builder *self, const double *series, const bool *chosen,
                          double noise, medea_scaling_model *out);

/** The model of an undisturbed run's time. Unless `cache` is NULL, part of the growth may go to it.
 */
void medea_builder_fit_times(const medea_builder *self, const double *series, const bool *chosen,
                             medea_scaling_model *out, medea_cache_cost *cache);

/** The count of a node's visits, trips, hits or messages, which is added with those that enclose
 * it if it is new. MEDEA_NONE if there is no room. */
uint32_t medea_builder_count(medea_builder *self, uint32_t node, medea_seen seen);

/** Adds a count that goes with the first of the `bases`, unless another of them, or none, gives a
 * far surer formula. MEDEA_NONE if there is no room. */
uint32_t medea_builder_add_count(medea_builder *self, const char *name, medea_count_source source,
                                 const bool *chosen, const uint32_t *bases, size_t base_count);

void medea_builder_add_subtasks(medea_builder *builder);

/** Sets the costs to those of the timed runs, and then adds the steps, the waiting and the start.
 */
void medea_builder_add_template(medea_builder *self);

/* The size of the data, before the subtasks; and the passes over it, after the template. */
void medea_builder_add_memory(medea_builder *self);
void medea_builder_add_passes(medea_builder *self);

#endif
