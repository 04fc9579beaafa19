/* Running the user's command as if medea-record were not in between. */
#ifndef MEDEA_RECORD_COMMAND_H
#define MEDEA_RECORD_COMMAND_H
#include <stdio.h>
#include <sys/types.h>

/** Is called in the new process, before the command starts. */
typedef void medea_preparation(const void *argument);

/** One that sends all output to the file `log`, unless that is NULL. */
medea_preparation medea_command_redirect;

/** To be called before a command starts that must get no signal twice. */
void medea_command_expect_signals(void);

/** Returns 0, or the errno that kept it from starting. The signals that are passed on stay blocked
 * from here on, so that the recording gets written. */
int medea_command_start(char *const *command, medea_preparation *prepare, const void *argument,
                        pid_t *child);

/** Passes signals on until it ends, and returns its wait status. `notes` may be NULL. */
int medea_command_wait(pid_t child, FILE *notes);

/** Dies of the signal that the command died of, or else returns its exit status. */
int medea_command_pass_on(int status);

#endif
