#include "cli/command.h"
#include "study/causes.h"
#include "study/jobs.h"

static const medea_option options[] = {
    {"scale", MEDEA_OPTION_TEXT, "REGION=F", .repeats = true,
     .help = "multiply a region's time by F: 0.5 is twice as fast"},
    {"balance", MEDEA_OPTION_TEXT, "REGION", .repeats = true,
     .help = "share a region's work evenly among the ranks and threads"},
    {"speed", MEDEA_OPTION_REAL, "F", .min = 1e-6, .max = 1e6,
     .help = "processors F times as fast"},
    {"ideal", MEDEA_OPTION_FLAG, .help = "a network without latency or limit"},
    {"latency", MEDEA_OPTION_TEXT, "T", .help = "the network's latency: seconds, or as in 2us"},
    {"bandwidth", MEDEA_OPTION_TEXT, "B",
     .help = "its bandwidth: bytes a second, or as in 12.5GB/s or 100Gbit/s"},
    {"machine", MEDEA_OPTION_PATH, "FILE", .help = "the hardware file of the machine to predict"},
    {"measured-on", MEDEA_OPTION_PATH, "FILE",
     .help = "that of the machine that the trace is from"},
    {"save-run", MEDEA_OPTION_TEXT, "NAME", .help = "store the replayed trace as a run"},
    {"policy", MEDEA_OPTION_TEXT, "easy|fcfs",
     .help = "of jobs: schedule with or without backfilling"},
    {"processors", MEDEA_OPTION_TEXT, "N", .help = "of jobs: the machine's size, or as in +20%"},
    {"load", MEDEA_OPTION_TEXT, "X",
     .help = "of jobs: the work offered over the logged machine's capacity, or as in +20%"},
    {"limits", MEDEA_OPTION_TEXT, "logged|exact",
     .help = "of jobs: the time limits that the scheduler sees"},
    {"where", MEDEA_OPTION_TEXT, "EXPR",
     .help = "of jobs: keep those that meet this SQL condition"},
    {0}};

static const char *const of_jobs[] = {"policy", "processors", "load", "limits", NULL};

static bool is_of_jobs(const char *name)
{
    for (const char *const *own = of_jobs; *own; own++)
        if (strcmp(*own, name) == 0)
            return true;
    return false;
}

static medea_status check_options(const medea_call *call, bool has_jobs, medea_error *err)
{
    for (const medea_option *option = options; option->name; option++)
        if (medea_call_has(call, option->name) && is_of_jobs(option->name) != has_jobs &&
            strcmp(option->name, "speed") != 0 && strcmp(option->name, "where") != 0)
            return medea_fail(err, MEDEA_ERR_USAGE, "--%s is for %s, and %s is none", option->name,
                              has_jobs ? "a trace" : "a job log", call->arguments[0]);
    return MEDEA_OK;
}

static medea_status replay_jobs(medea_call *call, const medea_dataset *jobs, medea_result *result,
                                medea_error *err)
{
    const medea_job_whatif_options wanted = {
        medea_call_text(call, "policy", NULL), medea_call_text(call, "processors", NULL),
        medea_call_text(call, "load", NULL),   medea_call_text(call, "limits", NULL),
        medea_call_real(call, "speed", 0),     call->seed};
    return medea_study_job_whatif(jobs, &wanted, result, err);
}

static medea_status replay_trace(medea_call *call, const medea_stored_run *stored,
                                 medea_result *result, medea_error *err)
{
    medea_whatif_options changes = {.rules = medea_call_rules(call),
                                    .speed = medea_call_real(call, "speed", 0),
                                    .ideal = medea_call_has(call, "ideal"),
                                    .latency = medea_call_text(call, "latency", NULL),
                                    .bandwidth = medea_call_text(call, "bandwidth", NULL),
                                    .machine = medea_call_text(call, "machine", NULL),
                                    .measured_on = medea_call_text(call, "measured-on", NULL),
                                    .save_name = medea_call_text(call, "save-run", NULL)};
    changes.scales = medea_call_texts(call, "scale", &changes.scale_count);
    changes.balanced = medea_call_texts(call, "balance", &changes.balanced_count);
    return medea_study_whatif(call->study, stored, changes, result, err);
}

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    medea_stored_run stored = {0};
    medea_dataset jobs = {0};
    medea_status status =
        medea_study_run_or_jobs(call->study, medea_call_source(call), result, &stored, &jobs, err);
    if (status == MEDEA_OK)
        status = check_options(call, jobs.table != NULL, err);
    if (status == MEDEA_OK)
        status = jobs.table ? replay_jobs(call, &jobs, result, err)
                            : replay_trace(call, &stored, result, err);
    medea_dataset_release(&jobs);
    return status;
}

const medea_command medea_whatif_command = {
    .name = "whatif",
    .arguments = "RUN|JOBS",
    .summary = "replay a trace or a job log with other code, hardware or scheduling",
    .description =
        "Predicts how long a traced run would take after a change, keeping the dependencies of its "
        "messages, collectives, barriers and locks. Changes combine. A REGION is a name or a glob, "
        "and includes the computation that it calls. "
        "A job log is replayed under a batch scheduler, and checked against its own waits. Its "
        "options take lists, as in --processors 100,120, and every combination is tried.",
    .examples = "whatif melt --scale solve=0.5\n"
                "whatif melt --latency 2us --bandwidth 100Gbit/s\n"
                "whatif melt --balance solve --save-run balanced\n"
                "whatif jobs.swf --policy easy,fcfs --processors +10%,+25%",
    .topic = MEDEA_TOPIC_PREDICTION,
    .options = options,
    .takes = MEDEA_TAKES_FILES | MEDEA_TAKES_RULES,
    .run = run,
};
