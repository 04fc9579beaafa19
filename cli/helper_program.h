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

/** The same for the helper medea-COMMAND, which does all of that command's work. If medea was
 * started for this command alone, the helper takes over the process, and so its signals. */
MEDEA_MUST_USE medea_status medea_helper_hand_over(const char *name, const char *const *arguments,
                                                   int *exit_status, medea_error *err);

/** Says that medea was started for `command` alone. */
void medea_helper_expect(const char *command);

#endif
