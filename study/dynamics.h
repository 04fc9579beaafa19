/* Performance dynamics of a RUN or a SOURCE. */
#ifndef MEDEA_STUDY_DYNAMICS_H
#define MEDEA_STUDY_DYNAMICS_H
#include "analysis/dynamics/dynamics.h"
#include "analysis/dynamics/watch.h"
#include "study/study.h"

/** A trace or a profile is searched as a run, unless the source picks columns or rows of it; then
 * it stands for its iterations. */
MEDEA_MUST_USE medea_status medea_study_dynamics(medea_study *study, medea_source source,
                                                 const medea_dynamics_options *options,
                                                 medea_result *result, medea_error *err);

typedef struct {
    const char *rules;
    medea_watch_listener *listener;
    bool repeats; /* the result gets the findings that the listener has heard too */
} medea_follow_options;

/** Reads the folder of a `record --profile` until its run ends, or the user interrupts. */
MEDEA_MUST_USE medea_status medea_study_follow(const char *path,
                                               const medea_follow_options *options,
                                               medea_result *result, medea_error *err);

#endif
