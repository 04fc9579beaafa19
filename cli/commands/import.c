#include "cli/command.h"
#include "study/manage.h"

static const medea_option options[] = {
    {"run", MEDEA_OPTION_TEXT, "NAME",
     .help = "the run's name (default: the input's); several inputs then form one run"},
    {"param", MEDEA_OPTION_TEXT, "K=V", "a parameter of the run, such as size=100",
     .repeats = true},
    {"replace", .help = "replace a stored run of the same name"},
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    medea_import import = {.paths = call->arguments,
                           .path_count = call->argument_count,
                           .name = medea_call_text(call, "run", NULL),
                           .replace = medea_call_has(call, "replace"),
                           .read = medea_call_read_options(call)};
    import.parameters = medea_call_texts(call, "param", &import.parameter_count);
    return medea_study_import(call->study, &import, result, err);
}

const medea_command medea_import_command = {
    .name = "import",
    .arguments = "INPUT...",
    .summary = "read monitors' files into the store",
    .description = "Reads each file or folder, plain or compressed, or - for standard input, and "
                   "finds its format by its content. Either all of them are stored or none.",
    .examples = "import scorep-run/ --param size=400\n"
                "import rank0.json rank1.json --run training\n"
                "import jobs.swf.gz times.csv",
    .topic = MEDEA_TOPIC_STORE,
    .options = options,
    .takes = MEDEA_TAKES_FORMATS,
    .run = run,
};
