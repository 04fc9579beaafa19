/* Help, made from the table of commands. */
#ifndef MEDEA_CLI_HELP_H
#define MEDEA_CLI_HELP_H
#include "cli/command.h"
#include <stdio.h>

void medea_help_overview(FILE *stream);
void medea_help_on(FILE *stream, const medea_command *command);

/** Fails with a message that offers the command most like `name`. */
medea_status medea_unknown_command(const char *name, medea_error *err);

#endif
