#include "study/dynamics.h"
#include "cli/command.h"

static const medea_option options[] = {
    {"iteration", MEDEA_OPTION_TEXT, "REGION",
     .help = "the region whose visits are a trace's iterations (default: found)"},
    {"by", MEDEA_OPTION_COLUMN, "COLUMN",
     .help = "a series for each value of this column (default: host or run)"},
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_dynamics_options wanted = {
        {medea_call_rules(call), .iteration = medea_call_text(call, "iteration", NULL)},
        medea_call_text(call, "by", NULL),
        .seed = call->seed};
    return medea_study_dynamics(call->study, medea_call_source(call), &wanted, result, err);
}

const medea_command medea_dynamics_command = {
    .name = "dynamics",
    .arguments = "RUN|SOURCE",
    .summary = "say how a run or a series changes over time",
    .description =
        "Finds steps, trends, peaks, periods and changes of variability, with what each costs. In "
        "a trace or a "
        "dynamic profile it finds the iterations, and searches for the call paths and locations "
        "that carry a change. "
        "Of any other SOURCE it takes each column as a series, in the order of the rows.",
    .examples = "dynamics melt\n"
                "dynamics melt --iteration solve --report over-time\n"
                "dynamics timings.csv --columns seconds",
    .topic = MEDEA_TOPIC_RUNS,
    .min_arguments = 1,
    .max_arguments = 1,
    .options = options,
    .takes = MEDEA_TAKES_SOURCE,
    .saved_table = "properties",
    .run = run,
};
