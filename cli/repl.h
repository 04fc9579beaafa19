/* Lines of commands and SQL, from a terminal or a script. Both return an exit status. */
#ifndef MEDEA_CLI_REPL_H
#define MEDEA_CLI_REPL_H
#include "cli/execute.h"
#include <stdio.h>

/** Goes on after an error, and ends with 1 if there was one. `name` is for messages; may be NULL.
 */
int medea_script_run(const medea_defaults *defaults, FILE *script, const char *name);

int medea_repl_run(const medea_defaults *defaults);
bool medea_repl_is_open(void);

#endif
