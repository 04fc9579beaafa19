/* What the build makes from the table of commands. */
#ifndef MEDEA_CLI_MANUAL_MANUAL_H
#define MEDEA_CLI_MANUAL_MANUAL_H
#include <stdio.h>

void medea_write_man_page(FILE *stream);
void medea_write_bash_completion(FILE *stream);
void medea_write_zsh_completion(FILE *stream);

#endif
