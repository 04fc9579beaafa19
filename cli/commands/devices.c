#include "study/devices.h"
#include "cli/command.h"

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    medea_stored_run stored;
    const medea_status status = medea_call_run(call, result, &stored, err);
    return status == MEDEA_OK ? medea_study_devices(&stored, medea_call_rules(call), result, err)
                              : status;
}

const medea_command medea_devices_command = {
    .name = "devices",
    .arguments = "RUN",
    .summary = "say what a run's GPUs did, and why they were idle",
    .description =
        "Divides each GPU's time into compute, exposed communication, exposed copies and idle "
        "time, "
        "and says whether the host, the device, copies or communication bound the run. Shows where "
        "the host was while a GPU waited for its launch, and ranks kernels, the operators that "
        "launched them, and copies.",
    .examples = "devices report.sqlite\n"
                "devices traces/ --table kernels --csv",
    .topic = MEDEA_TOPIC_RUNS,
    .takes = MEDEA_TAKES_FILES | MEDEA_TAKES_RULES,
    .run = run,
};
