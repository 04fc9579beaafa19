/* `medea record --budget`: measuring, dropping probes and measuring again, until the overhead fits.
 */
#ifndef MEDEA_RECORD_BUDGET_H
#define MEDEA_RECORD_BUDGET_H
#include "record/launcher/options.h"

/** Leaves the last good measurement and its selection in the folder. Returns the wait status of
 * the build or run that failed, or 0. */
int medea_budget_record(const medea_record_options *options);

#endif
