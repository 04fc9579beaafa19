/* Running the real compiler. */
#ifndef MEDEA_CC_COMPILER_H
#define MEDEA_CC_COMPILER_H
#include "record/cc/arguments.h"

/** Runs it, frees the list, and returns its status as a shell would. Its output goes to the file
 * `log`, or for NULL to the user. */
int medea_compiler_run(medea_words words, const char *log);

/** A command that makes `output` from `source` alone, with `step` being "-E" or "-S". */
medea_words medea_compiler_step(const medea_arguments *arguments, const medea_word *source,
                                const char *step, const char *output);

/** Returns a path, to be freed, in a folder that is removed when the program ends. */
char *medea_scratch_path(const char *name);

#endif
