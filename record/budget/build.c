#include "record/budget/build.h"
#include "record/common/journal.h"
#include "record/common/rules.h"
#include "record/launcher/command.h"
#include "record/launcher/environment.h"
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OUTPUT "output\t"

static char *journal_path(const medea_build *build)
{
    return medea_text("%s/journal", build->folder);
}

static char *read_journal(const medea_build *build)
{
    char *path = journal_path(build), *journal = medea_read_file(path, &(size_t){0});
    free(path);
    return journal;
}

/* Every build tool remakes a file that is older than its source. */
static void age_outputs(const medea_build *build)
{
    char *journal = read_journal(build), *rest = journal;
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (strncmp(line, OUTPUT, strlen(OUTPUT)) == 0)
            utimensat(AT_FDCWD, line + strlen(OUTPUT),
                      (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {.tv_sec = 1}}, 0);
    free(journal);
}

/* Before the first build no output is known. The new journal has the file system's own time, which
 * advances in ticks: what the build makes must get a later one. */
static void age_all_outputs(const medea_build *build, const char *journal)
{
    enum { LONGEST_TICK_US = 10000 };
    struct stat status;
    if (stat(journal, &status) != 0)
        return;
    char *date = medea_text("%lld", status.st_mtim.tv_sec * 1000000000LL + status.st_mtim.tv_nsec);
    setenv(MEDEA_STALE_VARIABLE, date, 1);
    medea_environment_set_preload(build->preload);
    usleep(LONGEST_TICK_US);
    free(date);
}

static void prepare(const void *argument)
{
    const medea_build *build = argument;
    char *journal = journal_path(build), *log = medea_text("%s/output", build->folder);
    if (!build->has_run)
        age_all_outputs(build, journal);
    setenv(MEDEA_JOURNAL_VARIABLE, journal, 1);
    setenv(MEDEA_FILTER_VARIABLE, build->filter, 1);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    medea_command_redirect(log);
    free(journal);
    free(log);
}

static void show_output(const medea_build *build)
{
    size_t size;
    char *log = medea_text("%s/output", build->folder), *output = medea_read_file(log, &size);
    fwrite(output, 1, size, stderr);
    free(output);
    free(log);
}

int medea_build_run(medea_build *build)
{
    if (build->has_run)
        age_outputs(build);
    else
        build->preload = medea_environment_preload("libmedea-stale.so", build->folder);
    char *journal = journal_path(build);
    remove(journal); /* a new file has a new date */
    medea_write_file(journal, "", 0);
    free(journal);
    pid_t child = 0;
    const char *const command[] = {"/bin/sh", "-c", build->command, NULL};
    const int error = medea_command_start((char *const *)command, prepare, build, &child);
    if (error)
        medea_die("cannot run the build: %s", strerror(error));
    const int status = medea_command_wait(child, NULL);
    build->has_run = true;
    free(build->preload);
    build->preload = NULL;
    if (status != 0)
        show_output(build);
    return status;
}

bool medea_build_read_graph(const medea_build *build, medea_call_graph *graph)
{
    char *journal = read_journal(build), *rest = journal;
    const bool has_compiled = journal[0];
    for (char *line; (line = strsep(&rest, "\n"));)
        medea_call_graph_read(graph, line);
    free(journal);
    return has_compiled;
}

void medea_build_ask_program(const char *raw)
{
    char *path = medea_text("%s/journal", raw);
    medea_write_file(path, "", 0);
    free(path);
}

void medea_build_take_answer(const medea_build *build, const char *raw)
{
    char *path = medea_text("%s/journal", raw), *answer = medea_read_file(path, &(size_t){0});
    char *own_path = journal_path(build), *own = read_journal(build);
    char *both = medea_text("%s%s", own, answer);
    medea_write_file(own_path, both, strlen(both));
    free(both);
    free(own);
    free(own_path);
    free(answer);
    free(path);
}
