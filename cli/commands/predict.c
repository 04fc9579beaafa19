#include "cli/command.h"
#include "study/scaling.h"

static const medea_option options[] = {
    {"at", MEDEA_OPTION_TEXT, "NAME=VALUE", .repeats = true,
     .help = "where to predict, a value per parameter (default: twice the largest run)"},
    {"machine", MEDEA_OPTION_PATH, "FILE", .help = "the hardware file of the machine to predict"},
    {"measured-on", MEDEA_OPTION_PATH, "FILE",
     .help = "that of the machine that the runs are from"},
    {"output", MEDEA_OPTION_PATH, "FILE",
     .help = "keep the application model; it can stand for the RUNs"},
    {"where", MEDEA_OPTION_TEXT, "EXPR",
     .help = "only the runs whose parameters meet this SQL condition"},
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_read_options read = medea_call_read_options(call);
    medea_predict_options wanted = {.machine = medea_call_text(call, "machine", NULL),
                                    .measured_on = medea_call_text(call, "measured-on", NULL),
                                    .output = medea_call_text(call, "output", NULL),
                                    .rules = medea_call_rules(call)};
    wanted.at = medea_call_texts(call, "at", &wanted.at_count);
    return medea_study_predict(call->study, call->arguments, call->argument_count,
                               medea_call_text(call, "where", NULL), &read, &wanted, result, err);
}

const medea_command medea_predict_command = {
    .name = "predict",
    .arguments = "RUN...",
    .summary = "predict a larger run or another machine from counted loops and messages",
    .description = "Models how often each loop, branch and message occurs in a series of small "
                   "runs, and what each "
                   "costs. Gives computation, communication and waiting at the target, with a 90% "
                   "interval, and the "
                   "best number of processes. Counts come from `medea cc`, from a build with "
                   "--coverage, or else from the recorded calls.",
    .examples = "predict runs/ --at n=4096\n"
                "predict runs/ --at n=4096,ranks=64 -o solver.json\n"
                "predict solver.json --at n=4096,ranks=64 --machine cluster.json",
    .topic = MEDEA_TOPIC_PREDICTION,
    .options = options,
    .takes = MEDEA_TAKES_FILES | MEDEA_TAKES_RULES,
    .run = run,
};
