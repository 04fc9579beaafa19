#include "cli/command.h"
#include "study/manage.h"

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    return medea_study_remove(call->study, call->arguments, call->argument_count, result, err);
}

const medea_command medea_remove_command = {
    .name = "remove",
    .arguments = "RUN...",
    .summary = "remove runs or saved tables from the store",
    .description = "Removes runs, named or matched by a glob, with all that belongs to them, or "
                   "tables kept by --save. Either all of them go or none.",
    .examples = "remove warm-up\nremove 'trial-*'",
    .topic = MEDEA_TOPIC_STORE,
    .run = run,
};
