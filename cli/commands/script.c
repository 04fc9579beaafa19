#include "cli/repl.h"
#include <errno.h>
#include <string.h>

enum { DEEPEST_NESTING = 32 };

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    (void)result;
    static int depth;
    const char *path = call->arguments[0];
    if (depth == DEEPEST_NESTING)
        return medea_fail(err, MEDEA_ERR_DATA, "scripts run each other over %d deep",
                          DEEPEST_NESTING);
    FILE *script = fopen(path, "re");
    if (!script)
        return medea_fail(err, MEDEA_ERR_IO, "%s: %s", path, strerror(errno));
    const medea_defaults defaults = {.options = call->given, .option_count = call->given_count};
    depth++;
    call->exit_status = medea_script_run(&defaults, script, path);
    depth--;
    const bool is_unreadable = ferror(script) != 0;
    fclose(script);
    call->given_count = 0; /* its options were for its lines; it has no result of its own */
    return is_unreadable ? medea_fail(err, MEDEA_ERR_IO, "%s: cannot be read as a script", path)
                         : MEDEA_OK;
}

const medea_command medea_script_command = {
    .name = "script",
    .arguments = "FILE",
    .summary = "run a file of commands and SQL",
    .description = "Runs the lines of FILE as the REPL would, with these options. It goes on after "
                   "an error, and ends with status 1 if there was one.",
    .examples = "script nightly.medea --db nightly.db",
    .topic = MEDEA_TOPIC_STORE,
    .run = run,
};
