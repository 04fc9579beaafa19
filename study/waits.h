/* The questions about a trace's compound events: where it waits, and whether it can be trusted. */
#ifndef MEDEA_STUDY_WAITS_H
#define MEDEA_STUDY_WAITS_H
#include "study/study.h"

/** `files` hold the user's own patterns. */
MEDEA_MUST_USE medea_status medea_study_waits(const medea_stored_run *stored,
                                              const char *const *files, size_t file_count,
                                              medea_result *result, medea_error *err);

MEDEA_MUST_USE medea_status medea_study_check(const medea_stored_run *stored, medea_result *result,
                                              medea_error *err);

/** Lists the patterns, or shows the one called `name` if that is not NULL. */
MEDEA_MUST_USE medea_status medea_study_patterns(const char *name, const char *const *files,
                                                 size_t file_count, medea_result *result,
                                                 medea_error *err);

#endif
