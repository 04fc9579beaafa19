/* The options of a command, its own and the shared ones, and parsing words into a call. */
#ifndef MEDEA_CLI_OPTIONS_H
#define MEDEA_CLI_OPTIONS_H
#include "cli/command.h"

struct medea_given {
    const medea_option *option;
    const char *value;
};

/** The options that every command takes; ends with {0}. */
extern const medea_option medea_common_options[];

/** Walks the options of `command` (NULL: the common ones alone): its own first. NULL at the end. */
const medea_option *medea_option_at(const medea_command *command, size_t index);

/** The option that `word` ("--seed", "--seed=3" or "-o") names, or NULL. */
const medea_option *medea_option_find(const medea_command *command, const char *word);

/** Adds `words` to `call`, whose command is set. It may be called again with more. */
MEDEA_MUST_USE medea_status medea_call_parse(medea_call *call, const char *const *words,
                                             size_t count, medea_error *err);

/** Checks that the call has all that its command requires, and no more. */
MEDEA_MUST_USE medea_status medea_call_check(const medea_call *call, medea_error *err);

/** Keeps the likeliest of several words that a mistyped `word` may have meant. */
typedef struct {
    const char *word, *best;
    size_t distance;
} medea_guess;
void medea_guess_offer(medea_guess *guess, const char *candidate);

#endif
