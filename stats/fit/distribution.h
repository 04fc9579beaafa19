/* One distribution: a member of a family, or a weighted mixture of members. */
#ifndef MEDEA_STATS_FIT_DISTRIBUTION_H
#define MEDEA_STATS_FIT_DISTRIBUTION_H
#include "base/number.h"
#include "stats/fit/family.h"

enum { MEDEA_MAX_COMPONENTS = 6, MEDEA_MAX_PARAMETERS = 3 * MEDEA_MAX_COMPONENTS - 1 };

typedef struct {
    const medea_family *family;
    size_t components; /* 1 unless it is a mixture */
    double weights[MEDEA_MAX_COMPONENTS];
    medea_member members[MEDEA_MAX_COMPONENTS];
} medea_distribution;

/** The family of its members. */
static inline const medea_family *medea_member_family(const medea_distribution *distribution)
{
    return distribution->family->mixes ? distribution->family->mixes : distribution->family;
}

/** "gamma" or "lognormal_mixture3"; and for a sentence, "3-part lognormal mixture". */
medea_label medea_candidate_name(medea_candidate candidate);
medea_label medea_distribution_name(const medea_distribution *distribution);
medea_label medea_distribution_title(const medea_distribution *distribution);

/* The parameters are numbered: all weights but the last, then each member's own. */
size_t medea_parameter_count(const medea_distribution *distribution);
medea_label medea_parameter_name(const medea_distribution *distribution, size_t index);
medea_parameter_kind medea_parameter_kind_at(const medea_distribution *distribution, size_t index);
double medea_parameter_value(const medea_distribution *distribution, size_t index);
void medea_parameter_set(medea_distribution *distribution, size_t index, double value);

/** Must follow a change of parameters. False if one is outside its range. */
bool medea_distribution_prepare(medea_distribution *distribution);

/* These two take only points in the family's support. */
double medea_distribution_log_density(const medea_distribution *distribution,
                                      const medea_point *at);
medea_tails medea_distribution_tails(const medea_distribution *distribution, const medea_point *at);

double medea_distribution_density(const medea_distribution *distribution, double x);
double medea_distribution_cdf(const medea_distribution *distribution, double x);
double medea_distribution_survival(const medea_distribution *distribution, double x);

/** The value that has `share` (inside 0 to 1) up to it, searched from `guess`; NaN if not found. */
double medea_distribution_quantile(const medea_distribution *distribution, double share,
                                   double guess);

double medea_distribution_draw(const medea_distribution *distribution, gsl_rng *random);

/** log(sum(exp(logs))). Leaves each term's share of the sum in `logs`. */
double medea_log_sum(double *logs, size_t count);

#endif
