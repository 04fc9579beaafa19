/* Writing a run for other tools. */
#ifndef MEDEA_STUDY_EXPORT_H
#define MEDEA_STUDY_EXPORT_H
#include "base/draft.h"
#include "study/study.h"

/** A draft that is compressed if its name ends in .gz. */
typedef struct {
    FILE *stream;
    medea_draft draft;
} medea_output;

/** Only on success must it be closed. */
MEDEA_MUST_USE medea_status medea_output_open(medea_output *output, const char *path,
                                              medea_error *err);

/** Keeps the file if `status` is MEDEA_OK. Returns `status`, or the failure to keep it. */
MEDEA_MUST_USE medea_status medea_output_close(medea_output *output, medea_status status,
                                               medea_error *err);

/* Both leave it to the caller to check `stream` for errors, and add what they wrote to `result`'s
 * summary. */

/** A trace as Chrome trace-event JSON, with messages as flows and a track of waits per location. */
MEDEA_MUST_USE medea_status medea_export_chrome(const medea_stored_run *stored, FILE *stream,
                                                medea_result *result, medea_error *err);

/** A metric of a profile, summed over locations, as folded stacks. NULL is time, or the first. */
MEDEA_MUST_USE medea_status medea_export_folded(const medea_stored_run *stored, const char *metric,
                                                FILE *stream, medea_result *result,
                                                medea_error *err);

/** The jobs that `whatif` would replay, as a workload of delays for Batsim up to 4, or from 5. */
MEDEA_MUST_USE medea_status medea_export_batsim(medea_study *study, medea_source source,
                                                bool is_version_5, FILE *stream,
                                                medea_result *result, medea_error *err);

#endif
