#include "cli/command.h"
#include "study/waits.h"

static const medea_option options[] = {
    {"patterns", MEDEA_OPTION_PATH, "FILE", .repeats = true,
     .help = "a pattern of your own, or a folder of *.pattern files"},
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    size_t count = 0;
    const char **files = medea_call_texts(call, "patterns", &count);
    return medea_study_patterns(call->arguments[0], files, count, result, err);
}

const medea_command medea_patterns_command = {
    .name = "patterns",
    .arguments = "[NAME]",
    .summary = "list the patterns that waits looks for, or show one",
    .description = "Lists the patterns of inefficiency, or prints the file that defines one: its "
                   "explanation, its advice and its SELECT. Copy one to start your own.",
    .examples = "patterns\n"
                "patterns late_sender",
    .topic = MEDEA_TOPIC_RUNS,
    .options = options,
    .run = run,
};
