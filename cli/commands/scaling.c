#include "study/scaling.h"
#include "cli/command.h"

static const medea_option options[] = {
    {"at", MEDEA_OPTION_TEXT, "NAME=VALUE", .repeats = true,
     .help = "where to predict, a value per parameter (default: twice the largest run)"},
    {"metric", MEDEA_OPTION_TEXT, "A,B",
     .help = "the metrics to model; the first is ranked (default: all that add up)"},
    {"inclusive", MEDEA_OPTION_FLAG, .help = "count each call path with its callees"},
    {"where", MEDEA_OPTION_TEXT, "EXPR",
     .help = "only the runs whose parameters meet this SQL condition"},
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_read_options read = medea_call_read_options(call);
    medea_scaling_options wanted = {.metrics = medea_call_text(call, "metric", NULL),
                                    .inclusive = medea_call_has(call, "inclusive")};
    wanted.at = medea_call_texts(call, "at", &wanted.at_count);
    return medea_study_scaling(call->study, call->arguments, call->argument_count,
                               medea_call_text(call, "where", NULL), &read, &wanted, result, err);
}

const medea_command medea_scaling_command = {
    .name = "scaling",
    .arguments = "RUN...",
    .summary = "model how each region grows with the parameters, and predict a larger run",
    .description = "Finds a formula for each call path and metric of a series of runs, over the "
                   "one to three parameters that they vary, and predicts with a 90% interval. "
                   "It ranks the regions at the target, and names the run to measure next. "
                   "A RUN may be a folder of runs, a quoted glob, or an input file of Extra-P.",
    .examples = "scaling runs/ --at p=4096\n"
                "scaling 'lulesh.*' --at p=1000,size=60 --report larger\n"
                "scaling runs/ --where 'p < 343' --at p=343 --metric bytes_sent",
    .topic = MEDEA_TOPIC_PREDICTION,
    .options = options,
    .takes = MEDEA_TAKES_FILES,
    .run = run,
};
