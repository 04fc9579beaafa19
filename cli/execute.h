/* Running one command line, from its words to its exit status. */
#ifndef MEDEA_CLI_EXECUTE_H
#define MEDEA_CLI_EXECUTE_H
#include "cli/command.h"

enum { MEDEA_EXIT_DONE, MEDEA_EXIT_FAILED, MEDEA_EXIT_USAGE, MEDEA_EXIT_GATE };

/** What holds for every line of a REPL or script. */
typedef struct {
    const struct medea_given *options; /* a line's own come after these */
    size_t option_count;
    const char *place; /* "FILE: line 3", put before errors; or NULL */
} medea_defaults;

/** `words` start with the command. Prints the result, the warnings and any error. */
int medea_execute(const medea_defaults *defaults, const char *const *words, size_t count);

/** The store that a call with these options uses. */
const char *medea_store_path(const medea_call *call);

#endif
