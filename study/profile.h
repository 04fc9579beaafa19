/* The profile of a RUN. */
#ifndef MEDEA_STUDY_PROFILE_H
#define MEDEA_STUDY_PROFILE_H
#include "analysis/profile/profile.h"
#include "study/study.h"

MEDEA_MUST_USE medea_status medea_study_profile(medea_study *study, const char *text,
                                                const medea_read_options *read,
                                                const medea_profile_options *options,
                                                medea_result *result, medea_error *err);

#endif
