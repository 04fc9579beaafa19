#include "stats/fit/distribution.h"
#include "stats/fit/special.h"
#include <float.h>
#include <math.h>
#include <stdio.h>

static medea_label numbered(const char *name, size_t number, bool wanted)
{
    medea_label label;
    snprintf(label.text, sizeof label.text, "%s%.0u", name, wanted ? (unsigned)number : 0);
    return label;
}

medea_label medea_candidate_name(medea_candidate candidate)
{
    return numbered(candidate.family->name, candidate.components, candidate.components > 1);
}

medea_label medea_distribution_name(const medea_distribution *distribution)
{
    return medea_candidate_name((medea_candidate){distribution->family, distribution->components});
}

medea_label medea_distribution_title(const medea_distribution *distribution)
{
    medea_label label = numbered(distribution->family->title, 0, false);
    if (distribution->components > 1)
        snprintf(label.text, sizeof label.text, "%u-part %s", (unsigned)distribution->components,
                 distribution->family->title);
    return label;
}

typedef struct {
    size_t component, slot;
    bool is_weight;
} position;

static position position_of(const medea_distribution *distribution, size_t index)
{
    const size_t weights = distribution->components - 1;
    const size_t each = medea_member_family(distribution)->parameter_count;
    if (index < weights)
        return (position){index, 0, true};
    return (position){(index - weights) / each, (index - weights) % each, false};
}

size_t medea_parameter_count(const medea_distribution *distribution)
{
    return distribution->components * (medea_member_family(distribution)->parameter_count + 1) - 1;
}

medea_label medea_parameter_name(const medea_distribution *distribution, size_t index)
{
    const position at = position_of(distribution, index);
    const char *own = medea_member_family(distribution)->parameter_names[at.slot];
    return numbered(at.is_weight ? "p" : own, at.component + 1, distribution->components > 1);
}

medea_parameter_kind medea_parameter_kind_at(const medea_distribution *distribution, size_t index)
{
    const position at = position_of(distribution, index);
    return at.is_weight ? MEDEA_PARAMETER_SHARE
                        : medea_member_family(distribution)->parameter_kinds[at.slot];
}

double medea_parameter_value(const medea_distribution *distribution, size_t index)
{
    const position at = position_of(distribution, index);
    return at.is_weight ? distribution->weights[at.component]
                        : distribution->members[at.component].parameters[at.slot];
}

void medea_parameter_set(medea_distribution *distribution, size_t index, double value)
{
    const position at = position_of(distribution, index);
    if (at.is_weight)
        distribution->weights[at.component] = value;
    else
        distribution->members[at.component].parameters[at.slot] = value;
}

static bool in_range(double value, medea_parameter_kind kind, medea_support support)
{
    if (kind == MEDEA_PARAMETER_REAL ||
        (kind == MEDEA_PARAMETER_EDGE && support == MEDEA_SUPPORT_REAL))
        return isfinite(value);
    return isfinite(value) && value > 0 && (kind != MEDEA_PARAMETER_SHARE || value < 1) &&
           (kind != MEDEA_PARAMETER_WHOLE || value == floor(value));
}

bool medea_distribution_prepare(medea_distribution *distribution)
{
    const medea_family *family = medea_member_family(distribution);
    for (size_t i = 0; i < medea_parameter_count(distribution); i++)
        if (!in_range(medea_parameter_value(distribution, i),
                      medea_parameter_kind_at(distribution, i), family->support))
            return false;
    double rest = 1;
    for (size_t i = 0; i + 1 < distribution->components; i++)
        rest -= distribution->weights[i];
    distribution->weights[distribution->components - 1] = rest;
    for (size_t i = 0; i < distribution->components && family->prepare; i++)
        family->prepare(&distribution->members[i]);
    return rest > 0;
}

double medea_log_sum(double *logs, size_t count)
{
    double top = -DBL_MAX, sum = 0;
    for (size_t i = 0; i < count; i++)
        top = logs[i] > top ? logs[i] : top;
    for (size_t i = 0; i < count; i++) {
        logs[i] = logs[i] == top ? 1 : logs[i] < top - 50 ? 0 : exp(logs[i] - top);
        sum += logs[i];
    }
    const double inverse = sum > 0 ? 1 / sum : 0;
    for (size_t i = 0; i < count; i++)
        logs[i] *= inverse;
    return top + log(sum);
}

/* log(sum(weight exp(log))) */
static double mix(const medea_distribution *distribution, double *logs)
{
    if (distribution->components == 1)
        return logs[0];
    for (size_t i = 0; i < distribution->components; i++)
        logs[i] += log(distribution->weights[i]);
    return medea_log_sum(logs, distribution->components);
}

double medea_distribution_log_density(const medea_distribution *distribution, const medea_point *at)
{
    double logs[MEDEA_MAX_COMPONENTS];
    for (size_t i = 0; i < distribution->components; i++)
        logs[i] = medea_member_family(distribution)->log_density(&distribution->members[i], at);
    return mix(distribution, logs);
}

medea_tails medea_distribution_tails(const medea_distribution *distribution, const medea_point *at)
{
    double below[MEDEA_MAX_COMPONENTS], above[MEDEA_MAX_COMPONENTS];
    for (size_t i = 0; i < distribution->components; i++) {
        const medea_tails own =
            medea_member_family(distribution)->tails(&distribution->members[i], at);
        below[i] = own.below;
        above[i] = own.above;
    }
    return (medea_tails){mix(distribution, below), mix(distribution, above)};
}

static bool point_in_support(const medea_distribution *distribution, double x, medea_point *at)
{
    const medea_support support = distribution->family->support;
    *at = (medea_point){.value = x, .log = x > 0 ? log(x) : NAN};
    return x > 0 || support == MEDEA_SUPPORT_REAL || (x == 0 && support == MEDEA_SUPPORT_COUNTS);
}

double medea_distribution_density(const medea_distribution *distribution, double x)
{
    medea_point at;
    if (!point_in_support(distribution, x, &at))
        return 0;
    return exp(medea_distribution_log_density(distribution, &at));
}

static medea_tails tails_anywhere(const medea_distribution *distribution, double x)
{
    medea_point at;
    if (!point_in_support(distribution, x, &at))
        return (medea_tails){-INFINITY, 0};
    return medea_distribution_tails(distribution, &at);
}

double medea_distribution_cdf(const medea_distribution *distribution, double x)
{
    return exp(tails_anywhere(distribution, x).below);
}

double medea_distribution_survival(const medea_distribution *distribution, double x)
{
    return exp(tails_anywhere(distribution, x).above);
}

typedef struct {
    const medea_distribution *distribution;
    double share;
    bool on_logs;
} quantile_search;

static double share_missed(double x, void *context)
{
    const quantile_search *search = context;
    return medea_distribution_cdf(search->distribution, search->on_logs ? exp(x) : x) -
           search->share;
}

double medea_distribution_quantile(const medea_distribution *distribution, double share,
                                   double guess)
{
    const medea_support support = distribution->family->support;
    quantile_search search = {distribution, share, support == MEDEA_SUPPORT_POSITIVE};
    if (search.on_logs)
        return exp(medea_rising_root(share_missed, &search, guess > 0 ? log(guess) : 0, 0.1));
    const double step = fmax(fabs(guess), fabs(distribution->members[0].parameters[1])) / 8;
    const double root = medea_rising_root(share_missed, &search, guess, step > 0 ? step : 1);
    return support == MEDEA_SUPPORT_COUNTS ? fabs(round(root)) : root;
}

double medea_distribution_draw(const medea_distribution *distribution, gsl_rng *random)
{
    size_t chosen = 0;
    double left = distribution->components > 1 ? gsl_rng_uniform(random) : 0;
    while (chosen + 1 < distribution->components && left >= distribution->weights[chosen])
        left -= distribution->weights[chosen++];
    return medea_member_family(distribution)->draw(&distribution->members[chosen], random);
}
