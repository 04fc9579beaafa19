/* The commands of sqlite3's shell that its users type by habit: .tables, .schema, .mode... */
#ifndef MEDEA_CLI_DOT_COMMANDS_H
#define MEDEA_CLI_DOT_COMMANDS_H
#include "base/draft.h"
#include "cli/execute.h"

/** What they have set for later lines. Starts with `defaults`, and 0 for the rest. */
typedef struct {
    medea_defaults defaults;
    bool has_ended, shows_time;
    medea_draft output; /* where standard output goes, if its `stream` is open */
    bool is_output_once;
    int usual_output; /* a descriptor, meanwhile */
    medea_pool pool;
} medea_session;

/** The words of one of medea's own commands; none for a count of 0. */
typedef struct {
    const char *words[4];
    size_t count;
} medea_dot_equivalent;

/** Whether `line` starts with a dot and a letter. */
bool medea_is_dot_command(const char *line);

/** The name of a dot command, with its dot; NULL past the last. */
const char *medea_dot_command_name(size_t index);

/** Does what `words` ask, or says in `*instead` which command does it. */
MEDEA_MUST_USE medea_status medea_dot_command_run(medea_session *session, const char *const *words,
                                                  size_t count, medea_dot_equivalent *instead,
                                                  medea_error *err);

/** Ends `.output` or `.once`, if one holds. The file changes only if `status` is OK. */
MEDEA_MUST_USE medea_status medea_session_end_output(medea_session *session, medea_status status,
                                                     medea_error *err);

const char *medea_session_store(const medea_session *session);

#endif
