#include "study/compare.h"
#include "cli/command.h"
#include "study/distributions.h"

static const medea_option options[] = {
    {"by", MEDEA_OPTION_COLUMN, "COLUMN",
     .help = "compare the groups that this column makes of one SOURCE"},
    {"split", MEDEA_OPTION_TEXT, "DATE",
     .help = "compare the jobs of one log that were submitted before and since"},
    {"baseline", MEDEA_OPTION_TEXT, "GROUP",
     .help = "the group that the others are compared with (default: the first)"},
    {"fail-above", MEDEA_OPTION_REAL, "PERCENT",
     "end with status 3 if a run or a benchmark is really this much slower than the first",
     .min = 0, .max = 1e6},
    {0}};

static medea_status compare_groups(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_group_options wanted = {
        {medea_call_text(call, "by", NULL), medea_call_text(call, "baseline", NULL), call->seed},
        .gate_percent = medea_call_real(call, "fail-above", NAN)};
    return medea_study_compare_groups(call->study, medea_call_source(call), &wanted, result, err);
}

static medea_status compare_runs(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_read_options read = medea_call_read_options(call);
    const medea_compare_options wanted = {.rules = medea_call_rules(call),
                                          .seed = call->seed,
                                          .columns = medea_call_text(call, "columns", NULL),
                                          .has_gate = medea_call_has(call, "fail-above"),
                                          .gate_percent = medea_call_real(call, "fail-above", 0)};
    medea_selection selection = {0};
    medea_status status =
        medea_study_select(call->study, call->arguments, call->argument_count,
                           medea_call_text(call, "where", NULL), &read, result, &selection, err);
    if (status == MEDEA_OK)
        status = medea_compare_sides(&selection, &wanted, result, err);
    medea_selection_release(&selection);
    if (medea_result_find(result, MEDEA_ITEM_TABLE, "regions"))
        call->first_table = "regions";
    return status;
}

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    const bool has_groups = medea_call_has(call, "by"), has_split = medea_call_has(call, "split");
    if (has_groups + has_split != (call->argument_count == 1))
        return medea_fail(
            err, MEDEA_ERR_USAGE,
            "compare takes two or more runs, or one SOURCE with --by COLUMN or --split DATE");
    if (has_split && (medea_call_has(call, "fail-above") || medea_call_has(call, "baseline")))
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "--split goes with neither --fail-above nor --baseline");
    if (has_split)
        return medea_study_compare_split(call->study, medea_call_source(call),
                                         medea_call_text(call, "split", NULL), call->seed, result,
                                         err);
    static const char *const of_groups[] = {"baseline", "from"};
    for (size_t i = 0; !has_groups && i < MEDEA_COUNT(of_groups); i++)
        if (medea_call_has(call, of_groups[i]))
            return medea_fail(err, MEDEA_ERR_USAGE,
                              "--%s goes with --by; of runs, the first is the baseline",
                              of_groups[i]);
    return has_groups ? compare_groups(call, result, err) : compare_runs(call, result, err);
}

const medea_command medea_compare_command = {
    .name = "compare",
    .arguments = "RUN... | SOURCE",
    .summary = "say what changed between runs, benchmark results or groups of rows",
    .description =
        "Aligns runs by call path, and says how much of the difference in time each "
        "region, activity, wait state and efficiency factor explains. "
        "Each RUN is a side, and the first the baseline; a quoted glob makes a side of "
        "repetitions, which tell a real difference from noise. "
        "The result files of hyperfine, Google Benchmark and pytest-benchmark are compared "
        "benchmark by benchmark. "
        "With --by or --split, it compares the distributions of one SOURCE's groups instead, by "
        "the Kolmogorov-Smirnov, Anderson-Darling, Mann-Whitney and Welch tests.",
    .examples = "compare before after\n"
                "compare 'main-*' 'branch-*' --fail-above 5\n"
                "compare old.json new.json --fail-above 5\n"
                "compare jobs.sacct --split 2024-03-01\n"
                "compare jobs --by queue --baseline 1 --columns run_time,wait_time --plot",
    .topic = MEDEA_TOPIC_RUNS,
    .options = options,
    .takes = MEDEA_TAKES_SOURCE,
    .run = run,
};
