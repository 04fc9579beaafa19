#include "cli/command.h"
#include "study/compare.h"

static const medea_option options[] = {
    {"where", MEDEA_OPTION_TEXT, "EXPR",
     .help = "keep the runs whose parameters meet this SQL condition"},
    {"over", MEDEA_OPTION_TEXT, "PARAMETER",
     .help = "the one that counts processors (default: ranks, p, nodes or the like)"},
    {"weak", MEDEA_OPTION_FLAG, .help = "the work grows with the number of processors"},
    {"choose", MEDEA_OPTION_TEXT, "A,B",
     .help = "the parameters whose best values are sought (default: each in turn)"},
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_read_options read = medea_call_read_options(call);
    const medea_compare_options wanted = {.rules = medea_call_rules(call),
                                          .over = medea_call_text(call, "over", NULL),
                                          .choose = medea_call_text(call, "choose", NULL),
                                          .weak = medea_call_has(call, "weak")};
    medea_selection selection = {.benchmarks = MEDEA_BENCHMARKS_AS_CONFIGURATIONS};
    medea_status status =
        medea_study_select(call->study, call->arguments, call->argument_count,
                           medea_call_text(call, "where", NULL), &read, result, &selection, err);
    if (status == MEDEA_OK)
        status = medea_compare_series(&selection, &wanted, result, err);
    medea_selection_release(&selection);
    return status;
}

const medea_command medea_series_command = {
    .name = "series",
    .arguments = "RUN...",
    .summary = "say how a program scales, and which configuration is best",
    .description = "Arranges runs by their parameters; those that share all are repetitions. Gives "
                   "the signatures, speedup, "
                   "efficiency, efficacy, serial fraction and POP's scaling table over the number "
                   "of processors, the fastest "
                   "configuration of each case, and each parameter's share of the variation.",
    .examples = "series 'jacobi/*'\nseries lulesh-runs/ --weak --where 's = 30' --report scaling",
    .topic = MEDEA_TOPIC_RUNS,
    .options = options,
    .takes = MEDEA_TAKES_FILES | MEDEA_TAKES_RULES,
    .run = run,
};
