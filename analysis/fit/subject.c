#include "analysis/fit/subject.h"
#include <stdlib.h>

enum { VALUES_FOR_MIXTURES = 50, VALUES_FOR_UNIFORM = 30, MOST_DISCRETE_VALUES = 100000 };

static bool is_censored(const medea_censoring *censoring, size_t row, double value)
{
    /* A limit of 0 is how logs say that there was none. */
    const double limit = censoring->limits ? medea_column_number(censoring->limits, row) : NAN;
    return value >= censoring->level || (limit > 0 && value >= limit) ||
           (censoring->flags && medea_flag_value(medea_column_value(censoring->flags, row)) == 1);
}

/* Fills the observed values from the front and the censored ones from the back, then joins them. */
static void gather(medea_subject *subject, size_t size, const medea_censoring *censoring)
{
    double *values = subject->values;
    for (size_t i = 0; i < size; i++) {
        const size_t row = subject->group ? subject->group->rows[i] : i;
        const double value = subject->column->reals[row];
        if (!isfinite(value))
            subject->missing++;
        else if (is_censored(censoring, row, value))
            values[size - ++subject->censored] = value;
        else
            values[subject->count++] = value + 0.0; /* no negative zero */
    }
    for (size_t i = subject->count; subject->missing && i < size - subject->missing; i++)
        values[i] = values[i + subject->missing];
    medea_sort_in_place(values, subject->count);
    medea_sort_in_place(values + subject->count, subject->censored);
}

static bool needs_positive_values(const medea_candidates *candidates)
{
    for (size_t i = 0; i < candidates->count; i++)
        if (candidates->items[i].family->support == MEDEA_SUPPORT_POSITIVE)
            return true;
    return false;
}

/* All densities see the same values, or their likelihoods could not be compared. */
static bool set_zeros_aside(medea_subject *subject, medea_detail detail)
{
    const double *values = subject->values, *censored = values + subject->count;
    const size_t zeros = medea_count_up_to(values, subject->count, 0);
    const size_t idle = medea_count_up_to(censored, subject->censored, 0); /* these say nothing */
    if (values[0] != 0 || values[zeros] == values[subject->count - 1])
        return true;
    subject->zeros = zeros;
    return medea_sample_init(&subject->rest, values + zeros, subject->count - zeros,
                             censored + idle, subject->censored - idle, detail, NULL) == MEDEA_OK;
}

static bool suits(const medea_subject *subject, const medea_family *family)
{
    if (family->support == MEDEA_SUPPORT_COUNTS)
        return subject->is_discrete && subject->all.whole && subject->values[0] >= 0;
    if (family == &medea_uniform) /* ends at the very extremes flatter it in a small sample */
        return subject->count >= VALUES_FOR_UNIFORM;
    if (family->support == MEDEA_SUPPORT_POSITIVE && subject->values[0] < 0)
        return !family->mixes;
    return !family->mixes ||
           (subject->count - subject->zeros >= VALUES_FOR_MIXTURES && !subject->is_discrete);
}

static bool choose_candidates(medea_subject *subject, const medea_candidates *candidates)
{
    subject->is_discrete =
        candidates->discrete &&
        (candidates->named
             ? subject->censored == 0 && subject->all.fine.distinct <= MOST_DISCRETE_VALUES
             : medea_is_discrete(&subject->all));
    subject->tried = (medea_candidates){.discrete = candidates->discrete, candidates->named};
    for (size_t i = 0; i < candidates->count; i++)
        if (candidates->named || suits(subject, candidates->items[i].family))
            subject->tried.items[subject->fit_count++] = candidates->items[i];
    subject->tried.count = subject->fit_count;
    subject->fits = calloc(subject->fit_count + 1, sizeof *subject->fits);
    return subject->fits != NULL;
}

static const char *obstacle(const medea_subject *subject)
{
    if (subject->count == 0)
        return subject->censored ? "all its values are censored" : "it has no values";
    if (subject->count == 1)
        return subject->censored ? "only one value is not censored" : "it has only one value";
    if (subject->values[0] == subject->values[subject->count - 1])
        return subject->censored ? "its uncensored values are all equal" : "it is constant";
    return NULL;
}

bool medea_subject_load(medea_subject *subject, size_t row_count, const medea_censoring *censoring,
                        const medea_candidates *candidates, bool quick)
{
    const size_t size = subject->group ? subject->group->row_count : row_count;
    const medea_detail detail = quick ? MEDEA_DETAIL_QUICK : MEDEA_DETAIL_FULL;
    subject->values = malloc((size + 1) * sizeof *subject->values);
    if (!subject->values)
        return false;
    gather(subject, size, censoring);
    subject->failure = obstacle(subject);
    if (subject->failure)
        return true;
    const double *censored = subject->values + subject->count;
    const size_t idle =
        subject->values[0] >= 0 ? medea_count_up_to(censored, subject->censored, 0) : 0;
    return medea_sample_init(&subject->all, subject->values, subject->count, censored + idle,
                             subject->censored - idle, detail, NULL) == MEDEA_OK &&
           (!needs_positive_values(candidates) || set_zeros_aside(subject, detail)) &&
           choose_candidates(subject, candidates);
}

void medea_subject_release(medea_subject *subject)
{
    medea_sample_release(&subject->all);
    medea_sample_release(&subject->rest);
    free(subject->values);
    free(subject->fits);
}

static bool ranks_before(const medea_fitted *a, const medea_fitted *b)
{
    if (a->failure || b->failure)
        return !a->failure;
    const bool counts = a->distribution.family->support == MEDEA_SUPPORT_COUNTS;
    if (counts != (b->distribution.family->support == MEDEA_SUPPORT_COUNTS))
        return counts;
    return a->aic < b->aic;
}

/* A number of components that BIC chose may also have been asked for. */
static void drop_repeats(medea_subject *subject)
{
    size_t kept = 0;
    for (size_t i = 0; i < subject->fit_count; i++) {
        const medea_distribution *own = &subject->fits[i].distribution;
        bool repeats = false;
        for (size_t j = 0; j < kept; j++)
            repeats |= subject->fits[j].distribution.family == own->family &&
                       subject->fits[j].distribution.components == own->components;
        if (!repeats)
            subject->fits[kept++] = subject->fits[i];
    }
    subject->fit_count = kept;
}

/* AIC lets one of several mixtures win by chance on many samples from a plain family. */
static void drop_chance_winners(medea_subject *subject)
{
    const medea_fitted *plain = NULL;
    for (const medea_fitted *fit = subject->fits; fit < subject->fits + subject->fit_count; fit++)
        if (!fit->failure && !fit->distribution.family->mixes && (!plain || fit->aic < plain->aic))
            plain = fit;
    for (medea_fitted *fit = subject->fits; fit < subject->fits + subject->fit_count; fit++)
        if (plain && !fit->failure && fit->distribution.family->mixes && fit->aic < plain->aic &&
            fit->bic > plain->bic)
            fit->failure = "by BIC, it gains too little on the best plain family";
}

void medea_subject_rank(medea_subject *subject)
{
    medea_fitted *fits = subject->fits;
    drop_repeats(subject);
    if (!subject->tried.named)
        drop_chance_winners(subject);
    for (size_t i = 0; i < subject->fit_count; i++) {
        const medea_fitted moved = fits[i];
        size_t at = i;
        for (; at > 0 && ranks_before(&moved, &fits[at - 1]); at--)
            fits[at] = fits[at - 1];
        fits[at] = moved;
        subject->success_count += !moved.failure;
    }
    if (!subject->failure && subject->success_count == 0 && !subject->is_discrete)
        subject->failure = subject->fit_count  ? fits[0].failure
                           : subject->censored ? "shares of values are not fitted to censored ones"
                                               : "it has too many different values to list";
}

double medea_subject_shares_aic(const medea_subject *subject)
{
    return 2 *
           ((double)subject->all.fine.distinct - 1 - medea_discrete_log_likelihood(&subject->all));
}

size_t medea_subject_shares_place(const medea_subject *subject)
{
    const double aic = medea_subject_shares_aic(subject);
    size_t place = 0;
    while (place < subject->success_count && subject->fits[place].aic < aic &&
           subject->fits[place].distribution.family->support == MEDEA_SUPPORT_COUNTS)
        place++;
    return place;
}
