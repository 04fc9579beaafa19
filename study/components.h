/* The components of runs, as a result. */
#ifndef MEDEA_STUDY_COMPONENTS_H
#define MEDEA_STUDY_COMPONENTS_H
#include "analysis/components/components.h"
#include "study/study.h"

/** Adds the table `components` of the runs that `source` names, by its `from`. */
MEDEA_MUST_USE medea_status medea_study_components(medea_study *study, const medea_source *source,
                                                   medea_result *result, medea_error *err);

#endif
