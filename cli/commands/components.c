#include "study/components.h"
#include "cli/command.h"

static const medea_option options[] = {
    {"by", MEDEA_OPTION_CHOICE, MEDEA_GRANULARITIES,
     .help = "what a row is (default: region-location, job or interval)"},
    {"columns", MEDEA_OPTION_COLUMN, "A,B", .help = "the columns to give (default: all)"},
    {"where", MEDEA_OPTION_COLUMN, "EXPR", .help = "only the rows that meet an SQL condition"},
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    medea_source source = medea_call_source(call);
    source.from = medea_call_text(call, "by", NULL);
    return medea_study_components(call->study, &source, result, err);
}

const medea_command medea_components_command = {
    .name = "components",
    .arguments = "RUN",
    .summary = "list a run's workload, a row per location, region, visit, burst...",
    .description =
        "Gives each component of the workload with its parameters: its time, split by activity, "
        "its "
        "visits, messages, bytes and counters. Each moment of the run is in one component. To "
        "analyse them, give the run as a SOURCE with --from, or keep them with --save.",
    .examples = "components melt --by location\n"
                "components melt --by burst --save bursts\n"
                "cluster melt --from burst",
    .topic = MEDEA_TOPIC_RUNS,
    .options = options,
    .takes = MEDEA_TAKES_FILES | MEDEA_TAKES_RULES,
    .run = run,
};
