#include "record/launcher/session.h"
#include "record/archive/finish.h"
#include "record/common/samples.h"
#include "record/launcher/command.h"
#include "record/launcher/environment.h"
#include "record/launcher/line_counts.h"
#include "record/launcher/run_notes.h"
#include "record/launcher/sampling.h"
#include "record/support/support.h"
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_empty_folder(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    int entries = 0;
    while (entries <= 2 && readdir(folder))
        entries++;
    closedir(folder);
    return entries <= 2;
}

bool medea_session_make_folder(const char *folder)
{
    char *above = medea_text("%s", folder);
    for (char *slash = above; (slash = strchr(slash + 1, '/')) && slash[strspn(slash, "/")];) {
        *slash = '\0';
        mkdir(above, 0777);
        *slash = '/';
    }
    free(above);
    if (mkdir(folder, 0777) == 0)
        return true;
    if (errno != EEXIST)
        medea_die("cannot create %s: %s", folder, strerror(errno));
    if (!is_empty_folder(folder))
        medea_die("%s exists already, and is not overwritten; remove it or choose another", folder);
    return false;
}

static char *make_raw_folder(const char *folder)
{
    char *relative = medea_text("%s/raw", folder);
    char *raw = mkdir(relative, 0777) == 0 ? realpath(relative, NULL) : NULL;
    if (!raw)
        medea_die("cannot create %s: %s", relative, strerror(errno));
    free(relative);
    return raw;
}

static void write_raw(const char *raw, const char *name, const char *bytes, size_t size)
{
    char *path = medea_text("%s/%s", raw, name);
    medea_write_file(path, bytes, size);
    free(path);
}

void medea_session_begin(medea_session *session)
{
    char *sampling = medea_sampling_request(session->options);
    session->is_new_folder = medea_session_make_folder(session->folder);
    session->raw = make_raw_folder(session->folder);
    session->preload = medea_environment_preload("libmedea-record.so", session->raw);
    write_raw(session->raw, MEDEA_SAMPLING_FILE, sampling, strlen(sampling));
    free(sampling);
    if (session->rules.size > 0)
        write_raw(session->raw, "filter", session->rules.bytes, session->rules.size);
    if (session->options->without_openmp)
        write_raw(session->raw, MEDEA_RAW_NO_OPENMP, "", 0);
    if (session->profiles) {
        char *budget = medea_text("%" PRIu64, session->budget_ppm);
        write_raw(session->raw, "profile", budget, strlen(budget));
        free(budget);
    }
    session->notes = medea_run_notes_begin(session->raw, session->options);
}

static void enter_environment(const void *argument)
{
    const medea_session *session = argument;
    medea_line_counts_prepare(session->raw);
    medea_environment_set(session->preload, session->raw);
}

pid_t medea_session_start(medea_session *session)
{
    char *const *command = session->options->command;
    pid_t child = 0;
    const int error = medea_command_start(command, enter_environment, session, &child);
    if (error) {
        medea_remove_tree(session->is_new_folder ? session->folder : session->raw);
        medea_say("cannot run %s: %s", command[0], strerror(error));
        exit(error == ENOENT ? 127 : 126);
    }
    return child;
}

int medea_session_wait(medea_session *session, pid_t command)
{
    const int status = medea_command_wait(command, session->notes);
    medea_run_notes_end(session->notes, status);
    medea_line_counts_note(session->raw, session->notes);
    return status;
}

void medea_session_end(medea_session *session)
{
    fclose(session->notes);
    free(session->raw);
    free(session->preload);
}

void medea_session_write_trace(const medea_session *session)
{
    pid_t writer = fork();
    if (writer == 0) {
        medea_finish(session->folder, session->options->is_quiet);
        exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (writer < 0 || waitpid(writer, &status, 0) < 0 || WIFSIGNALED(status))
        medea_say("the trace was not written; run `medea record --finish %s`", session->folder);
}
