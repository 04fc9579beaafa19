/* What a model of a job log knows beyond its clusters: how jobs follow each other, and whose they
 * are. Jobs are drawn as any rows are, and these habits only put them in order, so they leave the
 * distributions alone. The file has these members under their names. */
#ifndef MEDEA_ANALYSIS_MODEL_PARTS_HABITS_H
#define MEDEA_ANALYSIS_MODEL_PARTS_HABITS_H
#include "analysis/model/parts/parts.h"

enum { MEDEA_MOST_LIMITS = 256, MEDEA_MOST_PERIODS = 20000, MEDEA_MOST_PERIOD_USERS = 1000000 };

/** Totals of a stretch of the log. Long waits come from busy stretches in a row. */
typedef struct {
    double seconds; /* on the clock of the arrivals */
    double work;    /* processor seconds */
    double users, new_users;
    double *jobs; /* of each cluster */
} medea_model_period;

/* A run is a series of consecutive jobs of one user, cluster and width. */
typedef struct {
    double run_length;             /* the mean, from 1 */
    double spread;                 /* the deviation of log run time within a run */
    double reached;                /* the share of the jobs with a limit that reach it */
    double hours[MEDEA_DAY_HOURS]; /* its share of each hour's jobs, over that of all jobs */
} medea_cluster_habits;

struct medea_job_habits {
    size_t run_column, width_column, limit_column; /* the last may be MEDEA_NO_COLUMN */
    medea_model_period *periods;
    size_t period_count;
    medea_cluster_habits *clusters;
    double haste; /* 0 to 1: how far the gaps within runs are the shortest of all */

    double limits[MEDEA_MOST_LIMITS]; /* that users type, ascending; none if they are arbitrary */
    size_t limit_count;
    double overrun; /* seconds by which a job that is stopped may outlast its limit */

    bool has_users;
    medea_marginal user_jobs; /* the number of jobs of a user */
    double same_user;         /* the share of runs that follow one of the same user */

    /* Set by trial, so that drawn logs come out like the source. */
    double repeats;   /* above 1, runs are longer than run_length says */
    double restraint; /* above 0, large jobs are put off while the machine is full; below, they
                         crowd */
    double patience;  /* up to 1: the share of its wait by which a job is submitted later; see
                         jobs/react.c */
};

/** Gives `model` habits with room for their periods. False if memory runs out. */
bool medea_habits_create(medea_model *model, size_t period_count);

/** Mends drawn rows, of which those of cluster k begin at starts[k]: gives them the source's mean
 * work, and limits that users type and that the right share of jobs reach. */
MEDEA_MUST_USE medea_status medea_habits_mend(const medea_model *model, double *const *columns,
                                              const size_t *starts, gsl_rng *random,
                                              medea_error *err);

#endif
