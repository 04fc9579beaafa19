#include "cli/help.h"

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    (void)result;
    const medea_command *command =
        call->argument_count ? medea_command_find(call->arguments[0]) : NULL;
    if (call->argument_count && !command)
        return medea_unknown_command(call->arguments[0], err);
    if (command)
        medea_help_on(stdout, command);
    else
        medea_help_overview(stdout);
    return MEDEA_OK;
}

const medea_command medea_help_command = {
    .name = "help",
    .arguments = "[COMMAND]",
    .summary = "list the commands, or explain one",
    .description = "Lists the commands, or explains one with its options and examples.",
    .topic = MEDEA_TOPIC_REPORTS,
    .run = run,
};
