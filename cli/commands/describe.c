#include "cli/command.h"
#include "study/statistics.h"

static const medea_option options[] = {
    {"by", MEDEA_OPTION_COLUMN, "COLUMN", .help = "describe each value of this column apart"},
    {"spearman", .help = "add rank correlations"},
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_describe_options wanted = {medea_call_text(call, "by", NULL),
                                           medea_call_has(call, "spearman")};
    return medea_study_describe(call->study, medea_call_source(call), &wanted, result, err);
}

const medea_command medea_describe_command = {
    .name = "describe",
    .arguments = "SOURCE",
    .summary = "give each column's moments and quantiles, and the correlations",
    .description = "Describes each column of numbers over the values that it has, and correlates "
                   "each pair over the rows that have both. The table `columns` holds every "
                   "statistic in full precision.",
    .examples = "describe jobs.swf\n"
                "describe jobs --columns run_time,wait_time --by queue\n"
                "describe timings.csv --table columns",
    .topic = MEDEA_TOPIC_STATISTICS,
    .options = options,
    .takes = MEDEA_TAKES_SOURCE,
    .run = run,
};
