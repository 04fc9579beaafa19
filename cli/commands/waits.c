#include "study/waits.h"
#include "cli/command.h"

static const medea_option options[] = {
    {"patterns", MEDEA_OPTION_PATH, "FILE", .repeats = true,
     .help = "a pattern of your own, or a folder of *.pattern files"},
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    size_t count = 0;
    const char **files = medea_call_texts(call, "patterns", &count);
    medea_stored_run stored;
    const medea_status status = medea_call_run(call, result, &stored, err);
    return status == MEDEA_OK ? medea_study_waits(&stored, files, count, result, err) : status;
}

const medea_command medea_waits_command = {
    .name = "waits",
    .arguments = "RUN",
    .summary = "find where ranks and threads wait, and what it costs",
    .description =
        "Searches a trace for late senders, waits in collectives and barriers, lock contention and "
        "the other patterns that `patterns` lists. Ranks the time lost by pattern, call path and "
        "location, and names the worst instances. For a stored run, the totals are kept in the SQL "
        "tables waits and wait_patterns.",
    .examples = "waits melt\n"
                "waits melt --patterns large_late_message.pattern\n"
                "waits traces.otf2 --report waits",
    .topic = MEDEA_TOPIC_RUNS,
    .options = options,
    .takes = MEDEA_TAKES_FILES,
    .run = run,
};
