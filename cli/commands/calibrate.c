#include "study/calibrate.h"
#include "base/draft.h"
#include "cli/command.h"
#include "cli/helper_program.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const medea_option options[] = {
    {"output", MEDEA_OPTION_PATH, "FILE", .help = "keep the measurements as a hardware file"}, {0}};

static medea_status measure(medea_call *call, const char *path, medea_result *result,
                            medea_error *err)
{
    const char **words = medea_pool_take(&call->pool, call->argument_count + 2, sizeof *words);
    if (!words)
        return medea_fail_memory(err);
    words[0] = path[0] == '/' ? path : medea_pool_format(&call->pool, "./%s", path);
    memcpy(words + 1, call->arguments, call->argument_count * sizeof *words);
    int exit_status = 0;
    const medea_status status = medea_helper_run("medea-calibrate", words, &exit_status, err);
    if (status != MEDEA_OK)
        return status;
    if (exit_status != 0)
        return medea_fail(err, MEDEA_ERR_IO, "the benchmarks failed, with status %d", exit_status);
    if (medea_study_hardware(path, result, NULL) != MEDEA_OK)
        return medea_fail(
            err, MEDEA_ERR_IO,
            "the benchmarks left no whole hardware file; the launcher must run the program "
            "that is put after it, and rank 0 must see the folder of %s",
            path);
    return MEDEA_OK;
}

static medea_status measure_and_forget(medea_call *call, medea_result *result, medea_error *err)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/medea-machine-XXXXXX", medea_temporary_folder());
    const int file = mkstemp(path);
    if (file < 0)
        return medea_fail(err, MEDEA_ERR_IO, "cannot create %s: %s", path, strerror(errno));
    close(file);
    const medea_status status = measure(call, path, result, err);
    unlink(path);
    medea_note(result, "`-o FILE` keeps these measurements, for `predict` and `whatif`.");
    return status;
}

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    const char *path = medea_call_text(call, "output", NULL);
    if (!path)
        return measure_and_forget(call, result, err);
    medea_draft draft;
    medea_status status = medea_draft_open(&draft, path, err);
    if (status != MEDEA_OK)
        return status;
    status = draft.part[0] ? measure(call, draft.part, result, err)
                           : medea_fail(err, MEDEA_ERR_USAGE,
                                        "-o takes a regular file, and %s is none", path);
    medea_finding(result, "The hardware file is %s.", path);
    return medea_draft_close(&draft, status, err);
}

const medea_command medea_calibrate_command = {
    .name = "calibrate",
    .arguments = "[-- LAUNCHER...]",
    .summary = "measure a machine's cores, memory and network",
    .description =
        "Measures the compute and memory rates of a core, and the time of messages and collectives "
        "by "
        "size, for `predict --machine` and `whatif --machine`. LAUNCHER starts the MPI ranks; "
        "SimGrid's "
        "smpirun calibrates a simulated platform. Without one, two ranks run on this host.",
    .examples = "calibrate -o laptop.json\n"
                "calibrate -o cluster.json -- mpirun -n 64\n"
                "calibrate -o planned.json -- smpirun -np 16 -platform cluster.xml",
    .topic = MEDEA_TOPIC_MEASURING,
    .options = options,
    .run = run,
};
