/* Running the programs that come with medea, such as the recorder. */
#ifndef MEDEA_CLI_HELPER_PROGRAM_H
#define MEDEA_CLI_HELPER_PROGRAM_H
#include "base/fail.h"

/**
 * Runs the program `name` with `arguments`, which end with NULL, and waits for it. It is found
 * beside medea, in the build tree or where it was installed. Signals sent to medea are passed on.
 * `*exit_status` is the program's, or 128 plus the signal that ended it.
 */
MEDEA_MUST_USE medea_status medea_helper_run(const char *name, const char *const *arguments,
                                             int *exit_status, medea_error *err);

#endif
