#include "cli/command.h"
#include "cli/helper_program.h"
#include <string.h>

/* medea-record has the same ones, and is given them as they are. */
static const medea_option options[] = {
    {"output", MEDEA_OPTION_PATH, "DIR",
     .help = "the folder for the trace or profile; new or empty"},
    {"sample", MEDEA_OPTION_INTEGER, "HZ",
     "samples of each thread's stack per CPU second; default 181, and 0 takes none", .min = 0,
     .max = 10000},
    {"counters", MEDEA_OPTION_TEXT, "A,B",
     .help = "counters to read, by perf's or PAPI's names; default instructions,cycles where the "
             "machine has them"},
    {"profile", .help = "build profiles in the program, one for each iteration, and no trace"},
    {"budget", MEDEA_OPTION_REAL, "PERCENT",
     "profile, and drop probes until they add no more than this to the time", .min = 0.01,
     .max = 1000},
    {"build", MEDEA_OPTION_TEXT, "COMMAND",
     .help =
         "rebuilds the program with `medea cc` between rounds; else probes switch themselves off"},
    {"strategy", MEDEA_OPTION_CHOICE, "total|region|guided",
     .help = "drop the costliest probes (default), each that distorts its region, or start coarse "
             "and refine"},
    {"trace", .help = "with --budget, end by recording a trace"},
    {"filter", MEDEA_OPTION_PATH, "FILE",
     .help = "lines of `exclude PATTERN` and `include PATTERN`, for probes; default $MEDEA_FILTER"},
    {"param", MEDEA_OPTION_TEXT, "K=V", "a parameter of the run, such as size=100",
     .repeats = true},
    {"no-openmp", .help = "leave OpenMP unrecorded"},
    {"finish", MEDEA_OPTION_PATH, "DIR",
     .help = "run nothing, but write the trace from the logs that a killed job left"},
    {0}};

static size_t add_options(medea_call *call, const char **words)
{
    size_t count = 0;
    for (const medea_option *option = options; option->name; option++) {
        size_t value_count;
        const char **values = medea_call_texts(call, option->name, &value_count);
        for (size_t i = 0; i < value_count; i++)
            words[count++] = medea_pool_format(&call->pool, "--%s%s%s", option->name,
                                               option->value ? "=" : "", values[i]);
    }
    if (medea_call_has(call, "quiet"))
        words[count++] = "--quiet";
    return count;
}

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    (void)result;
    const char **words =
        medea_pool_take(&call->pool, call->given_count + call->argument_count + 2, sizeof *words);
    const size_t count = words ? add_options(call, words) : 0;
    if (!words || call->pool.failed)
        return medea_fail_memory(err);
    words[count] = "--";
    memcpy(words + count + 1, call->arguments, call->argument_count * sizeof *words);
    call->given_count = 0; /* the output is the program's alone, whatever a script's options say */
    return medea_helper_hand_over("medea-record", words, &call->exit_status, err);
}

const medea_command medea_record_command = {
    .name = "record",
    .arguments = "-o DIR -- COMMAND...",
    .summary = "measure an MPI or OpenMP program as it is",
    .description =
        "Runs COMMAND, which may be a launcher such as mpirun, and writes DIR/traces.otf2 with its "
        "MPI calls, OpenMP constructs, instrumented functions and named regions. With --profile or "
        "--budget it writes DIR/profile.bursts instead. DIR is then a "
        "RUN. The command's output and exit status pass through.",
    .examples = "record -o run -- mpirun -n 4 ./app\n"
                "record -o run --budget 3 --build make -- ./app\n"
                "record -o run --filter small.filter --param size=400 -- ./app 400",
    .topic = MEDEA_TOPIC_MEASURING,
    .options = options,
    .run = run,
};
