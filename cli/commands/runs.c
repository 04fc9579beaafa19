#include "cli/command.h"
#include "study/manage.h"

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    return medea_study_list(call->study, call->arguments[0], result, err);
}

const medea_command medea_runs_command = {
    .name = "runs",
    .arguments = "[RUN]",
    .summary = "list the stored runs",
    .description = "Lists the runs of the store with their sizes and parameters, or those whose "
                   "names match a glob.",
    .examples = "runs\nruns 'lulesh*'",
    .topic = MEDEA_TOPIC_STORE,
    .run = run,
};
