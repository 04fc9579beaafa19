/* Writing a run for other tools. */
#ifndef MEDEA_STUDY_EXPORT_H
#define MEDEA_STUDY_EXPORT_H
#include "study/study.h"
#include <stdio.h>

/** A file that appears whole or not at all. Starts as {0}. */
typedef struct {
    FILE *stream;
    const char *path, *target, *draft; /* the last two are NULL for a pipe or a device */
    medea_pool pool;
} medea_output;

/** Compresses if `path` ends in .gz. Close `*out` whatever the outcome. */
MEDEA_MUST_USE medea_status medea_output_open(const char *path, medea_output *out,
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

#endif
