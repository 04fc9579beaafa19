#include "cli/command.h"
#include "study/causes.h"

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    medea_stored_run stored;
    const medea_status status = medea_call_run(call, result, &stored, err);
    return status == MEDEA_OK ? medea_study_efficiency(&stored, medea_call_rules(call), result, err)
                              : status;
}

const medea_command medea_efficiency_command = {
    .name = "efficiency",
    .arguments = "RUN",
    .summary = "split a run's parallel efficiency into its factors",
    .description = "Gives the POP model's factors for an MPI, OpenMP or hybrid run: load balance "
                   "and communication, "
                   "and for a trace serialisation and transfer, which a replay on a perfect "
                   "network tells apart. "
                   "Indices of dispersion show which regions, activities and locations are uneven.",
    .examples = "efficiency melt\n"
                "efficiency profile.cubex --table locations",
    .topic = MEDEA_TOPIC_RUNS,
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = MEDEA_TAKES_FILES | MEDEA_TAKES_RULES,
    .run = run,
};
