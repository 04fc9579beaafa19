/* Completing the word at the end of a line: commands, options, runs, tables, columns and files. */
#ifndef MEDEA_CLI_COMPLETE_H
#define MEDEA_CLI_COMPLETE_H
#include "study/study.h"

/** Adds the candidates to `out`, and returns the length of the part that each would replace. */
size_t medea_complete(medea_study *study, const char *line, medea_names *out);

#endif
