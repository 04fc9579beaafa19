/* Drawing a job log: first the jobs, then their order and times, then their users. A batch has at
 * most as many jobs as the source; a longer log is several batches. */
#ifndef MEDEA_ANALYSIS_MODEL_JOBS_BATCH_H
#define MEDEA_ANALYSIS_MODEL_JOBS_BATCH_H
#include "analysis/model/parts/habits.h"

/** Starts with its first four members, and 0 for the rest. Release its pool after any outcome. */
typedef struct {
    const medea_model *model;
    uint64_t seed;
    size_t number, count;

    /* The jobs. `alike` lists them by cluster, like ones together. */
    double *columns[MEDEA_MOST_MODEL_COLUMNS];
    size_t starts[MEDEA_MOST_MODEL_CLUSTERS + 1];
    uint32_t *alike;

    /* By place in the log. */
    uint32_t *rows;
    double *times;
    bool *starts_run;
    uint32_t *users; /* from 0 */

    /* The model's periods that it covers, and the place at which each begins. */
    medea_model_period *periods;
    size_t period_count;
    double earlier_users; /* who began before those periods */
    size_t *period_starts;
    medea_pool pool;
} medea_job_batch;

/** How many jobs a model's periods hold. */
size_t medea_habits_job_count(const medea_model *model);

/** The jobs in each batch but the last of a log of so many. */
size_t medea_job_batch_size(const medea_model *model, size_t rows);

MEDEA_MUST_USE medea_status medea_job_batch_draw(medea_job_batch *batch, medea_error *err);

/** Gives the jobs their places and times, from `start` for `seconds` on the arrivals' clock. It may
 * be called again after the model's tuned numbers have changed. */
MEDEA_MUST_USE medea_status medea_job_batch_arrange(medea_job_batch *batch, double start,
                                                    double seconds, medea_error *err);

/** The last step of arranging: users react to how busy the machine is, by `restraint` and
 * `patience`. */
MEDEA_MUST_USE medea_status medea_job_batch_react(medea_job_batch *batch, medea_error *err);

/** Gives each run a user, in a model that has users. */
MEDEA_MUST_USE medea_status medea_job_batch_cast(medea_job_batch *batch, medea_error *err);

/* The streams of random numbers of a batch, beside that of its rows. */
typedef enum {
    MEDEA_BATCH_LIKENESS = 1,
    MEDEA_BATCH_GAPS,
    MEDEA_BATCH_RUNS,
    MEDEA_BATCH_REACTIONS,
    MEDEA_BATCH_USERS
} medea_batch_stream;

static inline uint64_t medea_batch_stream_number(const medea_job_batch *batch,
                                                 medea_batch_stream stream)
{
    return (uint64_t)stream << 56 | batch->number;
}

#endif
