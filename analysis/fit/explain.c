/* The fits in sentences. */
#include "analysis/fit/subject.h"
#include "base/text.h"

enum { MOST_EXPLAINED = 24, NAMED_VALUES = 4 };

#define CLOSE_DISTANCE 0.03
#define ROUGH_DISTANCE 0.1
#define NOTABLE_TIE 0.02

static void add_parameters(medea_text *text, const medea_distribution *distribution)
{
    for (size_t i = 0; i < medea_parameter_count(distribution); i++)
        medea_text_format(text, "%s%s %s", i ? ", " : " (",
                          medea_parameter_name(distribution, i).text,
                          medea_show_number(medea_parameter_value(distribution, i)));
    medea_text_add(text, ")");
}

static void add_modes(medea_text *text, const medea_distribution *distribution, medea_unit unit)
{
    const medea_kernel *kernel = medea_member_family(distribution)->kernel;
    medea_text_add(text, " (");
    for (size_t i = 0; i < distribution->components; i++) {
        medea_text_add_separator(text, i, distribution->components);
        medea_text_format(
            text, "%s around %s", medea_show_share(distribution->weights[i]),
            medea_show(exp(kernel->place(&distribution->members[i]).centre), unit).text);
    }
    medea_text_add(text, ")");
}

static void add_verdict(medea_text *text, const medea_fitted *fit, size_t count)
{
    /* Below this distance even the plain test, which is lenient, objects to nothing. */
    const bool is_noise = fit->ks * sqrt((double)count) < 1.36;
    const char *verdict = fit->p >= 0.05             ? "The data is consistent with it"
                          : fit->ks < CLOSE_DISTANCE ? "The fit is close"
                          : is_noise && isnan(fit->p)
                              ? "The gap is no more than is usual for so few values"
                          : fit->ks < ROUGH_DISTANCE ? "The fit is rough"
                                                     : "Even so it fits poorly";
    medea_text_format(text, ". %s: KS distance %.2g", verdict, fit->ks);
    if (!isnan(fit->p))
        medea_text_format(text, ", p = %.2g", fit->p);
    medea_text_add(text, ".");
}

static const medea_fitted *best_plain(const medea_subject *subject)
{
    for (size_t i = 0; i < subject->success_count; i++)
        if (!subject->fits[i].distribution.family->mixes)
            return &subject->fits[i];
    return NULL;
}

static void describe_best(medea_text *text, const medea_subject *subject)
{
    const medea_fitted *best = subject->fits, *plain = best_plain(subject);
    const medea_distribution *distribution = &best->distribution;
    const medea_sample *sample = medea_subject_sample(subject, distribution->family);
    medea_text_add(text, subject->title);
    if (sample == &subject->rest && subject->zeros >= subject->count / 200)
        medea_text_format(text, " is 0 in %s of cases, and otherwise",
                          medea_show_share((double)subject->zeros /
                                           (double)(subject->count + subject->censored)));
    medea_text_format(text, " is %sfitted by the %s%s", subject->success_count > 1 ? "best " : "",
                      medea_distribution_title(distribution).text,
                      distribution->family->mixes ? "" : " distribution");
    if (distribution->family->mixes)
        add_modes(text, distribution, subject->column->unit);
    else
        add_parameters(text, distribution);
    add_verdict(text, best, sample->count);
    if (plain && plain != best)
        medea_text_format(text, " The best plain family is the %s, at %.2g.",
                          plain->distribution.family->title, plain->ks);
    else if (subject->success_count > 1 && fabs(best[1].aic - best->aic) < 2)
        medea_text_format(text, " The %s does about as well.",
                          medea_distribution_title(&best[1].distribution).text);
}

static void describe_values(medea_text *text, const medea_subject *subject)
{
    medea_tie ties[NAMED_VALUES];
    const size_t named = medea_commonest(subject->values, subject->count, ties, NAMED_VALUES);
    medea_text_format(text, "%s is discrete, with %s different values. The commonest are ",
                      subject->title, medea_show_number(subject->all.fine.distinct));
    for (size_t i = 0; i < named; i++) {
        medea_text_add_separator(text, i, named);
        medea_text_format(text, "%s (%s)", medea_show(ties[i].value, subject->column->unit).text,
                          medea_show_share((double)ties[i].count / (double)subject->count));
    }
    medea_text_add(text, ".");
    const medea_fitted *nearest = subject->fits;
    for (size_t i = 0; i < subject->success_count; i++)
        nearest = subject->fits[i].ks < nearest->ks ? &subject->fits[i] : nearest;
    if (subject->success_count > 0)
        medea_text_format(text, " The nearest family is the %s, at a KS distance of %.2g.",
                          medea_distribution_title(&nearest->distribution).text, nearest->ks);
}

static void warn_of_ties(const medea_subject *subject, medea_result *result)
{
    const medea_sample *sample = subject->zeros ? &subject->rest : &subject->all;
    const double share = sample->fine.heaviest / sample->fine.total;
    if (subject->is_discrete || sample->fine.heaviest < 3 ||
        share < fmax(NOTABLE_TIE, 0.5 / sqrt(sample->fine.total)) ||
        subject->fits->distribution.family->support == MEDEA_SUPPORT_COUNTS)
        return;
    medea_warn(result,
               "%s has ties: %s different values among %s, the commonest making up %s, which "
               "raises the KS and AD distances of any density",
               subject->title, medea_show_number(sample->fine.distinct),
               medea_show_number(sample->count), medea_show_share(share));
}

static void warn_of_fits(const medea_subject *subject, medea_result *result)
{
    if (subject->values[0] < 0 && !subject->tried.named)
        medea_warn(result, "%s has negative values, which most families do not take",
                   subject->title);
    for (size_t i = 0; subject->tried.named && i < subject->fit_count; i++) {
        const medea_fitted *fit = &subject->fits[i];
        const medea_label name = medea_distribution_name(&fit->distribution);
        if (fit->failure)
            medea_warn(result, "%s is not fitted to %s: %s", name.text, subject->title,
                       fit->failure);
        else if (fit->remark)
            medea_warn(result, "%s for %s: %s", name.text, subject->title, fit->remark);
    }
    if (subject->tried.named && subject->tried.discrete && !subject->is_discrete)
        medea_warn(result, "discrete is not fitted to %s: it has %s", subject->title,
                   subject->censored ? "censored values" : "too many different values");
}

static void warn(const medea_subject *subject, medea_result *result)
{
    if (subject->failure) {
        medea_warn(result, "%s is not fitted: %s", subject->title, subject->failure);
        return;
    }
    if (subject->missing)
        medea_warn(result, "%s: left out %s missing or infinite value%s", subject->title,
                   medea_show_number(subject->missing), medea_plural(subject->missing));
    if (subject->zeros && (!subject->is_discrete || medea_subject_is_listed(subject)))
        medea_warn(result, "%s: densities are fitted to the values above 0, without its %s",
                   subject->title, medea_show_count(subject->zeros, "zero"));
    warn_of_ties(subject, result);
    warn_of_fits(subject, result);
}

static void explain(const medea_subject *subject, const char *noun, bool leads,
                    medea_result *result)
{
    medea_text text = {0};
    if (medea_subject_is_listed(subject))
        describe_values(&text, subject);
    else
        describe_best(&text, subject);
    if (subject->censored)
        medea_text_format(&text, " %s of %s %ss count as censored.",
                          medea_show_number(subject->censored),
                          medea_show_number(subject->count + subject->censored), noun);
    (leads ? medea_headline : medea_finding)(result, "%s", medea_text_string(&text));
    result->pool.failed |= text.failed;
    medea_text_release(&text);
}

void medea_subjects_explain(const medea_subject *subjects, size_t count, const medea_dataset *data,
                            medea_result *result)
{
    size_t explained = 0, index = 0;
    for (; index < count && (explained == 0 || index < MOST_EXPLAINED); index++) {
        warn(&subjects[index], result);
        if (!subjects[index].failure)
            explain(&subjects[index], data->noun, explained++ == 0, result);
    }
    if (index < count)
        medea_finding(result,
                      "The table `samples` has the best fit, the missing values and the "
                      "zeros of %zu more.",
                      count - index);
}
