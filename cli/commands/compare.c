#include "cli/command.h"
#include "study/distributions.h"

static const medea_option options[] = {
    {"by", MEDEA_OPTION_COLUMN, "COLUMN", "the column whose values make the groups",
     .required = true},
    {"baseline", MEDEA_OPTION_TEXT, "GROUP",
     .help = "the group that the others are compared with (default: the first)"},
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_distribution_options wanted = {medea_call_text(call, "by", NULL),
                                               medea_call_text(call, "baseline", NULL), call->seed};
    return medea_study_compare_groups(call->study, medea_call_source(call), &wanted, result, err);
}

const medea_command medea_compare_command = {
    .name = "compare",
    .arguments = "SOURCE",
    .summary = "say whether distributions differ between groups, and by how much",
    .description = "Divides the rows into groups, and compares each column of each group with the "
                   "baseline's by the Kolmogorov-Smirnov, Anderson-Darling, Mann-Whitney and Welch "
                   "tests, with Holm's correction. Also gives the Wasserstein distance, Cliff's "
                   "delta, and the ratio of the medians with its interval.",
    .examples = "compare timings.csv --by version\n"
                "compare jobs --by queue --baseline 1 --columns run_time,wait_time --plot",
    .topic = MEDEA_TOPIC_STATISTICS,
    .min_arguments = 1,
    .max_arguments = 1,
    .options = options,
    .takes = MEDEA_TAKES_SOURCE,
    .run = run,
};
