/* Fitting distributions and curves to a SOURCE. */
#ifndef MEDEA_STUDY_FIT_H
#define MEDEA_STUDY_FIT_H
#include "analysis/curve/curve.h"
#include "analysis/fit/fit.h"
#include "study/study.h"

/** Loads `source`, and does what medea_fit does. */
MEDEA_MUST_USE medea_status medea_study_fit(medea_study *study, medea_source source,
                                            const medea_fit_options *options, medea_result *result,
                                            medea_error *err);

/** Loads `source`, and does what medea_curves does. */
MEDEA_MUST_USE medea_status medea_study_curves(medea_study *study, medea_source source,
                                               const medea_curve_options *options,
                                               medea_result *result, medea_error *err);

#endif
