/* One column of one group of rows, and the distributions fitted to it. */
#ifndef MEDEA_ANALYSIS_FIT_SUBJECT_H
#define MEDEA_ANALYSIS_FIT_SUBJECT_H
#include "analysis/fit/fit.h"
#include "base/groups.h"
#include "stats/fit/discrete.h"
#include "stats/fit/fit.h"

enum { MEDEA_MOST_CANDIDATES = 40 };

typedef struct {
    medea_candidate items[MEDEA_MOST_CANDIDATES];
    size_t count;
    bool discrete; /* the values' own shares, which is no family of stats/fit */
    bool named;    /* by the user, so none is left out for not suiting */
} medea_candidates;

/** Which values are only lower bounds. With neither column and a NaN `level`, none is. */
typedef struct {
    const medea_column *flags, *limits;
    double level;
} medea_censoring;

typedef struct {
    const medea_column *column;
    const medea_group *group; /* NULL for all rows */
    const char *title;        /* "run_time", "run_time of queue 2" */

    double *values; /* the observed ones, ascending; then the censored ones */
    size_t count, censored, missing;
    size_t zeros;        /* the first values, which densities are not fitted to */
    medea_sample all;    /* what probabilities are fitted to */
    medea_sample rest;   /* and densities, if there are `zeros` */
    const char *failure; /* why nothing is fitted, or NULL */

    bool is_discrete; /* its values' own shares are a description, and densities a poor one */
    medea_candidates tried;
    medea_fitted *fits; /* one for each that was tried; once ranked, the failures come last */
    size_t fit_count, success_count;
    size_t replicates;
} medea_subject;

/** Reads a list of families, or makes the default one for NULL. */
MEDEA_MUST_USE medea_status medea_candidates_read(const char *list, bool quick,
                                                  medea_candidates *out, medea_error *err);

/** 1 for true, 0 for false, and -1 for a value that is neither. */
int medea_flag_value(medea_value value);

MEDEA_MUST_USE medea_status medea_censoring_find(const medea_dataset *data,
                                                 const medea_fit_options *options,
                                                 medea_censoring *out, medea_error *err);

/** Takes the values of a subject that has its column and group, and chooses what to try on them.
 * False if memory runs out. */
bool medea_subject_load(medea_subject *subject, size_t row_count, const medea_censoring *censoring,
                        const medea_candidates *candidates, bool quick);
void medea_subject_release(medea_subject *subject);

/** Orders the fits: probabilities before densities, and each kind by AIC. */
void medea_subject_rank(medea_subject *subject);

/** The AIC of the values' own shares. */
double medea_subject_shares_aic(const medea_subject *subject);

/** How many ranked fits come before the shares: the families of counts with a lower AIC. */
size_t medea_subject_shares_place(const medea_subject *subject);

/** Whether no family describes it better than its values' own shares. */
static inline bool medea_subject_is_listed(const medea_subject *subject)
{
    return subject->is_discrete && medea_subject_shares_place(subject) == 0;
}

static inline const medea_sample *medea_subject_sample(const medea_subject *subject,
                                                       const medea_family *family)
{
    return subject->zeros && family->support != MEDEA_SUPPORT_COUNTS ? &subject->rest
                                                                     : &subject->all;
}

void medea_subjects_explain(const medea_subject *subjects, size_t count, const medea_dataset *data,
                            medea_result *result);
void medea_subjects_tabulate(const medea_subject *subjects, size_t count, bool quick,
                             medea_result *result);
void medea_subject_draw(const medea_subject *subject, const char *noun, bool quick,
                        medea_result *result);

#endif
