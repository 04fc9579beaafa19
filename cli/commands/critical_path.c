#include "cli/command.h"
#include "study/causes.h"

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    medea_stored_run stored;
    const medea_status status = medea_call_run(call, result, &stored, err);
    return status == MEDEA_OK
               ? medea_study_critical_path(&stored, medea_call_rules(call), result, err)
               : status;
}

const medea_command medea_critical_path_command = {
    .name = "critical-path",
    .arguments = "RUN",
    .summary = "find what decides a run's length, and who causes the waiting",
    .description =
        "Follows a trace back from its end, through each wait to the rank or thread that was late, "
        "and "
        "sums that path by region and location. Charges all waiting to the delays that cause it, "
        "directly or by making others late in turn.",
    .examples = "critical-path melt\n"
                "critical-path traces.otf2 --table delays --csv",
    .topic = MEDEA_TOPIC_RUNS,
    .takes = MEDEA_TAKES_FILES | MEDEA_TAKES_RULES,
    .run = run,
};
