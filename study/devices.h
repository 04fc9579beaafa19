/* What a run's GPUs did. `rules` is a file, or NULL. */
#ifndef MEDEA_STUDY_DEVICES_H
#define MEDEA_STUDY_DEVICES_H
#include "study/study.h"

MEDEA_MUST_USE medea_status medea_study_devices(const medea_stored_run *stored, const char *rules,
                                                medea_result *result, medea_error *err);

#endif
