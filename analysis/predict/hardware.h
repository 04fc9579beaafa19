/* A hardware file, for people. */
#ifndef MEDEA_ANALYSIS_PREDICT_HARDWARE_H
#define MEDEA_ANALYSIS_PREDICT_HARDWARE_H
#include "analysis/whatif/machine.h"
#include "base/result.h"

/** Adds its rates as findings and summary, and the tables `messages`, `collectives` and `memory`.
 */
void medea_hardware_describe(const medea_machine *machine, medea_result *result);

#endif
