#include "plots/gnuplot.h"
#include "base/memory.h"
#include "base/progress.h"
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns 0 or an errno. */
static int spawn(medea_gnuplot *gnuplot, const char *folder, const char **words)
{
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause != 0)
        return cause;
    const int messages = fileno(gnuplot->messages);
    if (posix_spawn_file_actions_adddup2(&actions, messages, STDOUT_FILENO) ||
        posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO) ||
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ||
        posix_spawn_file_actions_addchdir_np(&actions, folder))
        cause = ENOMEM;
    else
        cause = posix_spawnp(&gnuplot->process, "gnuplot", &actions, NULL, (char *const *)words,
                             environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

medea_status medea_gnuplot_start(medea_gnuplot *gnuplot, const char *folder,
                                 const char *const *names, size_t count, medea_error *err)
{
    gnuplot->messages = tmpfile();
    if (!gnuplot->messages)
        return medea_fail(err, MEDEA_ERR_IO, "cannot make a temporary file: %s", strerror(errno));
    medea_pool pool = {0};
    const char **words = medea_pool_take(&pool, count + 3, sizeof *words);
    if (words) {
        words[0] = "gnuplot";
        words[1] = "-d";
        for (size_t i = 0; i < count; i++)
            words[i + 2] = medea_pool_format(&pool, "%s.gp", names[i]);
    }
    const int cause = !words || pool.failed ? ENOMEM : spawn(gnuplot, folder, words);
    medea_pool_release(&pool);
    if (cause == 0)
        return MEDEA_OK;
    fclose(gnuplot->messages);
    if (cause == ENOENT)
        return medea_fail(err, MEDEA_ERR_IO,
                          "gnuplot is not installed (on Debian, the package is gnuplot-nox)");
    return medea_fail(err, MEDEA_ERR_IO, "cannot run gnuplot: %s", strerror(cause));
}

static void read_last_words(FILE *messages, char *out, size_t size)
{
    char line[256];
    rewind(messages);
    while (fgets(line, sizeof line, messages)) {
        const char *words = line + strspn(line, " \t\n");
        if (*words)
            snprintf(out, size, "%.*s", (int)strcspn(words, "\n"), words);
    }
}

medea_status medea_gnuplot_finish(medea_gnuplot *gnuplot, medea_error *err)
{
    int ending = 0;
    while (waitpid(gnuplot->process, &ending, 0) < 0 && errno == EINTR)
        continue;
    char words[256] = "it gave no reason";
    read_last_words(gnuplot->messages, words, sizeof words);
    fclose(gnuplot->messages);
    if (medea_interrupted())
        return medea_fail(err, MEDEA_ERR_INTERRUPTED, "interrupted");
    if (ending == 0)
        return MEDEA_OK;
    return medea_fail(err, MEDEA_ERR_IO, "gnuplot failed: %s",
                      WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending)) : words);
}
