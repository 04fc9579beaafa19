#include "cli/command.h"
#include "study/causes.h"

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
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    medea_whatif_options changes = {.common.rules = medea_call_rules(call),
                                    .speed = medea_call_real(call, "speed", 0),
                                    .ideal = medea_call_has(call, "ideal"),
                                    .latency = medea_call_text(call, "latency", NULL),
                                    .bandwidth = medea_call_text(call, "bandwidth", NULL),
                                    .machine = medea_call_text(call, "machine", NULL),
                                    .measured_on = medea_call_text(call, "measured-on", NULL),
                                    .save_name = medea_call_text(call, "save-run", NULL)};
    changes.scales = medea_call_texts(call, "scale", &changes.scale_count);
    changes.balanced = medea_call_texts(call, "balance", &changes.balanced_count);
    medea_stored_run stored;
    const medea_status status = medea_call_run(call, result, &stored, err);
    return status == MEDEA_OK ? medea_study_whatif(call->study, &stored, changes, result, err)
                              : status;
}

const medea_command medea_whatif_command = {
    .name = "whatif",
    .arguments = "RUN",
    .summary = "replay a trace with faster code, even load or another network",
    .description =
        "Predicts how long a traced run would take after a change, keeping the dependencies of its "
        "messages, collectives, barriers and locks. Changes combine. A REGION is a name or a glob, "
        "and "
        "includes the computation that it calls.",
    .examples = "whatif melt --scale solve=0.5\n"
                "whatif melt --latency 2us --bandwidth 100Gbit/s\n"
                "whatif melt --balance solve --save-run balanced",
    .topic = MEDEA_TOPIC_PREDICTION,
    .min_arguments = 1,
    .max_arguments = 1,
    .options = options,
    .takes = MEDEA_TAKES_FILES | MEDEA_TAKES_RULES,
    .run = run,
};
