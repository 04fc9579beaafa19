/* The command that a report's timeline offers for a closer look. */
#ifndef MEDEA_STUDY_WINDOW_COMMAND_H
#define MEDEA_STUDY_WINDOW_COMMAND_H
#include "study/report.h"

/** `run` is a RUN, and `store` the path of the store that has it, or NULL. */
void medea_offer_window_command(const char *run, const char *store,
                                const medea_report_options *options, medea_result *result);

#endif
