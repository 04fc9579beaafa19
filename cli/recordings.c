#include "cli/recordings.h"
#include "cli/helper_program.h"
#include <glob.h>
#include <string.h>
#include <unistd.h>

#define RUN_NOTES "/raw/run"

static medea_status finish_folder(medea_pool *pool, const char *folder, medea_error *err)
{
    if (access(medea_pool_format(pool, "%s" RUN_NOTES, folder), F_OK) != 0 ||
        access(medea_pool_format(pool, "%s/traces.otf2", folder), F_OK) == 0)
        return MEDEA_OK;
    int exit_status = 0; /* quiet, because the trace's warnings come with reading it */
    const medea_status status = medea_helper_run(
        "medea-record", (const char *[]){"--quiet", "--finish", folder, NULL}, &exit_status, err);
    if (status == MEDEA_OK && exit_status != 0)
        return medea_fail(err, MEDEA_ERR_DATA, "%s has no trace yet", folder);
    return status;
}

/* The text may be a recording, a glob of them, or a folder of them. */
static medea_status finish_named(medea_pool *pool, const char *text, medea_error *err)
{
    medea_status status = finish_folder(pool, text, err);
    glob_t found = {0};
    glob(medea_pool_format(pool, "%s" RUN_NOTES, text), 0, NULL, &found);
    glob(medea_pool_format(pool, "%s/*" RUN_NOTES, text), GLOB_APPEND, NULL, &found);
    for (size_t i = 0; status == MEDEA_OK && i < found.gl_pathc; i++) {
        char *folder = found.gl_pathv[i];
        folder[strlen(folder) - strlen(RUN_NOTES)] = '\0';
        status = finish_folder(pool, folder, err);
    }
    globfree(&found);
    return status;
}

medea_status medea_finish_recordings(medea_call *call, medea_error *err)
{
    if (call->command->topic == MEDEA_TOPIC_MEASURING) /* its arguments are another program's */
        return MEDEA_OK;
    medea_status status = MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < call->argument_count; i++)
        if (call->arguments[i][0])
            status = finish_named(&call->pool, call->arguments[i], err);
    return status;
}
