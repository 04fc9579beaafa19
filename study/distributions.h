/* Comparing the groups of a SOURCE. */
#ifndef MEDEA_STUDY_DISTRIBUTIONS_H
#define MEDEA_STUDY_DISTRIBUTIONS_H
#include "analysis/distributions/distributions.h"
#include "study/study.h"

/** Loads `source`, and does what medea_distributions_compare does. */
MEDEA_MUST_USE medea_status medea_study_compare_groups(medea_study *study, medea_source source,
                                                       const medea_distribution_options *options,
                                                       medea_result *result, medea_error *err);

#endif
