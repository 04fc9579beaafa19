/* Running the user's command as if medea-record were not in between. */
#ifndef MEDEA_RECORD_COMMAND_H
#define MEDEA_RECORD_COMMAND_H
#include <stdio.h>

/** Runs it to its end, passing signals on, and sets its wait status. Returns 0, or the errno that
 * kept it from starting. Those signals stay blocked afterwards, so that the trace gets written. */
int medea_command_run(char *const *command, FILE *notes, int *status);

/** Dies of the signal that the command died of, or else returns its exit status. */
int medea_command_pass_on(int status);

#endif
