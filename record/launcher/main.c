/* medea-record: runs a command with the recorder preloaded, then turns its logs into a trace. It
 * ends as the command did, whatever became of the recording. */
#include "record/archive/finish.h"
#include "record/archive/support.h"
#include "record/launcher/command.h"
#include "record/launcher/environment.h"
#include "record/launcher/filter_file.h"
#include "record/launcher/options.h"
#include "record/launcher/run_notes.h"
#include <dirent.h>
#include <errno.h>
#include <signal.h>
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

/* Makes the folder and those above it. Returns false if it was there already. */
static bool make_folder(const char *folder)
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

static void write_filter(const char *raw, const char *rules, size_t size)
{
    char *path = medea_text("%s/filter", raw);
    FILE *file = fopen(path, "we");
    if (!file || fwrite(rules, 1, size, file) != size || fclose(file) != 0)
        medea_die("cannot write %s: %s", path, strerror(errno));
    free(path);
}

/* In a process of its own, so that no failure there changes the exit status. */
static void finish_aside(const medea_record_options *options)
{
    pid_t writer = fork();
    if (writer == 0) {
        medea_finish(options->folder, options->is_quiet);
        exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (writer < 0 || waitpid(writer, &status, 0) < 0 || WIFSIGNALED(status))
        medea_say("the trace was not written; run `medea record --finish %s`", options->folder);
}

static int record(const medea_record_options *options)
{
    size_t rules_size = 0;
    char *rules =
        options->filter_path ? medea_filter_file_read(options->filter_path, &rules_size) : NULL;
    char *preload = medea_environment_preload(!options->without_openmp);
    bool is_new = make_folder(options->folder);
    char *raw = make_raw_folder(options->folder);
    if (rules_size > 0)
        write_filter(raw, rules, rules_size);
    FILE *notes = medea_run_notes_begin(raw, options);
    medea_environment_set(preload, raw);
    if (options->without_openmp)
        setenv("OMP_TOOL", "disabled", 1);

    int status, error = medea_command_run(options->command, notes, &status);
    if (error) {
        medea_remove_tree(is_new ? options->folder : raw);
        medea_say("cannot run %s: %s", options->command[0], strerror(error));
        exit(error == ENOENT ? 127 : 126); /* as a shell does */
    }
    medea_run_notes_end(notes, status);
    finish_aside(options);
    free(raw);
    free(preload);
    free(rules);
    return medea_command_pass_on(status);
}

static int finish_later(const medea_record_options *options)
{
    char *anchor = medea_text("%s/traces.otf2", options->folder);
    bool is_finished = access(anchor, F_OK) == 0;
    free(anchor);
    if (!is_finished) {
        medea_run_notes_lock(options->folder);
        medea_finish(options->folder, options->is_quiet);
    }
    return EXIT_SUCCESS;
}

int main(int count, char **words)
{
    static medea_record_options options;
    medea_record_options_parse(&options, count, words);
    return options.finish_only ? finish_later(&options) : record(&options);
}
