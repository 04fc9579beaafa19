#include "cli/command.h"
#include "study/causes.h"
#include "study/jobs.h"

static const medea_option options[] = {{"where", MEDEA_OPTION_TEXT, "EXPR",
                                        .help = "of jobs: keep those that meet this SQL condition"},
                                       {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    medea_stored_run stored = {0};
    medea_dataset jobs = {0};
    medea_status status =
        medea_study_run_or_jobs(call->study, medea_call_source(call), result, &stored, &jobs, err);
    if (status == MEDEA_OK)
        status = jobs.table ? medea_study_job_efficiency(&jobs, result, err)
                            : medea_study_efficiency(&stored, medea_call_rules(call), result, err);
    medea_dataset_release(&jobs);
    return status;
}

const medea_command medea_efficiency_command = {
    .name = "efficiency",
    .arguments = "RUN|JOBS",
    .summary = "split a run's parallel efficiency into factors, or say who wastes a cluster",
    .description = "Gives the POP model's factors for an MPI, OpenMP or hybrid run: load balance "
                   "and communication, "
                   "and for a trace serialisation and transfer, which a replay on a perfect "
                   "network tells apart. "
                   "Indices of dispersion show which regions, activities and locations are uneven. "
                   "Of a job log, it ranks users, accounts and partitions by what they held and "
                   "did not use, and says who waits.",
    .examples = "efficiency melt\n"
                "efficiency profile.cubex --table locations\n"
                "efficiency jobs.sacct --table waste_by_account",
    .topic = MEDEA_TOPIC_RUNS,
    .options = options,
    .takes = MEDEA_TAKES_FILES | MEDEA_TAKES_RULES,
    .run = run,
};
