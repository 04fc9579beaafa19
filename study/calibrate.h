/* What becomes of the hardware file that the machine benchmarks wrote. */
#ifndef MEDEA_STUDY_CALIBRATE_H
#define MEDEA_STUDY_CALIBRATE_H
#include "base/result.h"

/** Checks the file at `path`, and describes it. */
MEDEA_MUST_USE medea_status medea_study_hardware(const char *path, medea_result *result,
                                                 medea_error *err);

#endif
