/* What a model consists of. docs/models.md describes the same parts in the file. */
#ifndef MEDEA_ANALYSIS_MODEL_PARTS_PARTS_H
#define MEDEA_ANALYSIS_MODEL_PARTS_PARTS_H
#include "base/result.h"
#include "base/run.h"
#include "base/week.h"
#include "stats/fit/marginal.h"
#include <gsl/gsl_rng.h>

#define MEDEA_MODEL_FORMAT "medea-workload-model"
#define MEDEA_NO_COLUMN SIZE_MAX

enum { MEDEA_MOST_MODEL_CLUSTERS = 100, MEDEA_MOST_MODEL_COLUMNS = 100 };
enum { MEDEA_MODEL_VERSION = 2, MEDEA_MOST_FACTORS = 2, MEDEA_DAY_HOURS = 24, MEDEA_WEEK_DAYS = 7 };

extern const char *const medea_day_names[MEDEA_WEEK_DAYS];

typedef struct {
    const char *name;
    medea_unit unit;
    double step; /* every value is a multiple of it; or 0 */
    /* The marginals are of its ratio to the product of these earlier columns. */
    size_t factors[MEDEA_MOST_FACTORS], factor_count;
    double ks; /* between the source and rows drawn from the model */
} medea_model_column;

typedef struct {
    double weight;
    medea_marginal *marginals;     /* one for each column */
    double *correlations, *factor; /* of the copula's scores; see medea_copula_factor */
} medea_model_cluster;

/** A renewal process on a clock that runs faster in the busy hours of the week. */
typedef struct {
    double per_hour;
    double start;                         /* time 0, in seconds since Monday 00:00 */
    double cycle[MEDEA_WEEK_HOURS];       /* the clock's speed in each hour */
    medea_marginal gaps;                  /* between arrivals, on that clock */
    double unix_start;                    /* time 0 as a date, or NaN */
    const char *time_zone;                /* or NULL */
    double elapsed[MEDEA_WEEK_HOURS + 1]; /* on that clock at each hour, with a mean speed of 1 */
} medea_arrivals;

typedef struct medea_job_habits medea_job_habits;

typedef struct {
    const char *source;
    size_t rows; /* that it was made from */
    medea_model_column *columns;
    size_t column_count;
    medea_model_cluster *clusters;
    size_t cluster_count;
    medea_arrivals *arrivals; /* or NULL */
    medea_job_habits *habits; /* or NULL; only with arrivals */
    double processors;        /* of the machine, or NaN */
    double correlation_error; /* the largest in a rank correlation; NaN with one column */
    medea_pool pool;
} medea_model;

/** A model with room for its columns and clusters. NULL if memory runs out. */
medea_model *medea_model_create(size_t column_count, size_t cluster_count);
void medea_model_destroy(medea_model *model);

/** The index of the column called `name`, or MEDEA_NO_COLUMN. */
size_t medea_model_find(const medea_model *model, const char *name);

/** Whether it has the columns run_time and processors. With arrivals, it then gets habits. */
bool medea_model_is_of_jobs(const medea_model *model);

/** The nearest multiple of `step`, or `value` itself for a step of 0. */
double medea_round_to(double value, double step);

/**
 * Describes the sorted `times`, in seconds since the start of `run` (which may be NULL), and
 * overwrites them. Leaves the model without arrivals, and warns, if they are too few.
 */
MEDEA_MUST_USE medea_status medea_arrivals_fit(medea_model *model, const medea_run *run,
                                               double *times, size_t count, medea_result *result,
                                               medea_error *err);

/** Must follow a change of the cycle, in which some hour must be above 0. */
void medea_arrivals_prepare(medea_arrivals *arrivals);

/** From seconds since time 0 to the process's clock, and back. */
double medea_arrivals_clock(const medea_arrivals *arrivals, double time);
double medea_arrivals_time(const medea_arrivals *arrivals, double clock);

/** In a model with habits, times are those of a wall clock, so that daylight saving time does not
 * blur the day. A `sign` of 1 turns a log's times into those, and -1 back. Not for several threads.
 */
void medea_arrivals_shift(const medea_arrivals *arrivals, int sign, double *times, size_t count);

/** The hour of the day, from 0, at so many seconds since time 0. */
size_t medea_arrivals_hour(const medea_arrivals *arrivals, double time);

/** How long so many arrivals take at the mean rate. */
double medea_arrivals_span(const medea_arrivals *arrivals, size_t count);

/** A block of a workload. It is a stratified sample, so even a small one is typical. */
typedef struct {
    uint64_t seed;
    size_t number, count;
    double *const *columns; /* room for `count` values of each */
    double *gaps;           /* room for the gap before each row, or NULL */
    size_t *starts; /* in a model with habits, rows come by cluster: room for where each begins, and
                       the last ends */
} medea_model_block;

MEDEA_MUST_USE medea_status medea_model_draw(const medea_model *model,
                                             const medea_model_block *block, medea_error *err);

#endif
