/* Why a parallel run is no faster, and what would make it so. `rules` is a file, or NULL. */
#ifndef MEDEA_STUDY_CAUSES_H
#define MEDEA_STUDY_CAUSES_H
#include "analysis/whatif/whatif.h"
#include "base/outline.h"
#include "study/study.h"

MEDEA_MUST_USE medea_status medea_study_efficiency(const medea_stored_run *stored,
                                                   const char *rules, medea_result *result,
                                                   medea_error *err);

MEDEA_MUST_USE medea_status medea_study_critical_path(const medea_stored_run *stored,
                                                      const char *rules, medea_result *result,
                                                      medea_error *err);

/** A replay that `options` name goes into the study's store. */
MEDEA_MUST_USE medea_status medea_study_whatif(medea_study *study, const medea_stored_run *stored,
                                               medea_whatif_options options, medea_result *result,
                                               medea_error *err);

/** Adds a report's sections on efficiency, waits and their causes, as far as the trace or profile
 * has any. */
void medea_report_causes(const medea_stored_run *stored, const char *rules, uint64_t seed,
                         medea_outline *outline);

#endif
