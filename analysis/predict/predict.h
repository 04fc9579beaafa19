/* A program's time at other parameters or on another machine, from its layered model. */
#ifndef MEDEA_ANALYSIS_PREDICT_PREDICT_H
#define MEDEA_ANALYSIS_PREDICT_PREDICT_H
#include "base/result.h"
#include "store/stored_run.h"

/** All zero is the default. */
typedef struct {
    const char *const *at; /* each "n=4096" or "n=4096,ranks=64" */
    size_t at_count;
    const char *machine, *measured_on; /* hardware files: the one to predict, and the runs' own */
    const char *output;                /* the file to keep the model in */
    const char *rules;                 /* a file of activity rules */
} medea_predict_options;

/**
 * Adds the summary values seconds, low and high with their parts, and the tables `parts`,
 * `subtasks`, `counts`, `steps` and `processes`.
 *
 * @retval MEDEA_ERR_DATA the runs have too few points, or the target is outside what they can tell
 */
MEDEA_MUST_USE medea_status medea_predict(const medea_stored_run *runs, size_t count,
                                          const medea_predict_options *options,
                                          medea_result *result, medea_error *err);

/** The same from an application model's file. */
MEDEA_MUST_USE medea_status medea_predict_file(const char *path,
                                               const medea_predict_options *options,
                                               medea_result *result, medea_error *err);

bool medea_is_application_file(const char *path);

/** Whether a run counted its loops, branches or lines. */
bool medea_has_counts(const medea_run *run);

#endif
