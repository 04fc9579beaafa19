/* The fits in tables. */
#include "analysis/fit/subject.h"
#include "stats/fit/likelihood.h"
#include <string.h>

enum { LISTED_VALUES = 1000, MOST_CELLS = 12, SHOWN_WHOLE = 2 };

/* Every table starts with the column, and with the group if there are groups. */
static medea_table *create(const medea_subject *subject, const char *name, const char *columns,
                           medea_pool *pool)
{
    return medea_table_create(name, medea_pool_format(pool, "column:text %s %s",
                                                      subject->group ? "group:text" : "", columns));
}

static void append(medea_table *table, const medea_subject *subject, const medea_value *values,
                   size_t count)
{
    medea_value row[MOST_CELLS] = {medea_string(subject->column->name)};
    size_t used = 1;
    if (subject->group)
        row[used++] = medea_string(subject->group->name);
    memcpy(row + used, values, count * sizeof *values);
    medea_table_append(table, row, used + count);
}

#define ROW(table, subject, ...)                                                                   \
    append(table, subject, (const medea_value[]){__VA_ARGS__},                                     \
           sizeof((medea_value[]){__VA_ARGS__}) / sizeof(medea_value))

typedef struct {
    medea_table *fits, *parameters, *samples, *values, *skipped;
} tables;

static void add_discrete(const tables *out, const medea_subject *subject)
{
    const double loglik = medea_discrete_log_likelihood(&subject->all);
    const double shares = (double)subject->all.fine.distinct - 1;
    ROW(out->fits, subject, medea_string("discrete"), medea_real(loglik),
        medea_real(medea_subject_shares_aic(subject)),
        medea_real(log((double)subject->count) * shares - 2 * loglik), medea_real(0));
    medea_tie ties[LISTED_VALUES];
    const size_t listed = medea_commonest(subject->values, subject->count, ties, LISTED_VALUES);
    for (const medea_tie *tie = ties; tie < ties + listed; tie++) {
        const medea_bounds bounds = medea_share_interval(tie->count, subject->count);
        ROW(out->values, subject, medea_real(tie->value), medea_integer(tie->count),
            medea_real((double)tie->count / (double)subject->count), medea_real(bounds.low),
            medea_real(bounds.high));
    }
}

static void add_fit(const tables *out, const medea_subject *subject, const medea_fitted *fit)
{
    const medea_distribution *distribution = &fit->distribution;
    const medea_label name = medea_distribution_name(distribution);
    if (fit->failure) {
        ROW(out->skipped, subject, medea_string(name.text), medea_string(fit->failure));
        return;
    }
    ROW(out->fits, subject, medea_string(name.text), medea_real(fit->loglik), medea_real(fit->aic),
        medea_real(fit->bic), medea_real(fit->ks), medea_real(fit->ad), medea_real(fit->p),
        medea_string(fit->remark));
    medea_bounds bounds[MEDEA_MAX_PARAMETERS];
    if (!fit->degenerate)
        medea_likelihood_intervals(
            distribution, &medea_subject_sample(subject, distribution->family)->fine, bounds);
    for (size_t i = 0; i < medea_parameter_count(distribution); i++) {
        const medea_label parameter = medea_parameter_name(distribution, i);
        ROW(out->parameters, subject, medea_string(name.text), medea_string(parameter.text),
            medea_real(medea_parameter_value(distribution, i)),
            medea_real(fit->degenerate ? NAN : bounds[i].low),
            medea_real(fit->degenerate ? NAN : bounds[i].high));
    }
}

static void add_sample(const tables *out, const medea_subject *subject)
{
    medea_label best = {"discrete"};
    const bool is_listed = medea_subject_is_listed(subject);
    if (!subject->failure && !is_listed)
        best = medea_distribution_name(&subject->fits->distribution);
    const size_t zeros = medea_count_up_to(subject->values, subject->count, 0) -
                         medea_count_below(subject->values, subject->count, 0);
    ROW(out->samples, subject, medea_integer(subject->count + subject->censored),
        medea_integer(subject->missing), medea_integer(zeros), medea_integer(subject->censored),
        medea_integer(subject->all.count ? subject->all.fine.distinct : subject->count > 0),
        medea_string(subject->failure ? NULL : best.text),
        medea_real(subject->failure ? NAN
                   : is_listed      ? 0
                                    : subject->fits->ks));
    if (subject->failure && subject->fit_count == 0)
        ROW(out->skipped, subject, medea_null(), medea_string(subject->failure));
}

static void adopt_unless_empty(medea_result *result, const char *title, medea_table *table)
{
    if (table && table->row_count == 0)
        medea_table_destroy(table);
    else
        medea_result_adopt_table(result, table ? table->name : "", title, MEDEA_SHOW_DETAIL, table);
}

void medea_subjects_tabulate(const medea_subject *subjects, size_t count, bool quick,
                             medea_result *result)
{
    medea_pool *pool = &result->pool;
    const tables out = {
        create(subjects, "fits",
               "family:text loglik:real aic:real bic:real ks:real ad:real p:real remark:text",
               pool),
        create(subjects, "parameters", "family:text name:text value:real low:real high:real", pool),
        create(subjects, "samples",
               "n:int missing:int zeros:int censored:int distinct:int best:text ks:real", pool),
        create(subjects, "values", "value:real n:int share:share low:share high:share", pool),
        create(subjects, "skipped", "family:text reason:text", pool)};
    for (const medea_subject *subject = subjects; subject < subjects + count; subject++) {
        add_sample(&out, subject);
        const size_t place = subject->is_discrete ? medea_subject_shares_place(subject) : SIZE_MAX;
        for (size_t i = 0; i <= subject->fit_count; i++) {
            if (i == place)
                add_discrete(&out, subject);
            if (i < subject->fit_count)
                add_fit(&out, subject, &subject->fits[i]);
        }
    }
    const bool few = count <= SHOWN_WHOLE && !quick;
    medea_result_adopt_table(result, "fits", "Fits, best first",
                             few ? MEDEA_SHOW_ALL : MEDEA_SHOW_DETAIL, out.fits);
    medea_result_adopt_table(result, "parameters", "Parameters, with 95% intervals",
                             few ? MEDEA_SHOW_HEAD : MEDEA_SHOW_DETAIL, out.parameters);
    medea_result_adopt_table(result, "samples", "Samples and their best fits",
                             few ? MEDEA_SHOW_DETAIL : MEDEA_SHOW_HEAD, out.samples);
    adopt_unless_empty(result, "Shares of discrete values, with 95% intervals", out.values);
    adopt_unless_empty(result, "What was not fitted", out.skipped);
}
