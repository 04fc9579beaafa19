#include "cli/command.h"
#include "study/waits.h"

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    medea_stored_run stored;
    const medea_status status = medea_call_run(call, result, &stored, err);
    return status == MEDEA_OK ? medea_study_check(&stored, result, err) : status;
}

const medea_command medea_check_command = {
    .name = "check",
    .arguments = "RUN",
    .summary = "tell whether a trace can be trusted",
    .description =
        "Reports clock violations and how they were corrected, messages without a partner, visits "
        "that are not entered and left in order, locations that are missing or cut off, and the "
        "share of the time that the probes took. A faulty trace is no failure of the command.",
    .examples = "check melt\n"
                "check traces.otf2 --table locations",
    .topic = MEDEA_TOPIC_RUNS,
    .takes = MEDEA_TAKES_FILES,
    .run = run,
};
