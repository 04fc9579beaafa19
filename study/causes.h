/* Why a parallel run is no faster, and what would make it so. `rules` is a file, or NULL. */
#ifndef MEDEA_STUDY_CAUSES_H
#define MEDEA_STUDY_CAUSES_H
#include "study/study.h"

MEDEA_MUST_USE medea_status medea_study_efficiency(const medea_stored_run *stored, const char *rules,
                                                   medea_result *result, medea_error *err);

MEDEA_MUST_USE medea_status medea_study_critical_path(const medea_stored_run *stored, const char *rules,
                                                      medea_result *result, medea_error *err);

#endif
