#include "cli/command.h"
#include "study/model.h"

static const medea_option options[] = {
    {"output", MEDEA_OPTION_PATH, "FILE", "the file to write: SWF if it ends in .swf, else CSV",
     .required = true},
    {"rows", MEDEA_OPTION_INTEGER, "N", "how many rows (default: as many as the model's source)",
     .min = 1, .max = 1e12},
    {"load", MEDEA_OPTION_REAL, "X",
     "the work offered over the machine's capacity, such as 0.9 (default: the source's rate)",
     .min = 1e-6, .max = 1000},
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_synth_options wanted = {(size_t)medea_call_integer(call, "rows", 0),
                                        medea_call_real(call, "load", 0), .seed = call->seed};
    return medea_study_synth(call->arguments[0], wanted, medea_call_text(call, "output", NULL),
                             result, err);
}

const medea_command medea_synth_command = {
    .name = "synth",
    .arguments = "FILE",
    .summary = "draw a synthetic workload from a model",
    .description = "Draws any number of rows from a file that `model` wrote. For jobs, --load "
                   "changes how fast they arrive, and keeps their sizes and the daily and weekly "
                   "cycle. Another --seed gives another workload.",
    .examples = "synth jobs.json --rows 100000 --load 0.9 -o heavy.swf\n"
                "synth bursts.json --rows 500 --seed 2 -o bursts.csv",
    .topic = MEDEA_TOPIC_STATISTICS,
    .options = options,
    .run = run,
};
