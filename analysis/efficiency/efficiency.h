/* How much of a run's time is useful, and what takes the rest. */
#ifndef MEDEA_ANALYSIS_EFFICIENCY_EFFICIENCY_H
#define MEDEA_ANALYSIS_EFFICIENCY_EFFICIENCY_H
#include "analysis/efficiency/factors.h"
#include "base/result.h"

/** Adds the factors as summary values and a tree, the account, and the dispersion indices, with
 * findings and figures. The run is a trace or profile. */
MEDEA_MUST_USE medea_status medea_efficiency(medea_inquiry *inquiry, medea_result *result,
                                             medea_error *err);

/* Its parts. The inquiry has its account. */

/** Adds the tables `account` and `account_callpaths`, a finding and the leading figure. */
void medea_account_present(const medea_inquiry *inquiry, medea_result *result);

/** Adds the tables `regions`, `activities` and `locations`. */
MEDEA_MUST_USE medea_status medea_dispersion(medea_inquiry *inquiry, const medea_factors *factors,
                                             medea_result *result, medea_error *err);

#endif
