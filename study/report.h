/* Whole reports: every analysis that some runs allow, with no option needed. */
#ifndef MEDEA_STUDY_REPORT_H
#define MEDEA_STUDY_REPORT_H
#include "study/intake.h"
#include "study/study.h"

typedef struct {
    const char *folder;
    const char *rules; /* a file of activity rules, or NULL */
    uint64_t seed;
    const char *where; /* selects among stored runs; or NULL */
    bool weak;         /* a series' work grows with its processors */
    medea_part_choice part;
} medea_report_options;

/** Imports into FOLDER/medea.db, replacing runs of the same names, and reports on the new runs. */
MEDEA_MUST_USE medea_status medea_analyze(const medea_import *import,
                                          const medea_report_options *options, medea_result *result,
                                          medea_error *err);

/** Reports on the RUNs `texts`: on one by itself, or on several side by side. */
MEDEA_MUST_USE medea_status medea_study_report(medea_study *study, const char *const *texts,
                                               size_t count, const medea_read_options *read,
                                               const medea_report_options *options,
                                               medea_result *result, medea_error *err);

#endif
