#include "study/model.h"
#include "cli/command.h"

static const medea_option options[] = {
    {"output", MEDEA_OPTION_PATH, "FILE", .help = "the JSON file to write the model to"},
    {"k", MEDEA_OPTION_INTEGER, "N|auto",
     "the number of clusters (default: up to 8, or 12 for jobs)", .min = 1,
     .max = MEDEA_MOST_MODEL_CLUSTERS},
    {"representatives", MEDEA_OPTION_INTEGER, "N",
     "pick so many real rows, with weights, that stand for all", .min = 1, .max = 10000},
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_source source = medea_call_source(call);
    const medea_model_options wanted = {(size_t)medea_call_integer(call, "k", 0),
                                        (size_t)medea_call_integer(call, "representatives", 0),
                                        call->seed};
    return medea_study_model(call->study, &source, &wanted, medea_call_text(call, "output", NULL),
                             result, err);
}

const medea_command medea_model_command = {
    .name = "model",
    .arguments = "SOURCE",
    .summary = "make a workload model, or pick representative rows",
    .description = "Describes the rows by weighted clusters, each with fitted marginals and their "
                   "dependence, and a job log's arrivals, users and runs of like jobs. Says "
                   "how closely rows drawn from the model follow the source, and whether jobs "
                   "queue alike. The file is readable "
                   "JSON, holds no copy of the rows, and is what `synth` reads.",
    .examples = "model jobs.swf -o jobs.json\n"
                "model jobs --representatives 12 --csv",
    .topic = MEDEA_TOPIC_STATISTICS,
    .options = options,
    .takes = MEDEA_TAKES_SOURCE,
    .run = run,
};
