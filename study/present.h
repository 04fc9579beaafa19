/* Showing a result's figures: in a report, in a file or in the terminal. */
#ifndef MEDEA_STUDY_PRESENT_H
#define MEDEA_STUDY_PRESENT_H
#include "plots/plots.h"

/** Writes the report of `result` into `folder`; its tables can still be read afterwards. */
MEDEA_MUST_USE medea_status medea_present_report(medea_result *result, const char *folder,
                                                 medea_error *err);

#endif
