#include "study/dynamics.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include <string.h>

static const medea_option options[] = {
    {"by", MEDEA_OPTION_COLUMN, "COLUMN",
     .help = "a series for each value of this column (default: host or run)"},
    {"follow", .help = "watch a running `record --profile`, and report each change as it happens"},
    {0}};

static void print_finding(const char *sentence)
{
    medea_print_wrapped(stdout, sentence, 0, 2);
    fflush(stdout);
}

static void print_aside(const char *sentence)
{
    medea_print_message("finding", sentence);
}

static void print_nothing(const char *sentence)
{
    (void)sentence;
}

static medea_status follow(medea_call *call, medea_result *result, medea_error *err)
{
    static const char *const others[] = {"iteration", "by",   "columns", "where",     "from",
                                         "report",    "plot", "window",  "iterations"};
    for (size_t i = 0; i < MEDEA_COUNT(others); i++)
        if (medea_call_has(call, others[i]))
            return medea_fail(err, MEDEA_ERR_USAGE, "--follow does not go with --%s", others[i]);
    /* Output for programs is one whole, at the end. */
    const bool is_whole = medea_call_has(call, "json") || medea_call_has(call, "csv") ||
                          medea_call_has(call, "table");
    const medea_follow_options wanted = {medea_call_rules(call),
                                         !is_whole                       ? print_finding
                                         : medea_call_has(call, "quiet") ? print_nothing
                                                                         : print_aside,
                                         is_whole};
    medea_progress_hide();
    return medea_study_follow(call->arguments[0], &wanted, result, err);
}

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    if (medea_call_has(call, "follow"))
        return follow(call, result, err);
    const medea_dynamics_options wanted = {
        {medea_call_rules(call), .iteration = medea_call_text(call, "iteration", NULL)},
        medea_call_text(call, "by", NULL),
        .lists_all = strcmp(medea_call_text(call, "table", ""), "iterations") == 0};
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
        "Of any other SOURCE it takes each column as a series, by date or else by row.",
    .examples = "dynamics melt\n"
                "dynamics melt --iteration solve --report over-time\n"
                "dynamics recording --follow\n"
                "dynamics timings.csv --columns seconds",
    .topic = MEDEA_TOPIC_RUNS,
    .options = options,
    .takes = MEDEA_TAKES_SOURCE,
    .saved_table = "properties",
    .run = run,
};
