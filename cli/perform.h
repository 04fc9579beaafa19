/* Carrying out a parsed call, up to its result: what the command line and the library share. */
#ifndef MEDEA_CLI_PERFORM_H
#define MEDEA_CLI_PERFORM_H
#include "cli/command.h"

/** Runs the command on the call's study, which is set, and does what --report and --save ask. */
MEDEA_MUST_USE medea_status medea_call_perform(medea_call *call, medea_result *result,
                                               medea_error *err);

/** The table called `name`, or the first for NULL. "summary" is the summary as one row. */
MEDEA_MUST_USE medea_status medea_find_table(medea_result *result, const char *name,
                                             medea_item **out, medea_error *err);

#endif
